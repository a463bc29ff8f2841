from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from app.errors import InputError, NotFound, Refusal
from app.models.core import Event
from app.services.database import db
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.inbox.tasks import tasks_of
from app.workflow.review import submission
from app.workflow.rounds import deadlines, editing
from app.workflow.staffing import conflicts
from tests.support.officers import in_hours, pass_the_date


def extend_all(desk, deadline, until, move_later=False):
    editing.extend_round(
        desk.officer, desk.round.id, deadline, until, "A power cut.", move_later=move_later
    )


def extend_draft(desk, proposal, until, email=None, officer=None):
    deadlines.extend_for_draft(
        officer or desk.officer, desk.round, proposal.id, email or proposal.pi.email, until, "Ill."
    )


def test_extending_one_draft_opens_only_it_and_moves_its_task(desk):
    lucky, other = desk.draft(desk.pi), desk.draft(desk.stranger)
    pass_the_date(lucky)
    until = in_hours(48)
    extend_draft(desk, lucky, until)
    assert [task.due_at for task in tasks_of(desk.pi)[0]] == [until]
    desk.submit(lucky)
    with pytest.raises(Refusal, match="The deadline passed"):
        desk.submit(other)
    event = db.session.scalars(select(Event).filter_by(tag="deadline.extended")).one()
    assert (event.proposal_id, event.facts["due_at"]) == (lucky.id, until.isoformat())


def test_a_draft_is_extended_only_by_an_officer_whom_its_pi_has_told(desk):
    draft, own = desk.draft(desk.pi), desk.draft(desk.officer)
    until = desk.round.proposals_due_at + timedelta(days=1)
    with pytest.raises(NotFound):
        deadlines.extend_deadline(desk.officer, draft.id, until, "Ill.")
    for proposal, more in (
        (draft, {"email": desk.stranger.email}),
        (draft, {"officer": desk.auditor}),
        (own, {}),
    ):
        with pytest.raises(InputError, match="no proposal with that reference and PI"):
            extend_draft(desk, proposal, until, **more)


def test_an_extension_needs_a_reason_a_later_time_and_a_team_whose_turn_it_is(desk):
    proposal = desk.proposal_at("preparing")
    due_at = proposal.cycle.team_due_at
    for until, reason, message in (
        (due_at + timedelta(days=1), " ", "Give a reason"),
        (due_at, "Ill.", "after the present deadline"),
        (in_hours(-1), "Ill.", "has not passed"),
    ):
        with pytest.raises(InputError, match=message):
            deadlines.extend_deadline(desk.officer, proposal.id, until, reason)
    deadlines.extend_deadline(desk.officer, proposal.id, due_at + timedelta(days=1), "Ill.")
    assert proposal.cycle.team_due_at == due_at + timedelta(days=1)
    desk.advance(proposal, "preparing", "in_review")
    with pytest.raises(Refusal, match="nothing to send"):
        deadlines.extend_deadline(desk.officer, proposal.id, due_at + timedelta(days=9), "Ill.")


def test_extending_for_all_costs_no_team_any_time(desk):
    plain, short, long = (desk.draft(desk.pi) for _ in range(3))
    due_at = desk.round.proposals_due_at
    extend_draft(desk, short, due_at + timedelta(days=1))
    extend_draft(desk, long, due_at + timedelta(days=5))
    extend_all(desk, "proposals_due_at", due_at + timedelta(days=3))
    assert [(each.due_at - due_at).days for each in (plain, short, long)] == [3, 3, 5]
    assert [(task.due_at - due_at).days for task in tasks_of(desk.pi)[0]] == [3, 3, 5]
    latest, _ = history_of(authorize(desk.pi, plain.id, Right.SEE_HISTORY))[0]
    assert latest.summary.endswith("A power cut.")


def test_extending_for_all_reaches_a_proposal_that_the_officer_cannot_see(desk):
    proposal = desk.proposal_at("preparing")
    conflicts.declare_conflict(desk.officer, proposal.id, "A friend.")
    until = desk.round.evidence_due_at + timedelta(days=2)
    extend_all(desk, "evidence_due_at", until)
    assert proposal.cycle.team_due_at == until


def test_editing_a_rounds_dates_moves_its_open_cycles_later_and_never_earlier(desk):
    cycle = desk.proposal_at("preparing").cycle
    evidence, reviews = desk.round.evidence_due_at, desk.round.reviews_due_at
    settings = replace(
        editing.RoundSettings.of(desk.round),
        evidence_due_at=evidence - timedelta(days=1),
        reviews_due_at=reviews + timedelta(days=1),
    )
    editing.update_round(desk.officer, desk.round.id, settings)
    assert (cycle.team_due_at, cycle.readers_due_at) == (evidence, reviews + timedelta(days=1))


def test_later_deadlines_keep_their_time_of_day_over_a_clock_change(desk):
    def at(month, day, hour=17):
        return datetime(2099, month, day, hour, tzinfo=UTC)

    dates = {"merit_due_at": at(3, 20), "evidence_due_at": at(3, 21), "reviews_due_at": at(3, 22)}
    settings = replace(editing.RoundSettings.of(desk.round), proposals_due_at=at(3, 10), **dates)
    editing.update_round(desk.officer, desk.round.id, settings)
    with pytest.raises(InputError, match="Move the later deadlines too"):
        extend_all(desk, "proposals_due_at", at(3, 24))
    extend_all(desk, "proposals_due_at", at(3, 24), move_later=True)
    # Five in the afternoon in London, as before.
    assert desk.round.merit_due_at == at(4, 3, hour=16)


def test_a_returned_proposal_keeps_its_receipt(desk):
    proposal = desk.proposal_at("submitted")
    received = proposal.submitted_at
    pass_the_date(proposal)
    with pytest.raises(InputError, match="give the team a later one"):
        submission.return_to_draft(desk.officer, proposal.id, "No budget.")
    submission.return_to_draft(desk.officer, proposal.id, "No budget.", in_hours(24))
    desk.submit(proposal)
    assert (proposal.state, proposal.submitted_at) == ("submitted", received)
