"""Purging annotator-level data once a proposal has ended. Digests and results stay."""

import glob
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import undefer

from app.evidence.registry import KINDS
from app.models.base import now
from app.models.core import Audience, Event
from app.models.evidence import Computation
from app.models.proposals import Proposal, ProposalState, Purpose, Upload
from app.services import files
from app.services.application import current_settings
from app.services.database import db, is_sqlite, locking, operation, transaction
from app.services.locks import on_proposal
from app.services.schema import sqlite_file
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.awards.later_cycles import appeal_deadline
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.core.validation import today_in
from app.workflow.evidence.purged import purge

_TAG = Tag.FILE_PURGED
_ENDED = (
    ProposalState.DECLINED,
    ProposalState.REFUSED,
    ProposalState.WITHDRAWN,
    ProposalState.LAPSED,
    ProposalState.CLOSED,
)


def purge_tables() -> None:
    cutoff = now() - timedelta(days=current_settings().purge_tables_after_days)
    with_tables = sa.select(Upload.proposal_id).where(*_is_old_table(cutoff))
    may_have_ended = Proposal.state.in_(_ENDED) | Proposal.submitted_at.is_(None)
    numbers = sa.select(Proposal.id).where(Proposal.id.in_(with_tables), may_have_ended)
    for number in db.session.scalars(numbers).all():
        with locking(on_proposal(number)):
            _purge_if_due(number, cutoff)
    _purge_texts()
    # All that were ever purged, in case an earlier run was cut off or found the files in use.
    purges = db.session.scalars(sa.select(Event.facts).filter_by(tag=_TAG))
    digests = {digest for facts in purges for digest in facts["digests"]}
    remove_unless_needed([digest for digest in digests if files.path_of(digest).exists()])
    # A team that removes a wrong upload must not cost the admin their way back from an upgrade.
    by_schedule = sa.select(sa.func.max(Event.created_at)).filter_by(tag=_TAG, actor_id=None)
    last_purge = db.session.scalar(by_schedule)
    _remove_database_copies(made_before=max(cutoff, last_purge or cutoff))


def _purge_texts() -> None:
    """Take the items' texts out of every purged result, also of those that 0.1.0 purged."""
    quoting = [key for key, kind in KINDS.items() if kind.hide_texts]
    purged = sa.select(Computation).where(
        Computation.kind.in_(quoting), Computation.purged_at.is_not(None)
    )
    for computation in db.session.scalars(purged.options(undefer(Computation.result))).all():
        kind = KINDS[computation.kind]
        # This runs each hour, so only a result that needs it takes the write lock.
        if kind.without_texts(computation.result) != computation.result:
            with transaction():
                computation.result = kind.without_texts(computation.result)


def _remove_database_copies(made_before: datetime) -> None:
    """A copy from before a migration or a move may hold whatever has been purged since."""
    database = sqlite_file() if is_sqlite() else current_settings().data_dir / "esr.sqlite3"
    for pattern in ("schema-*", "moved"):
        for copy in database.parent.glob(f"{glob.escape(database.stem)}.{pattern}.sqlite3"):
            if copy.stat().st_size and copy.stat().st_mtime <= made_before.timestamp():
                copy.unlink()
                if pattern == "moved":
                    # Its name alone stops a start on SQLite by mistake.
                    copy.touch()


def _is_old_table(cutoff: datetime) -> tuple[sa.ColumnElement[bool], ...]:
    """One that was uploaded after the end has its full time too."""
    return Upload.purpose == Purpose.TABLE, Upload.purged_at.is_(None), Upload.created_at <= cutoff


@operation
def _purge_if_due(number: int, cutoff: datetime) -> None:
    proposal = db.session.get(Proposal, number)
    if proposal is None or (ended := _ended_at(proposal)) is None or ended > cutoff:
        return
    computations = db.session.scalars(
        sa.select(Computation).filter_by(proposal_id=number, purged_at=None)
    ).all()
    tables = db.session.scalars(
        sa.select(Upload).filter_by(proposal_id=number).where(*_is_old_table(cutoff))
    ).all()
    if not tables or any(each.is_underway for each in computations):
        return
    digests = purge(tables, computations)
    summary = "Purged the uploaded tables. Their digests and results remain"
    # Until the panel's cycle opens, nobody else need know that the team had any.
    audience = Audience.EVERYONE if proposal.cycle else Audience.TEAM
    record_event(None, proposal, _TAG, summary, audience, digests=sorted(digests))


def _ended_at(proposal: Proposal) -> datetime | None:
    if proposal.submitted_at is None:
        return proposal.due_at
    if proposal.state not in _ENDED or (proposal.cycle and proposal.cycle.is_open):
        return None
    if (last_day := appeal_deadline(proposal)) and today_in(proposal.round) <= last_day:
        return None
    # The last released fact is the end itself, or something after it, such as a withdrawn appeal.
    return db.session.scalar(
        sa.select(sa.func.max(Event.created_at)).where(
            Event.proposal_id == proposal.id, Event.audience == Audience.EVERYONE, Event.tag != _TAG
        )
    )
