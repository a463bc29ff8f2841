import pytest

from app.demo.funder import in_days
from app.errors import Forbidden, InputError, Refusal
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.review.cycles import CycleState
from app.models.review.panel import Assessment, NewConcern, Outcome, Settlement, Terms, Verdict
from app.workflow.gate.rules import check_gate
from app.workflow.review.panel import (
    dissent,
    feedback,
    recommendations,
    requirements,
    reviews,
    rulings,
)
from app.workflow.review.panel.feedback import PointDraft
from app.workflow.review.panel.merging import merge, merged_before
from app.workflow.review.panel.packets import panel_work
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.panel import access_of, make_reader

ANSWERS = dict.fromkeys(reviews.REVIEW_PARTS, "Weighed.")


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("in_review")


@pytest.fixture
def concerns(desk, proposal):
    """Two required concerns from one reader, and one piece of advice from another."""
    desk.accept_exceptions(proposal)
    required = (NewConcern(text="Who audits?", subject="risk:risk1"), NewConcern(text="Consent?"))
    advice = NewConcern(text="Read the census.", required=False, theme="representation")
    desk.review(proposal, desk.panelists[0], Verdict.NOT_YET, required)
    desk.review(proposal, desk.panelists[1], Verdict.GO, (advice,))
    return list(proposal.cycle.concerns)


def send_feedback(desk, proposal, points, message="Please answer.", **set_aside):
    return feedback.ask_for_revision(
        desk.chair, proposal.id, message, points, in_days(7), **set_aside
    )


@pytest.mark.parametrize(
    ("assessment", "field"),
    [
        (Assessment(answers={"risks": "Yes"}, verdict=Verdict.GO), "commitments"),
        (Assessment(answers=ANSWERS), "verdict"),
        (Assessment(outside_competence=list(ANSWERS), verdict=Verdict.GO), "verdict"),
        *(
            (Assessment(answers=ANSWERS, verdict=Verdict.GO, new_concerns=[concern]), None)
            for concern in (
                NewConcern(text="?", subject="risk:gone"),
                NewConcern(text="?", theme="x"),
            )
        ),
    ],
)
def test_an_unfinished_review_is_not_filed(desk, proposal, assessment, field):
    make_reader(desk, proposal, desk.panelists[0])
    with pytest.raises(InputError) as refusal:
        reviews.file_review(desk.panelists[0], proposal.id, assessment)
    assert (refusal.value.field, proposal.cycle.reviews) == (field, [])


def test_others_see_a_review_as_filed_and_only_after_filing_their_own(desk, proposal):
    first, second = desk.panelists[:2]
    desk.review(proposal, first, answers=ANSWERS)
    reworded = Assessment(answers={"risks": "Second thoughts"})
    reviews.save_review(first, proposal.id, reworded)
    make_reader(desk, proposal, second)
    assert panel_work(access_of(second, proposal), proposal.cycle) is None
    desk.review(proposal, second)
    work = panel_work(access_of(second, proposal), proposal.cycle)
    assert work.reviews[0].filed.answers == ANSWERS


def test_a_concern_has_its_own_theme_or_else_that_of_its_risk(concerns):
    assert [each.theme for each in concerns] == ["group_harm", "", "representation"]


def test_concerns_are_carried_merged_or_set_aside(desk, proposal, concerns):
    audits, consent, census = concerns
    points = merge({census.id: "Who is missing, and who checks?"}, {audits.id: census.id})
    sent = send_feedback(desk, proposal, points, set_aside={consent.id: "No one is recruited."})
    assert [(each.text, each.required) for each in sent.points] == [
        ("Who is missing, and who checks?", True)
    ]
    assert audits.point == census.point == sent.points[0]
    assert (consent.settlement, consent.point) == (Settlement.SET_ASIDE, None)
    assert merged_before(concerns) == {census.id: audits.id}
    assert proposal.cycle.state == CycleState.REVISING


