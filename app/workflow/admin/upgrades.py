"""Mending what an earlier release stored, where a migration cannot since the rows are sealed."""

from sqlalchemy import select

from app.models.proposals import Proposal
from app.services.database import db, operation
from app.workflow.core.access import Access
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.proposals.drafts import reset_draft
from app.workflow.proposals.revisions import awarded_revision, restate_proposal


def restate_awards() -> None:
    """Release 0.1.0 gave an award the title and amount of any amendment that was sent."""
    for proposal in db.session.scalars(select(Proposal).where(Proposal.cycle_number > 1)).all():
        if _differs_from_award(proposal):
            _restate(proposal)


def _differs_from_award(proposal: Proposal) -> bool:
    if (awarded := awarded_revision(proposal)) is None:
        return False
    details = awarded.content.details
    return any(
        getattr(proposal, each) != getattr(details, each)
        for each in ("title", "abstract", "amount")
    )


@operation
def _restate(proposal: Proposal) -> None:
    if _differs_from_award(proposal):
        restate_proposal(proposal)
        if proposal.cycle and not proposal.cycle.is_open:
            reset_draft(Access(proposal.pi, proposal, frozenset()), awarded_revision(proposal))
        summary = "Gave it the title and amount of its award, in place of an amendment's"
        record_event(None, proposal, Tag.PROPOSAL_RESTATED, summary)
