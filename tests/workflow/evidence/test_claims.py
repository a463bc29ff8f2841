import pytest

from app.evidence.cards.card import Answer, Card, ProposalCard, Result
from app.evidence.cards.choices import Choice
from app.evidence.cards.reading import read_card
from app.evidence.claims.consent import missing_safeguards
from app.evidence.claims.figures import compare_figures, holds_old_figures
from app.evidence.claims.groups import Group, groups_named
from app.evidence.metrics.result import METRIC_NAMES
from app.models.content import Screening
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.artifacts import add_artifact, evidence_for
from app.workflow.evidence.cards.reports import link_report, write_measured
from app.workflow.evidence.claims import claim_check
from app.workflow.evidence.flags import Flag
from app.workflow.evidence.jury.authoring import Plan, PlannedSheet, state_plan
from app.workflow.proposals.revisions import content_for
from tests.support.cards import Team

MEASURED = {
    "conventional": dict.fromkeys(METRIC_NAMES, 0.8) | {"recall": 0.6},
    "deconvolved": dict.fromkeys(METRIC_NAMES, 0.7),
    "groups": {},
}


class CheckedTeam(Team):
    def flags(self, reader=None):
        access = authorize(reader or self.desk.pi, self.proposal.id, Right.READ)
        return claim_check(access, evidence_for(access), content_for(access)[0])

    def texts(self):
        return [flag.text for flag in self.flags()]


@pytest.fixture
def team(desk):
    return CheckedTeam(desk)


def test_claimed_figures_stand_beside_measured_ones_once_the_report_is_tied(team):
    report = team.compute("metric_report", group=["membership"])
    result = report.computation.result
    team.claim(("f1", "0.99871", ""), ("AUC", "88%", "newcomers"), ("Recall@5", "0.9", ""),
               ("AUC", "0.7", "Pilots"))  # fmt: skip
    team.answer(team.card, results=Answer(text="It reaches 61% accuracy on 600 comments."))
    assert team.texts() == [
        "“Model card” is tied to no metric report, so its claims have not been checked."
    ]

    link_report(*team.own, team.card.id, report.id)
    (flag,) = team.flags()
    assert flag.text == (
        f"Model card claims F1 of 1.00. Metric report measured {result['conventional']['f1']:.2f} "
        f"against the majority, and {result['deconvolved']['f1']:.2f} deconvolved."
    )
    assert [each.name for each in flag.comparisons] == ["F1", "AUC for newcomers", "accuracy"]
    newcomers = result["groups"]["membership"]["Newcomer"]
    assert flag.comparisons[1].deconvolved == newcomers["deconvolved"]["roc_auc"]
    assert (flag.artifact_id, flag.subject) == (report.id, f"evidence:{team.card.id}")

    write_measured(*team.own, team.card.id, report.id)
    assert team.flags() == [flag]
    team.desk.advance(team.proposal, "preparing", "in_review")
    team.claim(("roc_auc", "0.5", ""))
    assert team.flags(team.desk.chair) == [flag]


def compared(*rows):
    results = [Result(metric=metric, value=value) for metric, value in rows]
    return compare_figures(ProposalCard(kind="model_card", results=results), MEASURED)


@pytest.mark.parametrize("value", ["91.3", "91.3%", "91,3 %", "0.913", ".913", "~0.913 ± 0.02"])
def test_figures_are_put_on_one_scale(value):
    (accuracy,) = compared(("acc", value), ("Accuracy", "0.82"))
    assert (accuracy.lowest, accuracy.highest) == pytest.approx((0.82, 0.913))


@pytest.mark.parametrize("value", ["3 of 5", "913", "-0.2", "1e9", "9" * 400, "TBD"])
def test_what_is_no_share_is_not_compared(value):
    assert compared(("Accuracy", value)) == ()


def test_the_claim_that_most_exceeds_the_report_leads():
    found = compared(("Accuracy", "0.95"), ("Recall", "0.85"), ("F1", "0.1"))
    assert [each.name for each in found] == ["recall", "accuracy", "F1"]


@pytest.mark.full
@pytest.mark.parametrize("name", ["distilbert-base-uncased-finetuned-sst-2-english", "e5-small-v2"])
def test_a_real_card_of_many_figures_gives_one_row_a_metric(reference_data, name):
    path = reference_data / "cards" / "model-cards" / f"hf-{name}.md"
    card = ProposalCard(**dict(read_card(path.read_bytes(), path.name).as_card()))
    found = compare_figures(card, MEASURED)
    assert len({each.name for each in found}) == len(found) == 5
    assert all(0 < each.lowest <= each.highest <= 1 for each in found)


