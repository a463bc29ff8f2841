from io import BytesIO

import pytest

from app.demo.labels import fictional_labels
from app.evidence.cards.card import Answer, Card, Result
from app.evidence.claims.consent import missing_safeguards
from app.evidence.claims.groups import Group, groups_named
from app.jobs.running import run_waiting_jobs
from app.models.content import Reach, Risk, Screening, Statement
from app.models.proposals import Purpose
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.artifacts import add_artifact, evidence_for
from app.workflow.evidence.cards.reports import link_report
from app.workflow.evidence.cards.writing import save_answers, save_results
from app.workflow.evidence.claims import Finding, claim_check
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.evidence.jury.authoring import Plan, PlannedSheet, state_plan
from app.workflow.proposals.revisions import content_for
from app.workflow.proposals.uploads import upload_file


class Team:
    """A selected proposal with a model card."""

    def __init__(self, desk):
        self.desk, self.proposal = desk, desk.proposal_at("preparing")
        self.own = (desk.pi, self.proposal.id)
        self.card = add_artifact(*self.own, "model_card")
        self.affect("Everyone")

    def affect(self, affected, reach=Reach.GROUP):
        risk = Risk(key="r", theme="other", reach=reach, description="Harm.", affected=affected,
                    principle="Care.", commitment="Test.")  # fmt: skip
        self.desk.write(self.proposal, "statement", Statement(risks=[risk]))

    def answer(self, artifact, **answers):
        save_answers(*self.own, artifact.id, answers)

    def claim(self, *rows):
        rows = [Result(metric=metric, value=value, group=group) for metric, value, group in rows]
        save_results(*self.own, self.card.id, {str(at): row for at, row in enumerate(rows)})

    def compute(self, kind, **options):
        labels = BytesIO(fictional_labels(items=60))
        table = upload_file(*self.own, Purpose.TABLE, "labels.csv", labels)
        artifact = add_artifact(*self.own, kind)
        start_computation(*self.own, artifact.id, {"labels": Chosen(table.id)}, options)
        run_waiting_jobs()
        return artifact

    def findings(self, reader=None):
        access = authorize(reader or self.desk.pi, self.proposal.id, Right.READ)
        return claim_check(access, evidence_for(access), content_for(access)[0])

    def texts(self):
        return [finding.text for finding in self.findings()]


@pytest.fixture
def team(desk):
    return Team(desk)


def measured(figures, metric):
    majority, deconvolved = (figures[view][metric] for view in ("conventional", "deconvolved"))
    both = f"{majority:.2f} against the majority, {deconvolved:.2f} deconvolved"
    return f"Metric report measured {both}."


def test_claimed_figures_stand_beside_measured_ones_once_the_report_is_tied(team):
    report = team.compute("metric_report", group=["membership"])
    result = report.computation.result
    team.claim(("roc_auc", "0.98", ""), ("F1", "88%", "newcomers"), ("Recall@5", "0.9", ""),
               ("AUC", "0.7", "Pilots"))  # fmt: skip
    team.answer(team.card, results=Answer(text="It reaches 91% accuracy on 600 comments."))
    assert team.texts() == [
        "“Model card” is tied to no metric report, so its claims have not been checked."
    ]

    link_report(*team.own, team.card.id, report.id)
    newcomers = result["groups"]["membership"]["Newcomer"]
    assert team.texts() == [
        f"Model card claims AUC 0.98; {measured(result, 'roc_auc')}",
        f"Model card claims F1 88% for newcomers; {measured(newcomers, 'f1')}",
        f"Model card claims Accuracy 91%; {measured(result, 'accuracy')}",
    ]
    finding = team.findings()[0]
    assert (finding.artifact_id, finding.subject) == (report.id, f"evidence:{team.card.id}")

    sent = team.findings()
    team.desk.advance(team.proposal, "preparing", "in_review")
    team.claim(("roc_auc", "0.5", ""))
    assert team.findings(team.desk.chair) == sent


def test_an_affected_group_needs_results_and_a_seat(team):
    team.affect("Newcomers, regulars")
    team.answer(team.card, affected_groups=Answer(text="- Women\n- Speakers of a dialect"))
    team.claim(("F1", "0.8", "female"), ("F1", "0.8", "Regular"), ("F1", "0.7", "Newcomer"))
    jury = team.compute("jury", group=["membership"], text="", seats=["membership=Regular:12"])
    about_card = f"evidence:{team.card.id}"
    lacks = "{} names “{}” as affected, and that group has {}."
    assert team.findings() == [
        Finding(
            lacks.format("The statement", "Newcomers", "no jury seat of its own"), jury.id, "risk:r"
        ),
        Finding(
            lacks.format("Model card", "Women", "no jury seat of its own"), jury.id, about_card
        ),
        Finding(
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
    ("answer", "is_flagged"),
    [
        (Answer(), True),
        (Answer(text="TBD"), True),
        (Answer(text="No."), True),
        (Answer(text="There were no ethical reviews."), True),
        (Answer(text="A review was not needed."), True),
        (Answer(text="It is public.", not_applicable=True), True),
        (Answer(text="Yes, though it was not required."), False),
        (Answer(text="The board approved it. No changes were asked for."), False),
        (Answer(text="Approved, and people who did not agree were left out."), False),
    ],
)
def test_data_about_people_needs_an_ethics_review_stated(answer, is_flagged):
    answers = {"about_people": Answer(yes=True), "consent": Answer(text="All signed.")}
    datasheet = Card(kind="datasheet", answers=answers | {"ethics_review": answer})
    findings = list(missing_safeguards(datasheet, "Datasheet", screened_as_people=False))
    assert ["states no ethics review" in text for text in findings] == [True] * is_flagged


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
