"""Whether a vote counts, and what the votes of a cycle add up to."""

from enum import StrEnum, auto

from app.models.review.cycles import Cycle
from app.models.review.panel import Vote
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.gate.quorum import quorum_gaps


class Result(StrEnum):
    FOR = auto()
    AGAINST = auto()
    TIED = auto()
    NO_QUORUM = auto()


def result_of(cycle: Cycle, vote: Vote) -> Result:
    """Judge a vote by today's conflicts and quorum.

    The chair can record a conflict and raise the quorum, so neither may ever help a go. Both
    can undo a vote for one, and neither undoes a vote against.
    """
    voters = vote.ballots.keys() - conflicted_ids(cycle.proposal)
    signs = {voter: 1 if in_favour else -1 for voter, in_favour in vote.ballots.items()}
    margin = min(sum(signs.values()), sum(signs[voter] for voter in voters))
    if margin < 0:
        return Result.AGAINST
    if quorum_gaps(cycle, [vote.voter_disciplines.get(voter, "") for voter in voters]):
        return Result.NO_QUORUM
    return Result.FOR if margin else Result.TIED


def binding_vote(cycle: Cycle) -> Vote | None:
    """The vote against that bars a go, on whichever revision, until a later vote is for one."""
    for vote in reversed(cycle.votes):
        result = result_of(cycle, vote)
        if result == Result.FOR:
            break
        if result == Result.AGAINST and not vote.carried_by_id:
            return vote
    return None


def latest_vote(cycle: Cycle) -> Vote | None:
    """The last one on the revision before the panel."""
    held = (vote for vote in reversed(cycle.votes) if vote.revision_id == cycle.revision_id)
    return next(held, None)


def vote_supports_go(cycle: Cycle) -> bool:
    vote = latest_vote(cycle)
    if vote is None or vote.carried_by_id in conflicted_ids(cycle.proposal):
        return False
    return result_of(cycle, vote) == Result.FOR
