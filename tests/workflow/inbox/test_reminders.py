from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.demo.funder import in_days
from app.jobs.periodic import reminders
from app.models.base import now
from app.models.inbox import Notice
from app.models.review.panel import NewConcern, Outcome, Terms, Verdict
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.workflow.awards import reports
from app.workflow.inbox import notices
from app.workflow.rounds import deadlines
from app.workflow.staffing import assignments, conflicts


def remind():
    """Who is newly reminded of what, when the job runs twice."""
    last = db.session.scalar(sa.select(sa.func.max(Notice.id))) or 0
    reminders.run()
    reminders.run()
    new = sa.select(Notice.user_id, Notice.proposal_id, Notice.words).where(Notice.id > last)
    return sorted(map(tuple, db.session.execute(new)))


def set_date(row, name, days):
    with transaction():
        setattr(row, name, now() + timedelta(days=days))


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (7.1, None),
        (6.9, "Finish and submit"),
        (0.5, "Finish and submit"),
        (-0.1, "The deadline passed before your draft was submitted"),
        (-14.1, None),
    ],
)
def test_a_draft_is_reminded_once_of_the_deadline(desk, days, words):
    draft = desk.proposal_at("draft")
    desk.proposal_at("submitted")
    set_date(desk.round, "proposals_due_at", days)
    assert remind() == ([(desk.pi.id, draft.id, words)] if words else [])


def test_each_stage_of_one_date_is_reminded_in_turn(desk, monkeypatch):
    proposal = desk.proposal_at("preparing")
    due_at = proposal.cycle.team_due_at
    given = []
    for day in (-8, -7, -2, -1, 0, 6, 7, 13, 15):
        instant = due_at + timedelta(days=day, minutes=1)
        monkeypatch.setattr("app.workflow.inbox.reminders.now", lambda at=instant: at)
        given += [(day, words) for _, _, words in remind()]
    assert given == [(day, "Prepare the evidence") for day in (-7, -1, 0, 7)]


def test_an_extension_moves_the_reminders_of_that_proposal_only(desk):
    extended, other = desk.proposal_at("draft"), desk.proposal_at("draft", pi=desk.stranger)
    set_date(desk.round, "proposals_due_at", 5)
    until = now() + timedelta(days=20)
    deadlines.extend_for_draft(desk.officer, desk.round, extended.id, desk.pi.email, until, "Ill.")
    assert remind() == [(desk.stranger.id, other.id, "Finish and submit")]
    set_date(extended, "extended_until", 6)
    assert remind() == [(desk.pi.id, extended.id, "Finish and submit")]
    assert notices.unread_count(desk.pi) == 1, "Only the extension is news."


def test_only_reviewers_who_still_owe_a_review_are_reminded(desk):
    proposal = desk.proposal_at("submitted")
    done, owing, conflicted = desk.reviewers
    desk.score(proposal, done)
    for reviewer in (owing, conflicted):
        assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, reviewer.id)
    conflicts.declare_conflict(conflicted, proposal.id, "My student.")
    set_date(desk.round, "merit_due_at", -1)
    assert remind() == [(owing.id, proposal.id, "Score it on merit")]


@pytest.mark.full
def test_readers_and_then_the_team_are_reminded_in_a_cycle(desk):
    proposal = desk.proposal_at("in_review")
    reader = desk.panelists[0]
    assignments.assign(desk.chair, proposal.id, Duty.READER, reader.id)
    set_date(proposal.cycle, "readers_due_at", 3)
    assert remind() == [(reader.id, proposal.id, "Write your review")]
    desk.review(proposal, reader, Verdict.NOT_YET, (NewConcern(text="Who?", is_required=True),))
    desk.ask_for_revision(proposal)
    set_date(proposal.cycle, "team_due_at", 3)
    assert remind() == [(desk.pi.id, proposal.id, "Answer the panel")]


@pytest.mark.full
def test_conditions_and_reports_are_reminded_only_after_the_release(desk):
    proposal = desk.proposal_at("reviewed")
    terms = Terms(text="Publish the consent form.", due_on=in_days(3))
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=(terms,))
    desk.decide(proposal)
    assert remind() == []
    desk.release(proposal)
    reports.schedule_report(desk.officer, proposal.id, in_days(4), is_closing=False)
    assert [words for user_id, _, words in remind() if user_id == desk.pi.id] == [
        "Meet a condition",
        "Report on your commitments",
    ]
