"""Replaying chains, and comparing what they vouch for with what the database holds."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import sqlalchemy as sa

from app.models.core import Head, Link
from app.models.proposals import Proposal, reference_of
from app.services.database import db
from app.workflow.core.history.chain import REGISTER, Changes, Sealer, team_chain
from app.workflow.core.history.records import PROPOSALS, RECORDS

_NOUNS = {record.table.name: record.noun for record in RECORDS}


class _Replay:
    """What one proposal's chains, or the register, say of each row."""

    def __init__(self, sealer: Sealer) -> None:
        self._sealer = sealer
        self.faults: list[str] = []
        # The digest that each row should have now, by its label.
        self.expected: dict[str, str] = {}
        self.cited: dict[str, str] = {}

    def follow(
        self, chain: int, links: Iterable[tuple[int, str, str]], head: tuple[int, str]
    ) -> None:
        name = "its team's chain" if chain < REGISTER else "its chain"
        length, proof = 0, ""
        for position, changes, seal in links:
            if position != length + 1:
                self.faults.append(f"link {length + 1} of {name} was removed")
            elif seal != self._sealer.seal(chain, position, changes, proof):
                self.faults.append(f"link {position} of {name} does not fit the history key")
            length, proof = position, self._sealer.proof(str(seal))
            try:
                self._apply(json.loads(changes))
            except ValueError, TypeError, AttributeError:
                self.faults.append(f"link {position} of {name} cannot be read")
        if head != (length, proof):
            self.faults.append(f"{name} was cut short after link {length}")

    def _apply(self, changes: Changes) -> None:
        for label, (before, after) in changes.items():
            if after and after == before:
                self.cited[label] = after
                continue
            self.compare(label, before)
            if after:
                self.expected[label] = after

    def compare(self, label: str, found: str | None) -> None:
        expected = self.expected.pop(label, None)
        if found != expected:
            table, _, key = label.partition("/")
            fate = "removed" if found is None else "added" if expected is None else "changed"
            self.faults.append(f"{_NOUNS.get(table, 'a row')} was {fate} ({table}, row {key})")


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
    chained = set(db.session.scalars(sa.select(Link.chain).where(Link.chain > REGISTER).distinct()))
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


def _replay(numbers: Collection[int]) -> dict[int, _Replay]:
    chains = {*numbers, *map(team_chain, numbers)}
    stored = sa.select(Link.chain, Link.position, Link.changes, Link.seal)
    in_order = stored.where(Link.chain.in_(chains)).order_by(Link.chain, Link.position)
    links = defaultdict(list)
    for chain, position, changes, seal in db.session.execute(in_order):
        links[chain].append((position, changes, seal))
    ends = sa.select(Head.chain, Head.position, Head.proof).where(Head.chain.in_(chains))
    heads = {chain: (position, proof) for chain, position, proof in db.session.execute(ends)}
    sealer = Sealer()
    replays = {number: _Replay(sealer) for number in numbers}
    for number, replay in replays.items():
        # The team's comes second, since it carries on with rows that 0.1.0 sealed into the first.
        for chain in dict.fromkeys((number, team_chain(number))):
            replay.follow(chain, links[chain], heads.get(chain, (0, "")))
        replay.expected = replay.cited | replay.expected
    return replays
