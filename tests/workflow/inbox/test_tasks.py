from datetime import timedelta

import pytest

from app.jobs.running import run_waiting_jobs
from app.models.base import now
from app.models.review.cycles import RiskLevel
from app.models.review.discussions import ThreadAudience
from app.models.review.panel import Verdict
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.core.pages import Page, RoundPage
from app.workflow.decisions import lapses
from app.workflow.inbox.tasks import tasks_of, tasks_on
from app.workflow.review import discussions
from app.workflow.review.meetings import votes
from app.workflow.review.panel.triage import rate_risks
from app.workflow.staffing import assignments
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.panel import access_of, meet_on


def on_page(person, proposal):
    return [task.label for task in tasks_on(access_of(person, proposal))]


def ruled_on(desk):
    proposal = desk.proposal_at("in_review")
    desk.accept_exceptions(proposal)
    return proposal


def at_home(person):
    return [(task.page, task.reference) for task in tasks_of(person)[0]]


def test_home_folds_a_round_s_work_and_lists_last_what_can_wait(desk):
    first = ruled_on(desk)
    assert at_home(desk.chair) == [
        (Page.READERS, first.reference),
        (RoundPage.TRIAGE, "1 proposal"),
        (RoundPage.DECLARATIONS, "1 proposal"),
    ]
    second, hidden = ruled_on(desk), desk.proposal_at("in_review")
    declare_conflict(desk.chair, hidden.id, "My student.")
    rate_risks(desk.chair, {first.id: RiskLevel.LOW, second.id: RiskLevel.HIGH})
    assert at_home(desk.chair) == [
        (RoundPage.READER_MATCHING, "2 proposals"),
        (RoundPage.DECLARATIONS, "2 proposals"),
    ]
    assert at_home(desk.officer) == [(Page.CONFLICTS, hidden.reference)]


@pytest.mark.parametrize(
    ("second", "verdict", "label"),
    [
        (1, Verdict.NO_GO, "Send feedback, or recommend"),
        (1, Verdict.OUTSIDE_COMPETENCE, "Assign readers"),
        (2, Verdict.GO, "Assign readers"),
    ],
    ids=["a quorum", "a reader who cannot judge", "one discipline"],
)
def test_the_chair_s_task_follows_the_gate_s_quorum(desk, second, verdict, label):
    proposal = ruled_on(desk)
    desk.review(proposal, desk.panelists[0])
    desk.review(proposal, desk.panelists[second], verdict)
    assert on_page(desk.chair, proposal) == [label]


def test_an_officer_selects_only_on_merit_reviews_that_count(desk):
    proposal, other = desk.proposal_at("scored"), desk.proposal_at("submitted")
    reviewer = desk.reviewers[0]
    assignments.assign(desk.officer, other.id, Duty.MERIT_REVIEWER, reviewer.id)
    assert (on_page(reviewer, proposal), on_page(reviewer, other)) == ([], ["Score it on merit"])
    assert on_page(desk.officer, proposal) == ["Select or decline it"]
    declare_conflict(reviewer, proposal.id, "My student.")
    assert on_page(desk.officer, proposal) == ["Assign merit reviewers"]


def test_the_chair_waits_while_readers_write(desk):
    proposal = ruled_on(desk)
    desk.review(proposal, desk.panelists[0])
    assignments.assign(desk.chair, proposal.id, Duty.READER, desk.panelists[1].id)
    assert [on_page(each, proposal) for each in (desk.chair, *desk.panelists[:2])] == [
        [],
        [],
        ["Write your review"],
    ]


def test_a_meeting_is_prepared_for_then_joined_then_voted_at(desk):
    proposal, panelist = desk.proposal_at("reviewed"), desk.panelists[2]
    meeting = meet_on(desk, proposal)
    assert on_page(panelist, proposal) == ["Prepare for the meeting"]
    with transaction():
        meeting.starts_at = now() - timedelta(minutes=5)
    assert on_page(panelist, proposal) == ["Join the meeting"]
    votes.open_vote(desk.chair, proposal.id, meeting.id)
    assert on_page(panelist, proposal) == ["Vote at the meeting"]
    assert on_page(desk.pi, proposal) == on_page(desk.officer, proposal) == []


def test_a_reader_whose_account_is_closed_is_not_waited_for(desk):
    proposal = ruled_on(desk)
    for reader in desk.panelists[:2]:
        assignments.assign(desk.chair, proposal.id, Duty.READER, reader.id)
    with transaction():
        desk.panelists[0].active = False
    assert on_page(desk.chair, proposal) == ["Assign readers"]


def test_sending_to_the_panel_voids_a_lapse_not_yet_released(desk):
    proposal = desk.proposal_at("preparing")
    with transaction():
        proposal.cycle.team_due_at, proposal.warned_at = now() - timedelta(days=1), now()
    lapses.lapse(desk.officer, proposal.id)
    run_waiting_jobs()
    assert on_page(desk.officer, proposal) == ["Release the outcome"]
    desk.advance(proposal, "preparing", "in_review")
    assert (proposal.pending_decision, on_page(desk.officer, proposal)) == (None, [])


def test_the_team_s_question_waits_for_the_panel_s_answer(desk):
    proposal, team = desk.proposal_at("preparing"), ThreadAudience.TEAM
    thread = discussions.start_thread(desk.pi, proposal.id, team, "Juries", "Do we need one?")
    assert on_page(desk.chair, proposal) == ["Answer the team's question"]
    discussions.reply(desk.chair, proposal.id, team, thread.number, "Only with labels.")
    assert on_page(desk.chair, proposal) == []
