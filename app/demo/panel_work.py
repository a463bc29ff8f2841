"""The demo's panel at work: threads, a meeting that was held and one to come."""

from collections.abc import Iterator
from datetime import datetime, time

from app.demo.cases import Case
from app.demo.cast import Cast
from app.demo.funder import Funder, in_days
from app.models.base import now
from app.models.proposals import Proposal
from app.models.review.meetings import Ballot, Meeting
from app.workflow.review import discussions
from app.workflow.review.meetings import agenda, items, scheduling, votes
from app.workflow.review.panel.dissent import record_dissent
from app.workflow.staffing.declarations import declare_no_conflict


def discuss(cast: Cast, proposal: Proposal, case: Case) -> Iterator[float]:
    """Yields the working days that pass before each post."""
    number = proposal.id
    for each in case.threads:
        (author, text), *replies = each.posts
        yield 0.3
        thread = discussions.start_thread(
            cast.named(author), number, each.audience, each.title, text
        )
        for author, text in replies:
            yield 0.3
            discussions.reply(cast.named(author), number, each.audience, thread.number, text)
    if case.conversation:
        chair = cast.funder.chair
        discussions.note_conversation(chair, number, in_days(0), case.conversation, share=True)


def hold_meeting(funder: Funder, proposal: Proposal, case: Case) -> None:
    """For a proposal in review. One panelist sits out, and the first is outvoted and dissents."""
    chair, number = funder.chair, proposal.id
    dissenter, recused, *others = funder.panelists
    meeting = _call(funder, "First meeting", now().replace(minute=0), [proposal])
    items.recuse(recused, number, meeting.id, "I have argued against this method in print.")
    votes.open_vote(chair, number, meeting.id)
    for voter in (chair, dissenter, *others):
        declare_no_conflict(voter, number)
        ballot = Ballot.AGAINST if voter is dissenter else Ballot.FOR
        votes.cast_ballot(voter, number, meeting.id, ballot)
    votes.count_vote(chair, number, meeting.id)
    record_dissent(dissenter, number, case.dissent)
    items.save_minutes(chair, number, meeting.id, case.minutes)
    scheduling.close_meeting(chair, funder.round.id, meeting.id)


def plan_meeting(funder: Funder, proposals: list[Proposal]) -> None:
    """On a Wednesday, and far enough ahead that nobody is reminded of it yet."""
    day = next(day for day in map(in_days, range(9, 16)) if day.isoweekday() == 3)
    starts_at = datetime.combine(day, time(14), funder.round.zone)
    _call(funder, "Meeting on open concerns", starts_at, proposals)


def _call(funder: Funder, title: str, starts_at: datetime, proposals: list[Proposal]) -> Meeting:
    starts_at = starts_at.replace(second=0, microsecond=0)
    plan = scheduling.Plan(title, starts_at, "The library, and by video")
    meeting = scheduling.call_meeting(funder.chair, funder.round.id, plan)
    agenda.add_items(funder.chair, funder.round.id, meeting.id, [each.id for each in proposals])
    return meeting
