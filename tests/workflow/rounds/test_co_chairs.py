import pytest

from app.demo.funder import in_days
from app.errors import NotFound, Refusal
from app.models.base import now
from app.models.review.panel import Outcome
from app.models.rounds import Seat
from app.models.staffing import Duty
from app.workflow.awards.later_cycles import appeal
from app.workflow.core.access import Right, authorize
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.warnings import despite_warnings
from app.workflow.gate.independence import chair_ids_of, independence_gaps
from app.workflow.review.meetings import scheduling
from app.workflow.review.meetings.lookup import panel_of
from app.workflow.review.panel.feedback import ask_for_revision
from app.workflow.review.panel.recommendations import recommend
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.stand_ins import name_stand_in, needs_for
from tests.support.panel import meet_on


def seat_co_chair(desk, person):
    desk.seat(person, Seat.CHAIR, "Philosophy")
    return person


def test_a_stand_in_is_needed_only_when_every_chair_is_in_conflict(desk):
    second, proposal = seat_co_chair(desk, desk.stranger), desk.proposal_at("reviewed")
    declare_conflict(desk.chair, proposal.id, "A former student.")
    with pytest.raises(NotFound):
        authorize(desk.chair, proposal.id, Right.SEE_TITLE)
    assert authorize(second, proposal.id, Right.CHAIR).proposal is proposal
    assert needs_for(desk.officer) == []
    with pytest.raises(Refusal, match="only for when the chair cannot act"):
        name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.panelists[2].id)

    declare_conflict(second, proposal.id, "We share a lab.")
    assert [each.duty for each in needs_for(desk.officer)] == [Duty.CHAIR]
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.panelists[2].id)
    assert needs_for(desk.officer) == []
    assert chair_ids_of(proposal) == {desk.panelists[2].id}


def test_a_co_chair_who_read_it_can_recommend(desk):
    proposal = desk.proposal_at("reviewed")
    second = seat_co_chair(desk, desk.panelists[0])
    made = recommend(second, proposal.id, Outcome.GO, reasons="Nothing is left open.")
    assert made.created_by == second
    assert chair_ids_of(proposal) == {desk.chair.id, second.id}


def test_no_co_chair_decides_even_one_who_did_nothing(desk):
    seat_co_chair(desk, desk.second_officer)
    proposal = desk.proposal_at("recommended")
    assert independence_gaps(proposal.cycle, desk.second_officer)
    assert needs_for(desk.officer) == []
    declare_conflict(desk.officer, proposal.id, "A former student.")
    assert [each.duty for each in needs_for(desk.second_officer)] == [Duty.OFFICER]


def test_an_appeal_goes_to_the_co_chair_who_had_no_part(desk):
    second, third = (seat_co_chair(desk, each) for each in (desk.stranger, desk.panelists[2]))
    proposal = desk.proposal_at("in_review")
    with despite_warnings():
        ask_for_revision(second, proposal.id, "Please say more.", [], in_days(7))
    desk.send(proposal)
    desk.advance(proposal, "in_review", "reviewed")
    recommend(desk.chair, proposal.id, Outcome.NO_GO, reasons="The harm cannot be met.")
    desk.decide(proposal, approve=False, reasons="As the panel says.")
    desk.release(proposal)
    appeal(desk.pi, proposal.id, "The panel misread the plan.")
    assert chair_ids_of(proposal) - conflicted_ids(proposal) == {third.id}
    assert needs_for(desk.officer) == []


def test_either_chair_runs_a_meeting_that_the_other_called(desk):
    second = seat_co_chair(desk, desk.stranger)
    theirs = meet_on(desk, desk.proposal_at("reviewed"))
    ours = scheduling.call_meeting(second, desk.round.id, scheduling.Plan("Summer", now()))
    assert panel_of(desk.chair, desk.round.id).runs(ours)
    scheduling.close_meeting(second, desk.round.id, theirs.id)
    assert theirs.closed_at
