"""Each rule of the gate, as the only thing that stands between a proposal and a go."""

from decimal import Decimal

import pytest
from sqlalchemy.orm.attributes import set_committed_value

from app.demo.funder import A_RISK, in_days
from app.errors import Refusal
from app.models.accounts import Office
from app.models.content import EvidenceStatus, ExceptionRequest, Screening, Statement
from app.models.proposals import ProposalState
from app.models.review.cycles import CycleState
from app.models.review.meetings import Ballot
from app.models.review.panel import (
    NewConcern,
    Outcome,
    Recommendation,
    Settlement,
    Terms,
    Verdict,
)
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.workflow.accounts import invitations
from app.workflow.decisions import deciding
from app.workflow.gate.rules import check_gate
from app.workflow.proposals.revisions import make_revision
from app.workflow.review.panel import feedback, requirements, rulings
from app.workflow.staffing import assignments, conflicts
from tests.support.panel import hold_vote, meet_on

REQUIRED = NewConcern(text="Who speaks for the residents?")


def force_recommendation(desk, proposal, outcome=Outcome.GO):
    """What a chair could do if recommending were unguarded. The decision must still refuse."""
    with transaction():
        cycle = proposal.cycle
        cycle.recommendations.append(
            Recommendation(
                revision_id=cycle.revision_id,
                outcome=outcome,
                reasons="Forced.",
                conditions=[],
                created_by_id=desk.chair.id,
            )
        )
        cycle.state = CycleState.RECOMMENDED


def assert_only_blocked_by(rule, desk, proposal, words):
    if rule != 6:
        with pytest.raises(Refusal, match=words):
            desk.recommend(proposal)
        force_recommendation(desk, proposal)
    gate = check_gate(proposal, officer=desk.officer)
    assert [number for number, gaps in gate.gaps.items() if gaps] == [rule]
    with pytest.raises(Refusal, match=words):
        desk.decide(proposal)
    assert proposal.pending_decision is None


def with_reviews(desk, first=Verdict.GO, second=Verdict.GO, **options):
    proposal = desk.proposal_at("in_review")
    desk.accept_exceptions(proposal)
    desk.review(proposal, desk.panelists[0], first, **options)
    desk.review(proposal, desk.panelists[1], second)
    return proposal


def vote(desk, proposal, *ballots):
    cast = (Ballot.FOR if each else Ballot.AGAINST for each in ballots)
    hold_vote(desk, proposal, meet_on(desk, proposal), *cast)


def test_a_proposal_that_meets_every_rule_gets_its_go(desk):
    proposal = desk.proposal_at("awarded")
    decision = proposal.decisions[-1]
    assert (proposal.state, decision.outcome) == (ProposalState.AWARDED, Outcome.GO)
    assert (decision.amount, decision.grounds.readers) == (Decimal(40_000), 2)
    assert {each.status for each in decision.grounds.evidence} == {EvidenceStatus.WAIVED}


def test_rule_1_a_risk_with_no_commitment(desk):
    proposal = desk.proposal_at("in_review")
    uncommitted = A_RISK.model_copy(update={"commitment": " "})
    desk.write(proposal, "statement", Statement(risks=[uncommitted]))
    with transaction():
        # No operation sends such a statement, so its revision is made by hand.
        revision = make_revision(desk.pi, proposal)
        proposal.cycle.revision_id = revision.id
        set_committed_value(proposal.cycle, "revision", revision)
    desk.advance(proposal, "in_review", "reviewed")
    assert_only_blocked_by(1, desk, proposal, "Risk 1 still needs a commitment")


def test_rule_1_a_reasoned_none_will_do(desk):
    proposal = desk.draft(desk.pi, risks=())
    with pytest.raises(Refusal, match="needs a risk, or a reason"):
        desk.submit(proposal)
    desk.write(proposal, "statement", Statement(why_no_risks="It is a proof about primes."))
    assert desk.advance(proposal, "draft", "decided").pending_decision.outcome == Outcome.GO


