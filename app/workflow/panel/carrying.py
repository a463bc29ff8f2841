"""Carrying the panel's work over an editorial correction."""

from app.models.accounts import User
from app.models.cycles import Cycle
from app.models.panel import Review, Vote
from app.models.proposals import Revision
from app.services.database import db
from app.workflow.gate.panel import filed_reviews


def carry_over(chair: User, cycle: Cycle, revision: Revision) -> None:
    """Copy what counts for the cycle's revision to the next. The originals stay with theirs."""
    carried = {"revision_id": revision.id, "carried_by_id": chair.id}
    cycle.reviews.extend(
        Review(
            assignment_id=review.assignment_id,
            draft=review.draft,
            filed=review.filed,
            verdict=review.verdict,
            filed_at=review.filed_at,
            **carried,
        )
        for review in filed_reviews(cycle)
    )
    votes = [vote for vote in cycle.votes if vote.revision_id == cycle.revision_id]
    cycle.votes.extend(
        Vote(
            ballots=vote.ballots,
            abstained_ids=vote.abstained_ids,
            item_id=vote.item_id,
            created_by_id=vote.created_by_id,
            **carried,
        )
        for vote in votes[-1:]
    )


def undo_conflicted_carrying(cycle: Cycle) -> None:
    """Where the chair who called a correction editorial proves conflicted, readers confirm."""
    conflicted = cycle.proposal.conflicted_ids
    for review in cycle.reviews:
        if review.carried_by_id in conflicted and review.revision_id == cycle.revision_id:
            review.filed = review.verdict = review.filed_at = review.carried_by_id = None
    for vote in list(cycle.votes):
        if vote.carried_by_id in conflicted and vote.revision_id == cycle.revision_id:
            db.session.delete(vote)
    db.session.flush()
    db.session.expire(cycle, ["votes"])
