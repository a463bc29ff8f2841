"""Sealing every change to a submitted proposal's records into its chain.

No operation calls this. It watches the models, and adds one link to each chain that a transaction
touched, just before the commit. A link holds each row's digest from before as well as after, so an
honest change cannot cover up a dishonest one.

The team's own work has a second chain, so that the head which others see does not move with it.
"""

import hmac
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapper, Session
from sqlalchemy.orm.attributes import instance_state

from app.errors import InputError
from app.models.base import Base
from app.models.core import Head, Link
from app.models.proposals import Proposal
from app.services.among import among
from app.services.application import current_settings
from app.services.database import db, is_writing, lock_name, lock_proposals, pending
from app.services.inserting import Rows, insert_rows, insert_with_ids
from app.services.keys import read_key
from app.workflow.core.history.records import (
    PROPOSALS,
    RECORDS,
    UPLOADS,
    Key,
    Record,
    Stored,
    batches,
)

# The chain that lists all the others, so that a whole proposal cannot vanish unseen.
REGISTER = 0

# By the label of a row: its digest before and after. None is a row that is not on record.
# The same digest twice cites a row that the team's chain holds.
Changes = dict[str, tuple[str | None, str | None]]

_RECORD_OF = {record.model: record for record in RECORDS}
_HEADS = sa.select(Head.chain, Head.position, Head.proof).where(
    among(Head.chain, sa.bindparam("chains"))
)
_MOVE_HEAD = sa.update(Head).where(Head.chain == sa.bindparam("moved"))


