"""The demo's panel at work: a triage, threads, a meeting that was held and one to come."""

from datetime import timedelta

from app.demo.funder import Funder, in_days
from app.models.base import now
from app.models.content import Reach
from app.models.proposals import Proposal
from app.models.review.cycles import RiskLevel
from app.models.review.discussions import ThreadAudience
from app.models.review.meetings import Ballot, Meeting
from app.workflow.review import discussions
from app.workflow.review.meetings import agenda, items, scheduling, votes
from app.workflow.review.panel.dissent import record_dissent
from app.workflow.review.panel.triage import rate_risks, triage_of
from app.workflow.staffing.declarations import declare_no_conflict

_MINUTES = (
    "The readers saw no reason to hold this up. One member asked who chooses the group that "
    "reviews the findings, since a group picked by the team may be slow to object. The panel "
    "thought the commitment enough for a study of this size, and voted for a go."
)
_DISSENT = (
    "The group that reviews each finding is chosen by the team, and cannot stop a publication. "
    "That is a hearing and not a say. I would have asked for a right to delay."
)


def triage(funder: Funder) -> None:
    """Rate those that the panel has been sent, and leave the rest for the visitor."""
    levels = {
        glance.proposal.id: RiskLevel.HIGH
        if Reach.SOCIETY in glance.themes.values()
        else RiskLevel.LOW
        for glance in triage_of(funder.chair, funder.round.id).glances
        if glance.cycle.revision_id
    }
    rate_risks(funder.chair, levels)


def discuss(funder: Funder, proposal: Proposal) -> None:
    """For a proposal that is being revised, whose readers are the first two panelists."""
    number, (first, second) = proposal.id, funder.panelists[:2]
    among_readers = discussions.start_thread(
        second,
        number,
        ThreadAudience.READERS,
        "Is a warning a kind of removal?",
        "The member can still post, so I see no need for an appeal. What am I missing?",
    )
    discussions.reply(
        first,
        number,
        among_readers.audience,
        among_readers.number,
        "If one group is warned twice as often, it will write less, and no comment is ever "
        "removed. They should be able to say that the warning was wrong.",
    )
    question = discussions.start_thread(
        proposal.pi,
        number,
        ThreadAudience.TEAM,
        "Who may hear an appeal?",
        "Would a second volunteer moderator do, or must it be someone outside the forum?",
    )
    answer = "A second moderator will do, if the member is told who it is."
    discussions.reply(funder.chair, number, question.audience, question.number, answer)
    note = "We went through the feedback. The PI will ask older members about seats of their own."
    discussions.note_conversation(funder.chair, number, in_days(-1), note, share=True)


def hold_meeting(funder: Funder, proposal: Proposal) -> None:
    """For a proposal in review. One panelist sits out, and the first is outvoted and dissents."""
    chair, number = funder.chair, proposal.id
    dissenter, recused, *others = funder.panelists
    meeting = _call(funder, proposal, "First meeting", days_ahead=0)
    items.recuse(recused, number, meeting.id, "I have argued against this method in print.")
    votes.open_vote(chair, number, meeting.id)
    for voter in (chair, dissenter, *others):
        declare_no_conflict(voter, number)
        ballot = Ballot.AGAINST if voter is dissenter else Ballot.FOR
        votes.cast_ballot(voter, number, meeting.id, ballot)
    votes.count_vote(chair, number, meeting.id)
    record_dissent(dissenter, number, _DISSENT)
    items.save_minutes(chair, number, meeting.id, _MINUTES)
    scheduling.close_meeting(chair, funder.round.id, meeting.id)


def plan_meeting(funder: Funder, proposal: Proposal) -> None:
    _call(funder, proposal, "Meeting on high-risk proposals", days_ahead=75)


def _call(funder: Funder, proposal: Proposal, title: str, days_ahead: int) -> Meeting:
    starts_at = now().replace(minute=0, second=0, microsecond=0) + timedelta(days=days_ahead)
    plan = scheduling.Plan(title, starts_at, "The library, and by video")
    meeting = scheduling.call_meeting(funder.chair, funder.round.id, plan)
    agenda.add_items(funder.chair, funder.round.id, meeting.id, [proposal.id])
    return meeting
