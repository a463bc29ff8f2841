"""Mending what an earlier release stored, where that takes sealing or the app's own rules."""

import sqlalchemy as sa

from app.models.core import Event, Link
from app.models.evidence import Artifact, Computation, ComputationState
from app.models.proposals import Proposal
from app.models.staffing import Conflict
from app.services.database import db, operation
from app.workflow.core.access import Access
from app.workflow.core.history import record_event
from app.workflow.core.history.chain import seal_as_new
from app.workflow.core.tags import Tag
from app.workflow.evidence.artifacts import restate_result
from app.workflow.proposals.drafts import reset_draft
from app.workflow.proposals.revisions import awarded_revision, restate_proposal
from app.workflow.staffing.teams import LEFT_THE_TEAM

_UNJUDGED = (
    sa.select(Artifact)
    .join(Computation, Artifact.computation_id == Computation.id)
    .where(Computation.state == ComputationState.SUCCEEDED, Artifact.measured_id.is_(None))
)


def mend_stored() -> None:
    if _unsealed_conflicts():
        _seal_conflicts()
    _restate_awards()
    if db.session.scalar(_UNJUDGED.limit(1)):
        _judge_results()


def _unsealed_conflicts() -> list[tuple[int, Proposal]]:
    """Release 0.1.0 never sealed the conflict of someone who was taken off a draft's team.

    The event of the removal was sealed, and is required so that no forged row is taken in.
    """
    label = '"conflicts/' + sa.cast(Conflict.id, sa.Text) + '"'
    is_sealed = sa.exists().where(Link.chain == Proposal.id, Link.changes.contains(label))
    was_removed = sa.exists().where(
        Event.proposal_id == Proposal.id,
        Event.tag == Tag.TEAM_REMOVED,
        Event.created_at < Proposal.submitted_at,
    )
    query = sa.select(Conflict.id, Proposal).join_from(Conflict, Proposal)
    query = query.where(Conflict.reason == LEFT_THE_TEAM, was_removed, ~is_sealed)
    rows = db.session.execute(query.where(Conflict.created_at < Proposal.submitted_at))
    return [(conflict_id, proposal) for conflict_id, proposal in rows]


@operation
def _seal_conflicts() -> None:
    for conflict_id, proposal in _unsealed_conflicts():
        seal_as_new(Conflict, [(conflict_id,)])
        summary = "Sealed the conflict of someone who left the team before it was submitted"
        record_event(None, proposal, Tag.PROPOSAL_RESEALED, summary)


@operation
def _judge_results() -> None:
    """Release 0.1.0 counted any result as supplied, even after its set-up had changed."""
    for artifact in db.session.scalars(_UNJUDGED).all():
        artifact.measured = artifact.computation
        restate_result(artifact)


def _restate_awards() -> None:
    """Release 0.1.0 gave an award the title and amount of any amendment that was sent."""
    for proposal in db.session.scalars(sa.select(Proposal).where(Proposal.cycle_number > 1)).all():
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
