import hashlib
from datetime import timedelta

import pytest

from app.errors import Forbidden, Refusal
from app.models.base import now
from app.models.proposals import ProposalState
from app.models.review.cycles import CycleState
from app.services.database import transaction
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.core.stages import Stage, stage_of
from app.workflow.decisions import deciding
from app.workflow.review import submission, withdrawals


def seen_by(user, proposal):
    access = authorize(user, proposal.id, Right.SEE_TITLE)
    return stage_of(access), [event.summary for event, _ in history_of(access)]


def pass_the_deadline(desk):
    with transaction():
        desk.round.proposals_due_at = now() - timedelta(seconds=1)


def test_each_submission_makes_a_revision_and_the_first_is_the_receipt(desk):
    proposal = desk.proposal_at("submitted")
    first, receipt = proposal.revision, proposal.submitted_at
    details = proposal.draft.writing.details
    desk.write(proposal, "details", details.model_copy(update={"title": "A better title"}))
    assert proposal.title == details.title
    desk.submit(proposal)
    assert (proposal.revision.number, proposal.title) == (2, "A better title")
    assert (proposal.submitted_at, first.content.details) == (receipt, details)
    assert first.digest == hashlib.sha256(first.text.encode()).hexdigest()


def test_nothing_is_submitted_after_the_deadline(desk):
    proposal = desk.proposal_at("draft")
    pass_the_deadline(desk)
    with pytest.raises(Refusal, match="The deadline passed"):
        desk.submit(proposal)
    assert (proposal.state, proposal.revision) == (ProposalState.DRAFT, None)


def test_a_returned_proposal_keeps_its_receipt(desk):
    proposal = desk.proposal_at("submitted")
    receipt = proposal.submitted_at
    pass_the_deadline(desk)
    with pytest.raises(Refusal, match="give the team a later one"):
        submission.return_to_draft(desk.officer, proposal.id, "No budget.")
    submission.return_to_draft(desk.officer, proposal.id, "No budget.", now() + timedelta(days=2))
    desk.submit(proposal)
    assert (proposal.state, proposal.submitted_at) == (ProposalState.SUBMITTED, receipt)


def test_selection_needs_the_merit_reviews(desk):
    proposal = desk.proposal_at("submitted")
    desk.score(proposal, desk.reviewers[0])
    with pytest.raises(Refusal, match="1 of the 2 merit reviews"):
        desk.select(proposal)


def test_the_team_learns_nothing_until_the_release(desk):
    proposal = desk.proposal_at("reviewed")
    before = seen_by(desk.pi, proposal)
    desk.advance(proposal, "reviewed", "decided")
    assert seen_by(desk.pi, proposal) == before
    assert seen_by(desk.officer, proposal)[0] == Stage.DECIDED
    desk.release(proposal)
    assert seen_by(desk.pi, proposal)[0] == Stage.AWARDED


def test_a_decision_is_released_only_with_its_letter(desk):
    proposal = desk.proposal_at("decided")
    with pytest.raises(Refusal, match="The letter is not ready"):
        deciding.release(desk.officer, proposal.id, proposal.pending_decision.id)


def test_a_decision_can_be_taken_back_until_it_is_released(desk):
    proposal = desk.proposal_at("decided")
    deciding.take_back(desk.officer, proposal.id, proposal.pending_decision.id)
    assert proposal.cycle.state == CycleState.RECOMMENDED
    decision = desk.decide(proposal)
    desk.release(proposal)
    with pytest.raises(Refusal, match="already been released"):
        deciding.take_back(desk.officer, proposal.id, decision.id)


def test_withdrawing_stops_an_unreleased_decision_and_can_be_undone(desk):
    proposal = desk.proposal_at("decided")
    withdrawals.withdraw(desk.pi, proposal.id, "")
    assert (proposal.state, proposal.pending_decision) == (ProposalState.WITHDRAWN, None)
    with pytest.raises(Refusal, match="Withdrawn"):
        desk.decide(proposal)
    withdrawals.reinstate(desk.officer, proposal.id, "It was a slip.")
    assert desk.advance(proposal, "recommended", "awarded").state == ProposalState.AWARDED
    with pytest.raises(Refusal, match="cannot be done now"):
        withdrawals.withdraw(desk.pi, proposal.id, "")


def test_the_amount_cannot_rise_after_selection(desk):
    proposal = desk.proposal_at("preparing")
    details = proposal.draft.writing.details
    desk.write(proposal, "details", details.model_copy(update={"amount": details.amount + 1}))
    desk.screen_out(proposal)
    with pytest.raises(Refusal, match="cannot rise above"):
        desk.send(proposal)


def test_a_step_belongs_to_its_role(desk):
    proposal = desk.proposal_at("recommended")
    desk.officer = desk.chair
    with pytest.raises(Forbidden, match="Only an officer"):
        desk.decide(proposal)
