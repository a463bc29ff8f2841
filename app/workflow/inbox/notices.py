"""A person's notices: delivering, listing and reading them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from app.errors import NotFound
from app.models.accounts import Office, User
from app.models.base import now
from app.models.inbox import Notice
from app.models.proposals import Proposal, reference_of
from app.models.rounds import Round
from app.services.database import db, operation
from app.services.inserting import insert_rows
from app.workflow.core.access import Clause, identity_of
from app.workflow.core.outbox import is_mail_on, post_notices
from app.workflow.inbox.recipients import is_shown

PAGE_SIZE = 50
# Counting stops one past this, so that it costs the same however many there are.
MOST_COUNTED = 99


@dataclass(frozen=True)
class Entry:
    notice: Notice
    # The proposal's title, or the round's name, as it is now.
    subject: str
    zone: ZoneInfo

    @property
    def reference(self) -> str:
        return reference_of(self.notice.proposal_id) if self.notice.proposal_id else ""


def deliver(notices: Sequence[Mapping[str, Any]]) -> None:
    if not notices:
        return
    news = {"is_for_mail": is_mail_on(), "created_at": now(), "read_at": None}
    task = news | {"read_at": news["created_at"]}
    rows = [{**each, **(task if each["is_task"] else news)} for each in notices]
    insert_rows(Notice.__table__, rows)
    if is_mail_on():
        post_notices({each["user_id"] for each in notices})


def mark_superseded(earlier: Sequence[tuple[int, int, str]]) -> None:
    """Each is a person's id, a proposal's number and words. They stay listed, as read."""
    for user_id, number, words in earlier:
        same = {"user_id": user_id, "proposal_id": number, "words": words, "read_at": None}
        # The sender changes notices under another lock, and to wait for it could deadlock.
        free = sa.select(Notice.id).filter_by(**same).with_for_update(skip_locked=True)
        db.session.execute(sa.update(Notice).where(Notice.id.in_(free)).values(read_at=now()))


def unread_count(actor: User) -> int:
    counted = _unread_count(identity_of(actor).offices)
    return db.session.connection().execute(counted, {"person": actor.id}).scalar_one()


@lru_cache
def _unread_count(offices: frozenset[Office]) -> sa.Select[int]:
    unread = sa.select(Notice.id).where(Notice.read_at.is_(None), is_shown(offices))
    return sa.select(sa.func.count()).select_from(unread.limit(MOST_COUNTED + 1).subquery())


def inbox_of(actor: User, page: int) -> tuple[list[Entry], bool]:
    """A page of news, newest first, and whether there is more."""
    entries = entries_of(actor, ~Notice.is_task, skip=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE + 1)
    return entries[:PAGE_SIZE], len(entries) > PAGE_SIZE


def entries_of(
    actor: User, *conditions: Clause, skip: int = 0, limit: int | None = None
) -> list[Entry]:
    query = _entries(identity_of(actor).offices).where(*conditions).offset(skip).limit(limit)
    rows = db.session.execute(query, {"person": actor.id})
    return [Entry(notice, subject or "", ZoneInfo(zone or "UTC")) for notice, subject, zone in rows]


@lru_cache
def _entries(offices: frozenset[Office]) -> sa.Select[Notice, str, str]:
    proposal = aliased(Proposal)
    return (
        sa.select(Notice, sa.func.coalesce(proposal.title, Round.name), Round.time_zone)
        .outerjoin_from(Notice, proposal, proposal.id == Notice.proposal_id)
        .outerjoin(Round, Round.id == sa.func.coalesce(proposal.round_id, Notice.round_id))
        .where(is_shown(offices))
        .order_by(Notice.id.desc())
    )


@operation
def open_notice(actor: User, key: str) -> Notice:
    notice = _own(actor, key)
    notice.read_at = notice.read_at or now()
    return notice


@operation
def mark_read(actor: User, newest_key: str) -> None:
    """Up to the newest that the person was shown, so that none which came since is missed."""
    shown = (Notice.user_id == actor.id, Notice.id <= _own(actor, newest_key).id)
    db.session.execute(
        sa.update(Notice).where(*shown, Notice.read_at.is_(None)).values(read_at=now())
    )


def _own(actor: User, key: str) -> Notice:
    if not key.isalnum() or not (found := entries_of(actor, Notice.key == key)):
        raise NotFound
    return found[0].notice
