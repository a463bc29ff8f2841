"""Deleting a draft that was never submitted. Nothing else is ever deleted."""

import sqlalchemy as sa

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import Base, now
from app.models.core import Job, JobState
from app.models.evidence import Computation
from app.models.proposals import Proposal, Upload
from app.models.search import SEARCH_TEXTS
from app.services.database import db, is_sqlite, operation
from app.services.printing.cache import discard_pdfs
from app.services.queue import enqueue_periodic
from app.workflow.core.access import Access, Right, authorize


def can_delete(access: Access) -> bool:
    return access.can(Right.LEAD) and access.proposal.submitted_at is None


def require_deletable(access: Access) -> None:
    access.require(Right.LEAD)
    if not can_delete(access):
        raise Refusal("What was once submitted stays on record, and cannot be deleted.")


@operation
def delete_draft(actor: User, number: int) -> set[str]:
    """Returns the digests of its files, to be removed after the commit unless they are shared."""
    require_deletable(authorize(actor, number, Right.LEAD))
    digests = set(db.session.scalars(sa.select(Upload.digest).filter_by(proposal_id=number)))
    for outputs in db.session.scalars(sa.select(Computation.outputs).filter_by(proposal_id=number)):
        digests.update(outputs.values())
    computations = sa.select(Computation.id).filter_by(proposal_id=number)
    db.session.execute(
        sa.update(Job)
        .where(Job.name == "computations", Job.subject_id.in_(computations))
        .values(state=JobState.DONE, error="", finished_at=now())
    )
    db.session.execute(sa.delete(SEARCH_TEXTS).where(SEARCH_TEXTS.c.rowid == number))
    proposals = Base.metadata.tables[Proposal.__tablename__]
    _delete_with_dependents(proposals, proposals.c.id == number)
    if is_sqlite():
        enqueue_periodic("periodic.erasing")
    discard_pdfs(number)
    return digests


def _delete_with_dependents(table: sa.Table, which: sa.ColumnElement[bool]) -> None:
    """By the foreign keys, so that a table added later is not forgotten."""
    for child in reversed(Base.metadata.sorted_tables):
        for key in child.foreign_keys:
            if key.references(table) and key.ondelete is None:
                refers = key.parent.in_(sa.select(key.column).where(which))
                if db.session.scalar(sa.select(sa.exists().where(refers))):
                    _delete_with_dependents(child, refers)
    db.session.execute(sa.delete(table).where(which))
