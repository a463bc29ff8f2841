from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.errors import Refusal
from app.models.accounts import Office, User
from app.models.base import now
from app.models.inbox import Notice
from app.models.review.discussions import ThreadAudience
from app.models.review.panel import NewConcern, Verdict
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.workflow.accounts.offices import set_offices
from app.workflow.decisions import deciding
from app.workflow.decisions.releases import release_together
from app.workflow.inbox import notices
from app.workflow.inbox.rules import NOTICE_RULES
from app.workflow.review import discussions, submission
from app.workflow.review.meetings import agenda, scheduling
from app.workflow.review.panel import dissent
from app.workflow.rounds import deadlines
from app.workflow.staffing import assignments, conflicts, teams
from app.workflow.staffing.declarations import declare_no_conflict
from tests.support.client import text_of


def told(user):
    return [entry.notice.words for entry in reversed(notices.entries_of(user))]


def forget():
    with transaction():
        db.session.execute(sa.delete(Notice))


def everyone_told():
    people = db.session.scalars(sa.select(User).filter_by(active=True)).all()
    return {user.email.partition("@")[0]: words for user in people if (words := told(user))}


def test_each_step_to_an_award_is_told_to_those_whom_it_concerns(desk):
    forget()
    desk.proposal_at("awarded")
    released, decide = "An outcome was released", "The chair has made a recommendation"
    assert everyone_told() == {
        "pi": [
            "Your proposal was received",
            released,
            "The panel has received your revision",
            "The chair has ruled on your exceptions",
            released,
        ],
        "reviewer": ["You are asked to score it"],
        "reviewer2": ["You are asked to score it"],
        "panelist": ["You are asked to be a reader", f"{decide}, from which you may dissent"],
        "panelist2": ["You are asked to be a reader", f"{decide}, from which you may dissent"],
        "chair": [
            # It stands for two tasks: to rule on exceptions, and to assign readers.
            *["The team has sent a revision"] * 2,
            *["A review was filed"] * 2,
            released,
        ],
        "officer": [decide],
        "officer2": [decide],
        "finance": [released],
    }


def test_what_is_a_task_on_home_is_not_listed_or_counted_as_a_notice(desk):
    def news(user):
        entries, _ = notices.inbox_of(user, 1)
        return [each.notice.words for each in entries], notices.unread_count(user)

    forget()
    proposal = desk.proposal_at("in_review")
    assert news(desk.chair) == ([], 0)
    desk.review(proposal, desk.panelists[0])
    assert news(desk.chair) == (["A review was filed"], 1)
    # The second review gives the chair a task, which says all that the first notice did.
    desk.review(proposal, desk.panelists[1])
    assert news(desk.chair) == (["A review was filed"], 0)
    assert news(desk.panelists[0]) == news(desk.reviewers[0]) == ([], 0)


def test_an_assignment_that_brings_no_task_yet_is_news(desk, client_of):
    proposal, reader = desk.proposal_at("preparing"), desk.panelists[0]
    assignments.assign(desk.chair, proposal.id, Duty.READER, reader.id)
    assert "You are asked to be a reader" in text_of(client_of(reader).get("/notices"))


def test_the_team_is_told_nothing_until_the_release(desk):
    proposal = desk.proposal_at("in_review")
    desk.accept_exceptions(proposal)
    before = told(desk.pi)
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader)
    desk.advance(proposal, "reviewed", "decided")
    conflicts.declare_conflict(desk.panelists[0], proposal.id, "We share a grant.")
    assert told(desk.pi) == before


@pytest.mark.full
def test_every_notice_leads_to_a_page_that_its_reader_can_open(desk, client_of):
    proposal = desk.proposal_at("in_review")
    desk.accept_exceptions(proposal)
    concern = NewConcern(text="Who can appeal?", is_required=True)
    desk.review(proposal, desk.panelists[0], Verdict.NOT_YET, (concern,))
    discussions.start_thread(desk.pi, proposal.id, ThreadAudience.TEAM, "A question", "May we?")
    desk.ask_for_revision(proposal)
    deadlines.extend_deadline(desk.officer, proposal.id, now() + timedelta(days=90), "Illness.")
    desk.reply(proposal)
    desk.send(proposal)
    plan = scheduling.Plan("Spring meeting", now() + timedelta(days=3))
    meeting = scheduling.call_meeting(desk.chair, desk.round.id, plan)
    agenda.add_items(desk.chair, desk.round.id, meeting.id, [proposal.id])
    desk.proposal_at("awarded")
    set_offices(desk.admin, desk.admin.id, frozenset({Office.ADMIN, Office.AUDITOR}))
    declare_no_conflict(desk.panelists[1], proposal.id)
    for user in (desk.pi, desk.chair, *desk.panelists[:2], desk.officer, desk.finance):
        client = client_of(user)
        for notice in {
            each.notice.words: each.notice for each in notices.entries_of(user)
        }.values():
            page = client.get(f"/notices/{notice.key}", follow_redirects=True)
            assert page.status_code == 200, (user.email, notice.words)


def test_every_rule_names_a_page_that_exists(app):
    for rule in NOTICE_RULES:
        assert rule.page.partition("#")[0] in app.view_functions, rule.page