def test_no_concern_can_be_left_out_or_set_aside_without_a_reason(desk, proposal, concerns):
    points = [PointDraft(each.text, (each.id,)) for each in concerns[:2]]
    with pytest.raises(InputError, match="Every open concern"):
        send_feedback(desk, proposal, points)
    with pytest.raises(InputError, match="Give a reason"):
        send_feedback(desk, proposal, points, set_aside={concerns[2].id: " "})
    with pytest.raises(InputError, match="Every open concern"):
        send_feedback(desk, proposal, points, set_aside={each.id: "No." for each in concerns})
    assert [each.settlement for each in concerns] == [None] * 3


def test_merging_follows_a_chain_and_refuses_one_that_leads_nowhere():
    assert merge({1: "All"}, {3: 2, 2: 1}) == [PointDraft("All", (1, 3, 2))]
    for merged_into in ({2: 3, 3: 2}, {2: 9}, {2: 2}):
        with pytest.raises(InputError) as refusal:
            merge({1: "All"}, merged_into)
        assert refusal.value.field == "fate_2"


@pytest.mark.parametrize(
    "naming", ["As phaedra\n QUILL says", "问Phaedra Quill吧", "panelist@example.org"]
)
def test_nothing_for_the_team_can_name_a_reader(desk, proposal, concerns, naming):
    everything = tuple(each.id for each in concerns)
    chair, number = desk.chair, proposal.id
    terms = (Terms(text=naming, due_on=in_days(9)),)
    for attempt in (
        lambda: send_feedback(desk, proposal, [PointDraft("All", everything)], message=naming),
        lambda: send_feedback(desk, proposal, [PointDraft(naming, everything)]),
        lambda: requirements.require_evidence(chair, number, "groups", naming),
        lambda: rulings.rule_on_exceptions(chair, number, {"jury": False}, naming),
        lambda: feedback.settle_concern(
            chair, number, concerns[0].id, Settlement.CONDITION, naming, in_days(9)
        ),
        lambda: desk.recommend(proposal, Outcome.NO_GO, reasons=naming),
        lambda: desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=terms),
    ):
        with pytest.raises(InputError, match="is a reader"):
            attempt()
    assert send_feedback(desk, proposal, [PointDraft("Quillon's work", everything)])


def test_the_team_replies_before_it_sends_again_and_readers_confirm(desk, proposal, concerns):
    desk.ask_for_revision(proposal)
    with pytest.raises(Refusal, match="2 required concerns need a reply"):
        desk.send(proposal)
    desk.reply(proposal)
    desk.send(proposal)
    access = access_of(desk.panelists[0], proposal)
    assert reviews.owes_review(access)
    assert reviews.own_review(access, proposal.cycle).draft.verdict == Verdict.NOT_YET
    assert reviews.revision_last_seen(access, proposal.cycle).number == 2
    assert feedback.concerns_to_carry(proposal.cycle) == concerns[:2]
    desk.review(proposal, desk.panelists[0], resolve=True)
    assert [each.settlement for each in concerns] == [Settlement.RESOLVED] * 2 + [None]


def test_only_its_reader_resolves_a_concern_and_the_chair_cannot_undo_it(desk, proposal, concerns):
    with pytest.raises(InputError, match="Only the reader"):
        feedback.settle_concern(desk.chair, proposal.id, concerns[0].id, Settlement.RESOLVED)
    anothers = Assessment(answers=ANSWERS, verdict=Verdict.GO, resolved_ids=[concerns[0].id])
    reviews.file_review(desk.panelists[1], proposal.id, anothers)
    assert concerns[0].settlement is None
    desk.review(proposal, desk.panelists[0], resolve=True)
    with pytest.raises(Refusal, match="has resolved"):
        feedback.settle_concern(desk.chair, proposal.id, concerns[0].id, None)