def test_rule_2_an_exception_with_no_ruling(desk):
    proposal = desk.proposal_at("in_review")
    accepted = {"model_card": True, "datasheet": True, "jury": True}
    rulings.rule_on_exceptions(desk.chair, proposal.id, accepted, "")
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader)
    assert_only_blocked_by(2, desk, proposal, "Metric report: an exception is asked for")


def test_rule_2_a_refused_exception(desk):
    proposal = with_reviews(desk)
    rulings.rule_on_exceptions(desk.chair, proposal.id, {"jury": False}, "It applies.")
    assert_only_blocked_by(2, desk, proposal, "the exception was refused")


def test_rule_2_an_audit_that_the_chair_required(desk):
    proposal = with_reviews(desk)
    requirements.require_evidence(desk.chair, proposal.id, "groups", "It scores people.")
    assert_only_blocked_by(2, desk, proposal, "not supplied")


def test_rule_2_changed_screening_answers_end_an_exception(desk):
    proposal = with_reviews(desk)
    desk.ask_for_revision(proposal)
    changed = Screening(has_model=False, has_data=False, about_people=True)
    desk.write(proposal, "screening", changed)
    desk.send(proposal)
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader)
    assert_only_blocked_by(2, desk, proposal, "the chair has yet to rule")


def test_rule_3_one_reader(desk):
    proposal = desk.proposal_at("in_review")
    desk.accept_exceptions(proposal)
    desk.review(proposal, desk.panelists[0])
    assert_only_blocked_by(3, desk, proposal, "1 of the 2 verdicts")


def test_rule_3_two_readers_of_one_discipline(desk):
    proposal = desk.proposal_at("in_review")
    desk.accept_exceptions(proposal)
    desk.review(proposal, desk.panelists[0])
    desk.review(proposal, desk.panelists[2])
    assert_only_blocked_by(3, desk, proposal, "come from 1 discipline")


def test_rule_3_outside_my_competence_is_not_a_verdict(desk):
    proposal = with_reviews(desk, second=Verdict.OUTSIDE_COMPETENCE)
    assert_only_blocked_by(3, desk, proposal, "1 of the 2 verdicts")


def test_rule_3_a_review_of_an_earlier_revision(desk):
    proposal = with_reviews(desk)
    desk.ask_for_revision(proposal)
    desk.send(proposal)
    desk.review(proposal, desk.panelists[0])
    assert_only_blocked_by(3, desk, proposal, "1 of the 2 verdicts")


def test_rule_3_a_reader_in_conflict(desk):
    proposal = with_reviews(desk)
    conflicts.declare_conflict(desk.panelists[1], proposal.id, "She was my student.")
    assert_only_blocked_by(3, desk, proposal, "1 of the 2 verdicts")


def test_rule_4_an_open_required_concern(desk):
    proposal = with_reviews(desk, concerns=(REQUIRED,))
    assert_only_blocked_by(4, desk, proposal, "1 required concern is still open")


def test_rule_4_outlasts_the_reader_who_raised_it(desk):
    proposal = with_reviews(desk, concerns=(REQUIRED,))
    assignments.end_assignment(desk.chair, proposal.id, Duty.READER, desk.panelists[0].id)
    assert_only_blocked_by(4, desk, proposal, "still open")


def test_rule_4_advice_blocks_nothing(desk):
    proposal = with_reviews(desk, concerns=(NewConcern(text="Cite Ostrom.", required=False),))
    assert desk.advance(proposal, "reviewed", "decided").pending_decision.outcome == Outcome.GO


def test_rule_4_a_concern_made_a_condition_is_carried_into_the_decision(desk):
    proposal = with_reviews(desk, concerns=(REQUIRED,))
    concern_id, wording = proposal.cycle.concerns[0].id, "Seat two residents."
    feedback.settle_concern(
        desk.chair, proposal.id, concern_id, Settlement.CONDITION, wording, in_days(30)
    )
    with pytest.raises(Refusal, match="Go with conditions"):
        desk.recommend(proposal)
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS)
    added = Terms(text="Report in June.", due_on=in_days(90))
    decision = desk.decide(proposal, added_conditions=[added])
    assert [condition.text for condition in decision.conditions] == [wording, added.text]


