from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from app.errors import InputError, NotFound, Refusal
from app.models.core import Event
from app.services.database import db
from app.workflow.accounts.institution import update_institution
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.core.warnings import Unheeded
from app.workflow.inbox.tasks import tasks_of
from app.workflow.review import submission
from app.workflow.rounds import deadlines, editing
from app.workflow.staffing import conflicts
from tests.support.client import text_of
from tests.support.officers import in_hours, pass_the_date
from tests.support.panel import change_details, make_reader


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


def move_dates(desk, days, *names):
    settings = editing.RoundSettings.of(desk.round).shifted(names, timedelta(days=days))
    editing.update_round(desk.officer, desk.round.id, settings)


@pytest.mark.parametrize(
    ("days", "words"),
    [(-3, "Your deadline is earlier than it was"), (3, "Your deadline is extended")],
)
def test_teams_follow_their_rounds_date_and_are_told_unless_they_have_their_own(
    desk, client_of, days, words
):
    follower, extended = desk.proposal_at("preparing"), desk.proposal_at("preparing", desk.stranger)
    own = desk.round.evidence_due_at + timedelta(days=10)
    deadlines.extend_deadline(desk.officer, extended.id, own, "Ill.")
    told = text_of(client_of(desk.stranger).get("/notices"))
    move_dates(desk, days, "evidence_due_at")
    assert (follower.cycle.team_due_at, extended.cycle.team_due_at) == (
        desk.round.evidence_due_at,
        own,
    )
    assert words in text_of(client_of(desk.pi).get("/notices"))
    assert text_of(client_of(desk.stranger).get("/notices")) == told


def test_drafts_and_readers_are_told_of_an_earlier_date_too(desk, client_of):
    read, draft = desk.proposal_at("in_review"), desk.draft(desk.stranger)
    make_reader(desk, read, desk.panelists[0])
    move_dates(desk, -2, "proposals_due_at", "reviews_due_at")
    assert (draft.due_at, read.cycle.readers_due_at) == (
        desk.round.proposals_due_at,
        desk.round.reviews_due_at,
    )
    assert "earlier than it was" in text_of(client_of(desk.stranger).get("/notices"))
    assert "date for your review has moved" in text_of(client_of(desk.panelists[0]).get("/notices"))
    with pytest.raises(Unheeded, match="The new date for proposals has passed already"):
        move_dates(desk, -20, "proposals_due_at")


def test_a_team_that_missed_the_deadline_is_told_so_and_how_to_ask_for_time(desk, client_of):
    update_institution(desk.officer, contact_email="office@example.org")
    draft, submitted = desk.draft(desk.pi), desk.proposal_at("submitted")
    change_details(desk, submitted, title="A late thought")
    pass_the_date(draft)
    pi = client_of(desk.pi)
    for page in ("", "/send"):
        said = text_of(pi.get(f"/proposals/{draft.id}{page}", follow_redirects=True))
        assert "The deadline has passed, and this draft is not submitted" in said
        assert "write to the review's office at office@example.org" in said
        assert "Nothing is needed" not in said
    said = text_of(pi.get(f"/proposals/{submitted.id}"))
    assert "they can no longer be submitted" in said
    assert "Submit again" not in said
