"""The folded copies by which proposals are found and sorted. They follow every change."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import get_history, instance_state

from app.models.accounts import User
from app.models.content import Details
from app.models.folding import folded
from app.models.proposals import Proposal

_LONGEST_SORT_KEY = 40

# On SQLite this is a full-text index, which Alembic cannot describe, so it has no model.
# `rowid` is the proposal's number. Both texts start with a space, as each later word does.
SEARCH_TEXTS = sa.table(
    "search_texts",
    sa.column("rowid", sa.Integer),
    sa.column("heading", sa.Text),
    sa.column("abstract", sa.Text),
)

_SEARCHED = {
    name: each.search_column for name, each in Details.FIELDS.items() if each.search_column
}
_SOURCES = sa.select(
    Proposal.id, User.name, Proposal.external_id, *(getattr(Proposal, name) for name in _SEARCHED)
).join(User, User.id == Proposal.pi_id)
_BY_NUMBER = _SOURCES.where(Proposal.id.in_(sa.bindparam("ids")))
_BY_PI = _SOURCES.where(Proposal.pi_id.in_(sa.bindparam("ids")))
_FORGET = sa.delete(SEARCH_TEXTS).where(SEARCH_TEXTS.c.rowid == sa.bindparam("number"))
_SET_SORT_KEYS = sa.update(Proposal).where(Proposal.id == sa.bindparam("number"))


def search_entry(
    pi_name: str, external_id: str | None, fields: object
) -> tuple[dict[str, str], dict[str, str]]:
    """A proposal's texts for the index, and its sort keys. `fields` has those of `Details`."""
    texts, pi = {"heading": "", "abstract": ""}, folded(pi_name)
    words = {name: folded(getattr(fields, name)) for name in _SEARCHED}
    for name, column in _SEARCHED.items():
        texts[column] += f" {words[name]}"
    texts["heading"] += f" {pi} {folded(external_id or '')}"
    return texts, {"title_key": words["title"][:_LONGEST_SORT_KEY], "pi_key": pi}


def index_proposals(connection: sa.Connection) -> None:
    """Only code that writes proposals without their model needs to call this."""
    _index(connection, connection.execute(_SOURCES))


def _index(connection: sa.Connection, sources: Iterable[Any]) -> None:
    texts, keys = [], []
    for row in sources:
        text, key = search_entry(row.name, row.external_id, row)
        texts.append({"rowid": row.id, **text})
        keys.append({"number": row.id, **key})
    if texts:
        connection.execute(_FORGET, [{"number": each["number"]} for each in keys])
        connection.execute(sa.insert(SEARCH_TEXTS), texts)
        connection.execute(_SET_SORT_KEYS, keys)


def _has_changed(row: object, *names: str) -> bool:
    assigned = instance_state(row).committed_state
    return any(name in assigned and get_history(row, name).has_changes() for name in names)


def _follow_changes(session: Session, _context: object) -> None:
    numbers, user_ids = [], []
    for row in (*session.new, *session.dirty):
        if isinstance(row, Proposal) and _has_changed(row, *_SEARCHED, "pi_id"):
            numbers.append(row.id)
        elif isinstance(row, User) and _has_changed(row, "name"):
            user_ids.append(row.id)
    for query, ids in ((_BY_NUMBER, numbers), (_BY_PI, user_ids)):
        if ids:
            connection = session.connection()
            _index(connection, connection.execute(query, {"ids": ids}))


def _forget_proposal(_mapper: Any, connection: sa.Connection, proposal: Proposal) -> None:
    connection.execute(_FORGET, {"number": proposal.id})


def listen() -> None:
    sa.event.listen(Session, "after_flush", _follow_changes)
    sa.event.listen(Proposal, "after_delete", _forget_proposal)