def test_rule_5_no_verdict_supports_it(desk):
    proposal = with_reviews(desk, Verdict.NO_GO, Verdict.GO_WITH_CONDITIONS)
    assert_only_blocked_by(5, desk, proposal, "No reader's verdict")


def test_rule_5_a_vote_against(desk):
    proposal = with_reviews(desk)
    vote(desk, proposal, True, False, False)
    assert_only_blocked_by(5, desk, proposal, "voted against")


def test_rule_5_a_vote_in_favour_stands_in_for_a_verdict(desk):
    proposal = with_reviews(desk, Verdict.NO_GO, Verdict.NOT_YET)
    vote(desk, proposal, False, True, True)
    assert desk.advance(proposal, "reviewed", "decided").pending_decision.outcome == Outcome.GO


def test_rule_5_an_officer_cannot_approve_what_the_panel_would_refuse(desk):
    proposal = with_reviews(desk)
    desk.recommend(proposal, Outcome.NO_GO)
    with pytest.raises(Refusal, match="recommended a no-go"):
        desk.decide(proposal)
    with pytest.raises(Refusal, match="Give a reason"):
        desk.decide(proposal, approve=False)
    desk.decide(proposal, approve=False, reasons="The risk is not met.")
    desk.release(proposal)
    assert proposal.state == ProposalState.REFUSED


@pytest.mark.parametrize("who", ["chair", "reader"])
def test_rule_6_the_officer_took_part(desk, who):
    proposal = desk.proposal_at("recommended")
    desk.officer = desk.chair if who == "chair" else desk.panelists[0]
    invitations.set_offices(desk.admin, desk.officer.id, frozenset({Office.OFFICER}))
    assert_only_blocked_by(6, desk, proposal, "Another officer must decide")
    with pytest.raises(Refusal, match="Another officer must decide"):
        desk.decide(proposal, approve=False, reasons="No.")


def test_a_no_go_needs_the_quorum_and_not_the_evidence(desk):
    proposal = desk.proposal_at("in_review")
    desk.review(proposal, desk.panelists[0], Verdict.NO_GO, concerns=(REQUIRED,))
    with pytest.raises(Refusal, match="1 of the 2 verdicts"):
        desk.recommend(proposal, Outcome.NO_GO)
    desk.review(proposal, desk.panelists[1], Verdict.NO_GO)
    desk.recommend(proposal, Outcome.NO_GO)
    assert desk.decide(proposal, approve=False, reasons="Unmet.").outcome == Outcome.NO_GO


def test_the_gate_reads_the_revision_and_not_the_draft(desk):
    proposal = desk.proposal_at("recommended")
    desk.write(proposal, "statement", Statement())
    desk.write(proposal, "exceptions", {})
    assert desk.decide(proposal).revision.content.statement.risks == [A_RISK]


def test_a_deferred_artifact_becomes_a_condition_that_holds_money(desk):
    proposal = desk.proposal_at("preparing")
    desk.screen_out(proposal)
    later = ExceptionRequest(status=EvidenceStatus.DEFERRED, reason="In May.", due_on=in_days(120))
    desk.write(proposal, "exceptions", proposal.draft.writing.exceptions | {"datasheet": later})
    desk.send(proposal)
    desk.advance(proposal, "in_review", "reviewed")
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS)
    [condition] = desk.decide(proposal).conditions
    assert (condition.deferred_kind, condition.due_on) == ("datasheet", in_days(120))
    assert condition.holds_payment


@pytest.mark.parametrize("who", ["chair", "reader"])
def test_a_late_conflict_takes_back_an_unreleased_decision(desk, who):
    proposal = desk.proposal_at("decided")
    decision = proposal.pending_decision
    person = desk.chair if who == "chair" else desk.panelists[0]
    conflicts.declare_conflict(person, proposal.id, "We share a grant.")
    db.session.expire_all()
    assert (proposal.cycle.state, proposal.pending_decision) == (CycleState.IN_REVIEW, None)
    with pytest.raises(Refusal, match="already been released or taken back"):
        deciding.release(desk.officer, proposal.id, decision.id)