class Sealer:
    """The keyed arithmetic of a chain."""

    def __init__(self) -> None:
        settings = current_settings()
        is_kept = (settings.data_dir / "keys" / "history").exists()
        if not is_kept and db.session.connection().scalar(sa.select(sa.exists(Link))):
            # A new key would be made on first use, and would then disown every earlier link.
            raise InputError(
                "The history key is missing. The admin must put keys/history back in the data "
                "folder, from a backup."
            )
        self._key = read_key(settings, "history").encode()

    def seal(self, chain: int, position: int, changes: str, earlier_proof: str) -> str:
        return self._sign(f"link\n{chain}\n{position}\n{earlier_proof}\n{changes}")

    def proof(self, seal: str) -> str:
        """Only the latest is stored, so whoever cuts a chain short cannot give it a new head."""
        return self._sign(f"head\n{seal}")

    def _sign(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256").hex()


def team_chain(number: int) -> int:
    return -number


def latest_link(number: int) -> Link | None:
    if is_writing():
        seal_changes(db.session)
    latest = sa.select(Link).filter_by(chain=number).order_by(Link.position.desc())
    return db.session.scalar(latest.limit(1))


def insert_records(model: type[Base], rows: Rows) -> Sequence[int]:
    """Add many rows at once, which the models do not report, and have them sealed.

    Returns the key of each.
    """
    table = _RECORD_OF[model].table
    (key,) = table.primary_key.columns.keys()
    if key == "id":
        keys = insert_with_ids(table, rows)
    else:
        insert_rows(table, rows)
        keys = [row[key] for row in rows]
    seal_as_new(model, ((each,) for each in keys))
    return keys


def seal_as_new(model: type[Base], keys: Iterable[Key]) -> None:
    _touched_in(db.session, _RECORD_OF[model]).update(dict.fromkeys(keys))


def seal_changes(session: Session) -> None:
    session.flush()
    if not (touched := pending(session).pop("touched", None)):
        return
    connection = session.connection()
    unchained = {key for key, before in touched.get(PROPOSALS, {}).items() if before is None}
    submitted = [row.number for row in PROPOSALS.with_keys(connection, unchained)]
    chains: dict[int, Changes] = defaultdict(dict)
    handed_in: set[Key] = set()
    for record in RECORDS:
        # A submission takes in what the draft has left.
        taken_in = record.of_proposals(connection, () if record.through else submitted)
        later = {row.key: row for row in taken_in}
        earlier = touched.get(record, {}) | dict.fromkeys(later)
        later |= {row.key: row for row in record.with_keys(connection, earlier.keys() - later)}
        for key, before in earlier.items():
            after = later.get(key)
            digests = (before.digest if before else None, after.digest if after else None)
            if (row := after or before) and digests[0] != digests[1]:
                chains[_chain_of(record, row)][record.label(key)] = digests
                if upload_id := record.hands_in(row):
                    handed_in.add((upload_id,))
    entries = {}
    for number in submitted:
        label = PROPOSALS.label((number,))
        entries[label] = chains[number][label]
        # Citing one row of the team's chain keeps that chain from vanishing unseen.
        for label, (_, digest) in islice(chains.get(team_chain(number), {}).items(), 1):
            chains[number][label] = (digest, digest)
    for row in UPLOADS.with_keys(connection, handed_in):
        chains[row.number][UPLOADS.label(row.key)] = (row.digest, row.digest)
    # Every first submission waits for the register, so it is locked last.
    for links in (chains, {REGISTER: entries} if entries else {}):
        if links:
            append_links(connection, links)


def _chain_of(record: Record, row: Stored) -> int:
    return team_chain(row.number) if record.is_private(row) else row.number


def append_links(connection: sa.Connection, chains: dict[int, Changes]) -> None:
    # Whatever lock the transaction began with, no chain may fork.
    lock_proposals({abs(chain) for chain in chains} - {REGISTER})
    if REGISTER in chains:
        lock_name("register")
    heads = {
        chain: (position, proof)
        for batch in batches(chains)
        for chain, position, proof in connection.execute(_HEADS, {"chains": batch})
    }
    sealer = Sealer()
    links, added, moved = [], [], []
    for chain, changes in chains.items():
        length, proof = heads.get(chain, (0, ""))
        text = json.dumps(changes, separators=(",", ":"))
        seal = sealer.seal(chain, length + 1, text, proof)
        links.append({"chain": chain, "position": length + 1, "changes": text, "seal": seal})
        head = {"position": length + 1, "proof": sealer.proof(seal)}
        if chain in heads:
            moved.append(head | {"moved": chain})
        else:
            added.append(head | {"chain": chain})
    insert_rows(Link.__table__, links)
    insert_rows(Head.__table__, added)
    if moved:
        connection.execute(_MOVE_HEAD, moved)


def _touched_in(session: Session, record: Record) -> dict[Key, Stored | None]:
    """The rows of one kind that the transaction has touched, each as it was before."""
    touched: dict[Record, dict[Key, Stored | None]] = pending(session).setdefault("touched", {})
    return touched.setdefault(record, {})


def _touched(mapper: Mapper[Any], row: object) -> tuple[dict[Key, Stored | None], Key]:
    session = instance_state(row).session
    assert session is not None
    return _touched_in(session, _RECORD_OF[mapper.class_]), tuple(
        mapper.primary_key_from_instance(row)
    )


def _note_insert(mapper: Mapper[Any], _connection: sa.Connection, row: object) -> None:
    touched, key = _touched(mapper, row)
    touched.setdefault(key, None)


def _has_changed(row: Base) -> bool:
    changed = instance_state(row).committed_state
    # A draft changes every few seconds, and is not yet on record.
    if isinstance(row, Proposal) and row.submitted_at is None and "submitted_at" not in changed:
        return False
    return any(column.name in changed for column in _RECORD_OF[type(row)].columns)


def _note_update(mapper: Mapper[Any], connection: sa.Connection, row: Base) -> None:
    if _has_changed(row):
        _note_as_stored(mapper, connection, row)


def _note_updates(session: Session, *_: object) -> None:
    """Read all that a flush is about to change at once, so that `_note_update` need not."""
    unread: dict[Record, set[Key]] = defaultdict(set)
    for row in session.dirty:
        if (record := _RECORD_OF.get(type(row))) and _has_changed(row):
            key = instance_state(row).identity
            if key and key not in _touched_in(session, record):
                unread[record].add(key)
    for record, keys in unread.items():
        stored = {row.key: row for row in record.with_keys(session.connection(), keys)}
        _touched_in(session, record).update({key: stored.get(key) for key in sorted(keys)})


def _note_as_stored(mapper: Mapper[Any], connection: sa.Connection, row: object) -> None:
    touched, key = _touched(mapper, row)
    if key not in touched:
        touched[key] = next(_RECORD_OF[mapper.class_].with_keys(connection, {key}), None)


def listen() -> None:
    for model in _RECORD_OF:
        sa.event.listen(model, "after_insert", _note_insert)
        sa.event.listen(model, "before_update", _note_update)
        sa.event.listen(model, "before_delete", _note_as_stored)
    sa.event.listen(Session, "before_flush", _note_updates)
    sa.event.listen(Session, "before_commit", _seal_before_commit)


def _seal_before_commit(session: Session) -> None:
    if not session.in_nested_transaction():
        seal_changes(session)
