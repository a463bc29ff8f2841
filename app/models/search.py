"""The folded copies by which proposals are found and sorted. They follow every change."""

from typing import Any

import sqlalchemy as sa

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
_FORGET = sa.delete(SEARCH_TEXTS).where(SEARCH_TEXTS.c.rowid == sa.bindparam("number"))
_SET_SORT_KEYS = sa.update(Proposal).where(Proposal.id == sa.bindparam("number"))


def index_proposals(connection: sa.Connection, *which: sa.ColumnElement[bool]) -> None:
    """Only code that writes proposals without their model needs to call this."""
    texts, keys = [], []
    for row in connection.execute(_SOURCES.where(*which)):
        text, pi = {"heading": "", "abstract": ""}, folded(row.name)
        for name, column in _SEARCHED.items():
            text[column] += f" {folded(getattr(row, name))}"
        text["heading"] += f" {pi} {folded(row.external_id or '')}"
        texts.append({"rowid": row.id, **text})
        title_key = folded(row.title)[:_LONGEST_SORT_KEY]
        keys.append({"number": row.id, "title_key": title_key, "pi_key": pi})
    if texts:
        connection.execute(_FORGET, [{"number": each["number"]} for each in keys])
        connection.execute(sa.insert(SEARCH_TEXTS), texts)
        connection.execute(_SET_SORT_KEYS, keys)


def _has_changed(row: object, *names: str) -> bool:
    attributes = sa.orm.attributes.instance_state(row).attrs
    return any(attributes[name].history.has_changes() for name in names)


def _follow_proposal(_mapper: Any, connection: sa.Connection, proposal: Proposal) -> None:
    if _has_changed(proposal, *_SEARCHED, "pi_id"):
        index_proposals(connection, Proposal.id == proposal.id)


def _forget_proposal(_mapper: Any, connection: sa.Connection, proposal: Proposal) -> None:
    connection.execute(_FORGET, {"number": proposal.id})


def _follow_name(_mapper: Any, connection: sa.Connection, user: User) -> None:
    if _has_changed(user, "name"):
        index_proposals(connection, Proposal.pi_id == user.id)


def listen() -> None:
    sa.event.listen(Proposal, "after_insert", _follow_proposal)
    sa.event.listen(Proposal, "after_update", _follow_proposal)
    sa.event.listen(Proposal, "after_delete", _forget_proposal)
    sa.event.listen(User, "after_update", _follow_name)