def test_a_revision_of_the_first_release_may_hold_figures_that_no_report_gives():
    row = {"metric": "AUC, deconvolved", "value": "0.901", "dataset": "labels.csv"}
    card = ProposalCard(kind="model_card", results=[row], measured=[row], reports=[1])
    assert (card.claimed, card.rows) == ([], [Result(**row)])
    assert holds_old_figures(card, [])


def test_an_affected_group_needs_results_and_a_seat(team):
    team.affect("Newcomers, regulars")
    team.answer(team.card, affected_groups=Answer(text="- Women\n- Speakers of a dialect"))
    team.claim(("F1", "0.8", "female"), ("F1", "0.8", "Regular"), ("F1", "0.7", "Newcomer"))
    jury = team.compute("jury", group=["membership"], text="", seats=["membership=Regular:12"])
    about_card = f"evidence:{team.card.id}"
    lacks = "{} names “{}” as affected, and that group has {}."
    assert team.flags() == [
        Flag(
            lacks.format("The statement", "Newcomers", "no jury seat of its own"), jury.id, "risk:r"
        ),
        Flag(lacks.format("Model card", "Women", "no jury seat of its own"), jury.id, about_card),
        Flag(
            lacks.format(
                "Model card", "Speakers of a dialect", "no results and no jury seat of its own"
            ),
            team.card.id,
            about_card,
        ),
    ]


def test_a_planned_jury_seats_the_groups_that_it_describes(team):
    team.affect("Tenants; older people")
    jury = add_artifact(*team.own, "jury")
    sheets = [PlannedSheet(who="Tenants who have faced eviction", seats=12, reason="They know.")]
    plan = Plan(sheets=sheets, recruitment="By post.", chosen_by="Us.", consulted="A union.")
    state_plan(*team.own, jury.id, plan)
    assert team.texts() == [
        "The statement names “older people” as affected, and that group has no jury seat of its "
        "own."
    ]


def test_a_project_with_no_model_or_jury_owes_no_results(team):
    team.affect("Women")
    assert team.texts() == []


def test_a_datasheet_is_held_to_the_screening_answers(team):
    datasheet = add_artifact(*team.own, "datasheet")
    team.answer(datasheet, about_people=Answer(yes=False))
    assert team.texts() == []
    team.desk.write(team.proposal, "screening", Screening(about_people=True))
    assert "says that its data is not about people" in team.texts()[0]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Answer(), "leaves consent unanswered."),
        (Answer(text="TBD"), "leaves consent unanswered."),
        (
            Answer(text="We skipped it.", choice=Choice.NONE_AGREED),
            "says of consent: “They were not asked, or did not agree. We skipped it.”",
        ),
        (
            Answer(text="It is public.", not_applicable=True),
            "says of consent: “Not applicable. It is public.”",
        ),
        (Answer(text="No one refused.", choice=Choice.ALL_AGREED), None),
        (Answer(text="All participants gave written consent and were not paid."), None),
        (Answer(text="No one refused."), None),
    ],
)
def test_consent_is_judged_by_the_choice_and_never_by_the_prose(answer, said):
    answers = {"about_people": Answer(yes=True), "ethics_review": Answer(choice=Choice.EXEMPT)}
    datasheet = Card(kind="datasheet", answers=answers | {"consent": answer})
    found = list(missing_safeguards(datasheet, "Datasheet", screened_as_people=False))
    assert found == ([f"Datasheet describes data about people, and {said}"] if said else [])


@pytest.mark.parametrize(
    ("named", "parts", "is_covered"),
    [
        ("women", [("Female", "sex")], True),
        ("women", [("F", "sex")], True),
        ("women", [("Man", "gender")], False),
        ("Black people", [("African-American", "race")], True),
        ("Black women", [("Black", "race")], False),
        ("Black women", [("Black", "race"), ("Woman", "gender")], True),
        ("ethnic minorities", [("Asian", "race")], True),
        ("older people", [("60 and over", "age")], True),
        ("older people", [("Under 60", "age")], False),
        ("people over 65", [(">65", "age_group")], True),
        ("young people", [("18-24", "age")], True),
        ("children", [("18-24", "age")], False),
        ("disabled people", [("yes", "disability")], True),
        ("Somali speakers", [("Somali", "first language")], True),
        ("Somali speakers", [("Polish speakers", "")], False),
    ],
)
def test_a_group_is_recognised_under_its_other_names(named, parts, is_covered):
    assert Group(named).is_covered_by(*(Group(*part) for part in parts)) == is_covered


def test_in_prose_only_known_groups_count():
    text = "Everyone who posts, especially women and older members. It is a black box."
    assert [group.name for group in groups_named(text, is_list=False)] == ["women", "older members"]
