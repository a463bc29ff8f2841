"""Replaying chains, and comparing what they vouch for with what the database holds."""

import json
from collections.abc import Collection, Iterator

import sqlalchemy as sa

from app.models.core import Head, Link
from app.models.proposals import Proposal, reference_of
from app.services.database import db
from app.workflow.core.history.chain import REGISTER, Changes, Sealer
from app.workflow.core.history.records import PROPOSALS, RECORDS

_NOUNS = {record.table.name: record.noun for record in RECORDS}


class _Replay:
    """One chain, followed from its first link."""

    def __init__(self, chain: int, sealer: Sealer) -> None:
        self.chain, self._sealer = chain, sealer
        self.faults: list[str] = []
        # The digest that each row should have now, by its label.
        self.expected: dict[str, str] = {}
        self._length, self._proof = 0, ""

    def follow(self, position: int, changes: str, seal: str) -> None:
        if position != self._length + 1:
            self.faults.append(f"link {self._length + 1} of its chain was removed")
        elif seal != self._sealer.seal(self.chain, position, changes, self._proof):
            self.faults.append(f"link {position} of its chain does not fit the history key")
        self._length, self._proof = position, self._sealer.proof(str(seal))
        try:
            self._apply(json.loads(changes))
        except (ValueError, TypeError, AttributeError):
            self.faults.append(f"link {position} of its chain cannot be read")

    def _apply(self, changes: Changes) -> None:
        for label, (before, after) in changes.items():
            self.compare(label, before)
            if after:
                self.expected[label] = after

    def compare(self, label: str, found: str | None) -> None:
        expected = self.expected.pop(label, None)
        if found != expected:
            table, _, key = label.partition("/")
            fate = "removed" if found is None else "added" if expected is None else "changed"
            self.faults.append(f"{_NOUNS.get(table, 'a row')} was {fate} ({table}, row {key})")

    def end_at(self, head: tuple[int, str] | None) -> None:
        if (head or (0, "")) != (self._length, self._proof):
            self.faults.append(f"its chain was cut short after link {self._length}")


def chain_faults(numbers: Collection[int]) -> Iterator[str]:
    """What was done to these proposals' records by anything but ESR Desk."""
    replays = _replay(numbers)
    for record in RECORDS:
        for row in record.of_proposals(db.session.connection(), numbers):
            replays[row.number].compare(record.label(row.key), row.digest)
    for number, replay in replays.items():
        for label in list(replay.expected):
            replay.compare(label, None)
        yield from (f"{reference_of(number)}: {fault}." for fault in replay.faults)


def read_register() -> tuple[list[int], list[str]]:
    """Every proposal that has or should have a chain, and the faults of the register itself."""
    register = _replay([REGISTER])[REGISTER]
    faults = [f"The register of proposals: {fault}." for fault in register.faults]
    submitted = sa.select(Proposal.id).where(Proposal.submitted_at.is_not(None))
    chained = set(db.session.scalars(sa.select(Link.chain).distinct())) - {REGISTER}
    present = chained | set(db.session.scalars(submitted))
    registered = set(register.expected)
    for number in sorted(present):
        if (label := PROPOSALS.label((number,))) not in registered:
            faults.append(f"{reference_of(number)}: it is not in the register of proposals.")
        registered.discard(label)
    gone = (label.partition("/")[2] for label in sorted(registered))
    faults += [
        f"{reference_of(int(number))}: the proposal was removed, with its history."
        for number in gone
        if number.isdecimal()
    ]
    return sorted(present), faults


def _replay(chains: Collection[int]) -> dict[int, _Replay]:
    sealer = Sealer()
    replays = {chain: _Replay(chain, sealer) for chain in chains}
    links = sa.select(Link.chain, Link.position, Link.changes, Link.seal)
    in_order = links.where(Link.chain.in_(chains)).order_by(Link.chain, Link.position)
    for chain, position, changes, seal in db.session.execute(in_order):
        replays[chain].follow(position, changes, seal)
    ends = sa.select(Head.chain, Head.position, Head.proof).where(Head.chain.in_(chains))
    heads = {chain: (position, proof) for chain, position, proof in db.session.execute(ends)}
    for chain, replay in replays.items():
        replay.end_at(heads.get(chain))
    return replays