def test_the_officer_hears_every_voice_with_the_recommendation(desk, proposal, concerns):
    chair, number = desk.chair, proposal.id
    feedback.settle_concern(chair, number, concerns[0].id, Settlement.SET_ASIDE, "Out of scope.")
    feedback.settle_concern(chair, number, concerns[1].id, Settlement.CONDITION, "Ask.", in_days(9))
    assert recommendations.advice_for(access_of(desk.officer, proposal)) is None
    with pytest.raises(InputError, match="There are conditions"):
        desk.recommend(proposal)
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS)
    dissent.record_dissent(desk.panelists[0], number, "The audit matters.")
    advice = recommendations.advice_for(access_of(desk.officer, proposal))
    assert [each.text for each in advice.recommendation.conditions] == ["Ask."]
    assert (advice.set_aside, advice.unsent) == ([concerns[0]], [concerns[2]])
    assert [each.text for each in advice.dissents] == ["The audit matters."]
    assert recommendations.advice_for(access_of(desk.pi, proposal)) is None


def test_a_dissent_is_its_author_s_alone(desk, proposal, concerns):
    first, second, unfiled = desk.panelists
    make_reader(desk, proposal, unfiled)
    for person in (unfiled, desk.pi, desk.officer):
        with pytest.raises(Forbidden):
            dissent.record_dissent(person, proposal.id, "No.")
    for person in (first, second):
        dissent.record_dissent(person, proposal.id, "No.")
    dissent.record_dissent(first, proposal.id, "")
    assert [each.user for each in dissent.counted_dissents(proposal.cycle)] == [second]
    declare_conflict(second, proposal.id, "A former student.")
    assert dissent.counted_dissents(proposal.cycle) == []


def test_sending_back_keeps_the_recommendation_on_record_only(desk):
    proposal = desk.proposal_at("recommended")
    with pytest.raises(InputError):
        recommendations.send_back(desk.officer, proposal.id, "")
    recommendations.send_back(desk.officer, proposal.id, "Look at privacy.")
    assert (proposal.cycle.recommendation, len(proposal.cycle.recommendations)) == (None, 1)


def test_a_refusal_needs_a_note_and_a_deferral_becomes_a_condition(desk):
    proposal = desk.proposal_at("preparing")
    desk.screen_out(proposal)
    later = ExceptionRequest(status=EvidenceStatus.DEFERRED, reason="Soon.", due_on=in_days(60))
    desk.write(proposal, "exceptions", proposal.draft.writing.exceptions | {"jury": later})
    desk.send(proposal)
    answers = {"jury": True, "datasheet": False}
    with pytest.raises(InputError, match="Give a reason"):
        rulings.rule_on_exceptions(desk.chair, proposal.id, answers, "")
    rulings.rule_on_exceptions(desk.chair, proposal.id, answers, "You use data.")
    assert rulings.ruled(proposal.cycle) == answers
    owed = recommendations.owed_conditions(proposal.cycle)
    assert [(each.deferred_kind, each.due_on) for each in owed] == [("jury", in_days(60))]


def test_required_evidence_joins_the_gate_with_its_reason(desk):
    proposal = desk.proposal_at("reviewed")
    requirements.require_evidence(desk.chair, proposal.id, "groups", "It ranks people.")
    [asked] = requirements.evidence_asked(access_of(desk.pi, proposal))
    assert (asked.requirement.reason, asked.is_met) == ("It ranks people.", False)
    assert len(check_gate(proposal).gaps[2]) == 1
    assert requirements.evidence_asked(access_of(desk.reviewers[0], proposal)) == []


@pytest.mark.parametrize(
    ("quorum", "message"),
    [
        ((1, 2), "cannot fall below 2"),
        ((5, 2), "only 4 members"),
        ((4, 4), "only 3 disciplines"),
        ((2, 3), "more disciplines than readers"),
        ((2, 2), "Choose some evidence"),
    ],
)
def test_a_quorum_rises_only_as_far_as_the_panel_can_go(desk, proposal, quorum, message):
    asking = {"kinds": [], "reason": "", "quorum_reason": "High risk."}
    with pytest.raises(InputError, match=message):
        requirements.require_more(desk.chair, proposal.id, quorum=quorum, **asking)
    requirements.require_more(desk.chair, proposal.id, quorum=(4, 3), **asking)
    assert (proposal.cycle.quorum_readers, proposal.cycle.quorum_disciplines) == (4, 3)
