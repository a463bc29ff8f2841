"""Correcting imported proposals from a later version of the funder's table."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy.orm import joinedload, selectinload

from app.models.accounts import User
from app.models.proposals import DraftState, Proposal
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.services.among import among
from app.services.database import db
from app.services.inserting import insert_rows
from app.workflow.admin.imports.selections import Prepared
from app.workflow.core.access import Access, Right, authorize_all
from app.workflow.core.history import record, writing_together
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import void_pending_decision
from app.workflow.decisions.budget import check_budget
from app.workflow.proposals.revisions import add_revision
from app.workflow.staffing.teams import replace_pi

# Once the team has sent a revision of its own, the funder's table no longer speaks for it.
CAN_CORRECT = (
    (Cycle.kind == CycleKind.FIRST) & (Cycle.state == CycleState.PREPARING) & ~Cycle.halted
)
# Each replacement rechecks its proposal's conflicts, while other writers wait.
MOST_NEW_PIS = 50

_LOAD = (
    *map(joinedload, (Proposal.pi, Proposal.draft, Proposal.revision)),
    selectinload(Proposal.decisions),
)


def correct_selected(actor: User, corrections: Sequence[Prepared]) -> None:
    """Add a revision to each. Its draft follows, except where the team has changed it."""
    by_number = {each.selection.number: each for each in corrections}
    found = authorize_all(actor, Right.DECIDE, among(Proposal.id, by_number), load=_LOAD)
    for proposal in (access.proposal for access in found):
        correction = by_number[proposal.id]
        if proposal.pi.email != (email := correction.selection.pi_email):
            reason = "The funder's table was corrected."
            replace_pi(actor, proposal.id, email=email, name="", reason=reason, keep_former=False)
    with writing_together():
        states = [_correct(access, by_number[access.proposal.id]) for access in found]
        db.session.flush()
        for access in found:
            revision = access.proposal.revision
            assert revision is not None
            summary = f"Corrected it from the funder's table, as revision {revision.number}"
            record(access, Tag.PROPOSAL_IMPORT_CORRECTED, summary, revision_id=revision.id)
    insert_rows(DraftState.__table__, [each for each in states if each])


def _correct(access: Access, correction: Prepared) -> dict[str, Any] | None:
    """Returns the state of the draft that it wrote over, for the team to go back to."""
    proposal, draft, details = access.proposal, access.proposal.draft, correction.content.details
    assert proposal.revision is not None
    before, drafted = proposal.revision.content.details, draft.writing.details
    if correction.selection.renames_pi:
        proposal.pi.name = correction.selection.pi_name
    void_pending_decision(proposal, "the funder's table was corrected")
    add_revision(access.actor, proposal, correction.content, as_selected=True)
    if correction.selection.amount > (before.amount or 0):
        check_budget(access)
    untouched = {
        part: new for part, new in details if getattr(drafted, part) == getattr(before, part)
    }
    if (redrafted := drafted.model_copy(update=untouched)) == drafted:
        return None
    draft.writing = draft.writing.model_copy(update={"details": redrafted})
    state = {"part": "details", "text": drafted.model_dump_json()}
    return state | {"proposal_id": proposal.id, "replaced_by_id": access.actor.id}
