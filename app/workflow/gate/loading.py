"""Loading what the gate reads, for many proposals at once."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.services.database import db

_OF_PROPOSAL = (Proposal.collaborators, Proposal.conflicts, Proposal.assignments)
_OF_CYCLE = (
    *(Cycle.revision, Cycle.reviews, Cycle.concerns, Cycle.feedback),
    *(Cycle.rulings, Cycle.votes, Cycle.recommendations),
)


def load_gates(proposals: Sequence[Proposal]) -> None:
    """Without this, `check_gate` takes ten queries for each proposal."""
    if cycles := [each.cycle for each in proposals if each.cycle]:
        for model, ids, parts in (
            (Proposal, [each.proposal_id for each in cycles], _OF_PROPOSAL),
            (Cycle, [each.id for each in cycles], _OF_CYCLE),
        ):
            chosen = select(model).where(model.id.in_(ids))
            db.session.scalars(chosen.options(*map(selectinload, parts))).all()