def test_a_late_conflict_hides_what_the_person_was_told(desk, client_of):
    proposal = desk.proposal_at("reviewed")
    reader = desk.panelists[0]
    key = notices.entries_of(reader, Notice.proposal_id == proposal.id)[0].notice.key
    conflicts.declare_conflict(reader, proposal.id, "We share a grant.")
    assert told(reader) == ["You have a seat in a round"]
    assert notices.unread_count(reader) == 1
    assert client_of(reader).get(f"/notices/{key}").status_code == 404
    assert told(desk.chair)[-1] == told(desk.officer)[-1] == "A conflict came to light late"


@pytest.mark.full
def test_an_officer_who_applies_is_told_only_as_the_pi(desk):
    forget()
    desk.proposal_at("recommended", pi=desk.second_officer)
    kept = db.session.scalars(
        sa.select(Notice.recipients).filter_by(user_id=desk.second_officer.id)
    )
    assert set(kept) == {"edit"}


def test_a_reader_hears_of_the_discussion_only_after_filing(desk):
    proposal = desk.proposal_at("in_review")
    desk.review(proposal, desk.panelists[0])
    assignments.assign(desk.chair, proposal.id, Duty.READER, desk.panelists[1].id)
    declare_no_conflict(desk.panelists[1], proposal.id)
    forget()
    discussions.start_thread(desk.chair, proposal.id, ThreadAudience.READERS, "Consent", "Well?")
    assert everyone_told() == {"panelist": ["There is a new message in the discussion"]}


def test_officers_hear_of_a_dissent_only_once_there_is_a_recommendation(desk):
    proposal, reader = desk.proposal_at("reviewed"), desk.panelists[0]
    forget()
    dissent.record_dissent(reader, proposal.id, "I do not agree.")
    assert everyone_told() == {"chair": ["A dissent was recorded"]}


def test_a_conflict_is_told_only_where_it_leaves_a_place_to_fill(desk):
    proposal = desk.proposal_at("submitted")
    assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, desk.reviewers[0].id)
    for reviewer in desk.reviewers[:2]:
        conflicts.declare_conflict(reviewer, proposal.id, "My student.")
    assert told(desk.officer)[1:] == ["A merit reviewer has a conflict"]


def test_a_drafts_team_alone_is_told_of_it(desk):
    proposal = desk.proposal_at("draft")
    forget()
    invited = teams.add_collaborator(desk.pi, proposal.id, name="Sam", email=desk.stranger.email)
    teams.answer_invitation(desk.stranger, invited.id, accept=True)
    deadlines.extend_for_draft(
        desk.officer, desk.round, proposal.id, desk.pi.email, now() + timedelta(days=30), "Illness."
    )
    assert everyone_told() == {
        "pi": ["Your invitation to the team was accepted", "Your deadline is extended"],
        "stranger": ["You are invited to a team", "Your deadline is extended"],
    }


def test_officers_are_told_when_an_admin_gives_themselves_a_role(desk):
    forget()
    set_offices(desk.admin, desk.admin.id, frozenset({Office.ADMIN, Office.OFFICER}))
    words = ["An admin has given themselves a role"]
    assert everyone_told() == {"officer": words, "officer2": words}
    assert "admin@example.org" in notices.entries_of(desk.officer)[0].notice.detail
    set_offices(desk.admin, desk.officer.id, frozenset())
    assert told(desk.officer) == ["Your roles have changed"]


def test_what_is_undone_is_never_told(desk):
    proposal = desk.proposal_at("draft")

    def submit_and_fail():
        with transaction():
            submission.submit_proposal(desk.pi, proposal.id)
            raise Refusal("No.")

    with pytest.raises(Refusal):
        submit_and_fail()
    desk.draft(desk.pi)
    assert told(desk.pi) == []


@pytest.mark.full
def test_a_release_of_many_asks_for_notices_in_one_statement(desk):
    chosen = [desk.proposal_at("scored") for _ in range(3)]
    for proposal in chosen:
        deciding.decide_on_merit(desk.officer, proposal.id, select_it=True, reasons="")
    statements = []
    sa.event.listen(db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    release_together(desk.officer, desk.round, [each.pending_decision.id for each in chosen])
    assert sum("notices" in each for each in statements) == 1
    assert told(desk.pi).count("An outcome was released") == 3


def test_opening_a_notice_reads_it_and_nobody_else_can(desk, client_of):
    proposal = desk.proposal_at("submitted", title="<b>Buses</b> & trams")
    client = client_of(desk.pi)
    assert "Your proposal was received : ESR-0001 New <b>Buses</b> & trams" in text_of(
        client.get("/notices")
    )
    url = f"/notices/{notices.entries_of(desk.pi)[0].notice.key}"
    assert client_of(desk.officer).get(url).status_code == 404
    assert client.get("/notices/%00").status_code == 404
    assert notices.unread_count(desk.pi) == 1
    assert client.get(url).location == f"/proposals/{proposal.id}"
    assert notices.unread_count(desk.pi) == 0


def test_marking_all_as_read_spares_what_came_since(desk, client_of):
    desk.proposal_at("submitted")
    newest = notices.entries_of(desk.pi)[0].notice.key
    desk.proposal_at("submitted")
    client_of(desk.pi).press(f"/notices/{newest}/read")
    assert [bool(each.notice.read_at) for each in notices.entries_of(desk.pi)] == [False, True]
