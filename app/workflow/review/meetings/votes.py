"""Votes. Each panelist casts their own ballot, which nobody else sees until the count."""

from dataclasses import dataclass

from sqlalchemy import exists, select

from app.errors import Refusal
from app.models.accounts import User
from app.models.core import Event
from app.models.review.cycles import Cycle, CycleState
from app.models.review.meetings import AgendaItem, Ballot
from app.models.review.panel import Vote
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.warnings import warn
from app.workflow.gate.panel import panelists_on
from app.workflow.gate.quorum import quorum_gaps
from app.workflow.gate.votes import Result, binding_vote, result_of
from app.workflow.review.meetings.lookup import item_in_session

_LABELS = {
    Result.FOR: "For a go",
    Result.AGAINST: "Against a go",
    Result.TIED: "Tied",
    Result.NO_QUORUM: "No longer has a quorum",
}


@dataclass(frozen=True)
class Tally:
    """A vote with its voters' names, less anyone since found to be in conflict."""

    vote: Vote
    in_favour: list[str]
    against: list[str]
    abstained: list[str]
    result: Result
    # Whether it is the vote against that bars a go now.
    binds: bool

    @property
    def label(self) -> str:
        return _LABELS[self.result]

    @property
    def struck_out(self) -> int:
        return len(self.vote.ballots) - len(self.in_favour) - len(self.against)


def tallies_of(cycle: Cycle, votes: list[Vote] | None = None) -> list[Tally]:
    """Some of the cycle's votes, or else all. A copy that was carried over is no new vote."""
    held = [vote for vote in (cycle.votes if votes is None else votes) if not vote.carried_by_id]
    if not held:
        return []
    voters = {user_id for vote in held for user_id in (*vote.ballots, *vote.abstained_ids)}
    counted = User.id.in_(voters - conflicted_ids(cycle.proposal))
    people = list(db.session.scalars(select(User).where(counted).order_by(User.name)))
    return [
        Tally(
            vote,
            in_favour=[each.name for each in people if vote.ballots.get(each.id) is True],
            against=[each.name for each in people if vote.ballots.get(each.id) is False],
            abstained=[each.name for each in people if each.id in vote.abstained_ids],
            result=result_of(cycle, vote),
            binds=vote is binding_vote(cycle),
        )
        for vote in held
    ]


def votes_at(item: AgendaItem) -> list[Vote]:
    return [vote for vote in item.cycle.votes if vote.item_id == item.id]


def void_votes_at(item: AgendaItem) -> list[str]:
    """What the history says of each vote that ended with no result. Its ballots stay secret."""
    voided = select(Event).filter_by(proposal_id=item.cycle.proposal_id, tag=Tag.PANEL_VOTE_VOID)
    events = db.session.scalars(voided.order_by(Event.id))
    return [each.summary for each in events if each.facts["meeting_id"] == item.meeting_id]


def can_open_vote(item: AgendaItem) -> bool:
    """A meeting votes once on a revision, so that nobody can ask until the answer suits."""
    cycle = item.cycle
    held = (vote for vote in votes_at(item) if vote.revision_id == cycle.revision_id)
    has_voted = any(result_of(cycle, vote) != Result.NO_QUORUM for vote in held)
    in_review = cycle.is_open and cycle.state == CycleState.IN_REVIEW
    return in_review and not (has_voted or item.is_voting or item.closed_at)


def ballots_cast(item: AgendaItem) -> dict[int, Ballot]:
    """The sealed ballots of those who may still vote."""
    voters = panelists_on(item.cycle).keys() - item.recused_ids
    return {voter: each for voter, each in (item.sealed_ballots or {}).items() if voter in voters}


def has_open_vote(cycle: Cycle) -> bool:
    is_open = exists().where(
        AgendaItem.cycle_id == cycle.id, AgendaItem.sealed_ballots.is_not(None)
    )
    return bool(db.session.scalar(select(is_open)))


def require_no_open_vote(cycle: Cycle) -> None:
    """Nothing may move the proposal on, or change its revision or quorum, under an open vote."""
    if has_open_vote(cycle):
        raise Refusal("The panel is voting on this proposal. Count the vote first.")


@operation
def open_vote(actor: User, number: int, meeting_id: int) -> None:
    access = authorize(actor, number, Right.CHAIR)
    item = item_in_session(access, meeting_id)
    transitions.cycle_in(access, CycleState.IN_REVIEW)
    if not can_open_vote(item):
        raise Refusal("This meeting is voting on this revision, or has voted on it.")
    item.sealed_ballots = {}
    record(access, Tag.PANEL_VOTE_OPENED, "Opened a vote", meeting_id=meeting_id)


@operation
def cast_ballot(actor: User, number: int, meeting_id: int, ballot: Ballot) -> None:
    """A ballot can be changed until the count."""
    access = authorize(actor, number, Right.ATTEND)
    item = item_in_session(access, meeting_id)
    if item.sealed_ballots is None:
        raise Refusal("No vote is open, so your ballot was not counted.")
    transitions.cycle_in(access, CycleState.IN_REVIEW)
    if actor.id not in item.sealed_ballots:
        record(access, Tag.PANEL_BALLOT_CAST, "Cast a ballot", meeting_id=meeting_id)
    item.sealed_ballots = {**item.sealed_ballots, actor.id: ballot}


@operation
def count_vote(actor: User, number: int, meeting_id: int) -> Vote | None:
    """Close the vote. One with no quorum is only noted in the minutes, after a warning."""
    access = authorize(actor, number, Right.CHAIR)
    item = item_in_session(access, meeting_id)
    if not item.is_voting:
        raise Refusal("No vote is open.")
    cycle, cast = item.cycle, ballots_cast(item)
    item.sealed_ballots = None
    ballots = {voter: each == Ballot.FOR for voter, each in cast.items() if each != Ballot.ABSTAIN}
    panel = panelists_on(cycle)
    vote = Vote(
        revision_id=cycle.revision_id,
        item_id=item.id,
        ballots=ballots,
        disciplines={voter: panel[voter].discipline for voter in ballots},
        abstained_ids=sorted(cast.keys() - ballots.keys()),
        created_by_id=actor.id,
    )
    if quorum_gaps(cycle, vote.voter_disciplines.values()):
        needed = (
            f"{cycle.quorum_readers} ballots for or against, "
            f"from {cycle.quorum_disciplines} disciplines"
        )
        warn(
            f"The vote on {access.proposal.reference} has no quorum: it needs {needed}. "
            "It will not count, and the minutes will say so."
        )
        summary = f"Closed a vote that had no quorum. It needed {needed}"
        record(access, Tag.PANEL_VOTE_VOID, summary, meeting_id=meeting_id)
        return None
    cycle.votes.append(vote)
    in_favour = sum(ballots.values())
    summary = f"Counted the vote: {in_favour} for a go, {len(ballots) - in_favour} against"
    record(access, Tag.PANEL_VOTE_COUNTED, summary, meeting_id=meeting_id)
    return vote
