"""Which rows of the board are shown, in what order, and what lies next to each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from app.models.folding import folded
from app.models.review.cycles import CycleState, RiskLevel
from app.workflow.core.access import Access
from app.workflow.review.board.rows import Row, numbers_of, rows_of
from app.workflow.staffing.waiting import Party


class Filter(NamedTuple):
    label: str
    keeps: Callable[[Row], bool]


def _waits_for(*parties: Party) -> Callable[[Row], bool]:
    return lambda row: row.party in parties


FILTERS = {
    "all": Filter("All", lambda row: True),
    "rulings": Filter("Ruling due", lambda row: row.awaits_ruling),
    "unstaffed": Filter("Short of readers", _waits_for(Party.READER_ASSIGNMENT)),
    "awaited": Filter("Reviews awaited", lambda row: bool(row.awaited)),
    "filed": Filter("Reviews in", _waits_for(Party.CHAIR)),
    "unanimous": Filter("Unanimous go", lambda row: row.is_unanimous_go),
    "split": Filter("Split", lambda row: row.is_split and row.state == CycleState.IN_REVIEW),
    "concerns": Filter("Open concerns", lambda row: row.concerns > 0),
    "high": Filter("High risk", lambda row: row.risk == RiskLevel.HIGH),
    "team": Filter("With the team", _waits_for(Party.TEAM)),
    "officers": Filter("With the officers", _waits_for(Party.DECISION, Party.RELEASE)),
}

_RISKS, _PARTIES = (None, *RiskLevel), tuple(Party)
ORDERS: dict[str, Callable[[Row], Any]] = {
    "reference": lambda row: row.number,
    "title": lambda row: folded(row.title),
    "risk": lambda row: _RISKS.index(row.risk),
    "readers": lambda row: (len(row.awaited), -row.filed),
    "verdicts": lambda row: (row.is_split, bool(row.verdicts), not row.is_unanimous_go),
    "concerns": lambda row: (row.required_concerns, row.concerns),
    "rulings": lambda row: row.awaits_ruling,
    "findings": lambda row: row.findings,
    "days": lambda row: row.days,
    "party": lambda row: _PARTIES.index(row.party),
}


@dataclass(frozen=True)
class View:
    # A key of `FILTERS`, and one of `ORDERS`.
    show: str = "all"
    order: str = "reference"
    descending: bool = False

    def of(self, rows: list[Row], *, keeping: int | None = None) -> list[Row]:
        """Ties stay in the order of their numbers. `keeping` passes whatever the filter."""
        keeps = FILTERS[self.show].keeps
        kept = (row for row in rows if keeps(row) or row.number == keeping)
        return sorted(kept, key=ORDERS[self.order], reverse=self.descending)


def counts_of(rows: list[Row]) -> dict[str, int]:
    return {key: sum(map(each.keeps, rows)) for key, each in FILTERS.items()}


class Neighbours(NamedTuple):
    previous: int | None
    next: int | None
    position: int
    total: int


def neighbours_of(access: Access, view: View) -> Neighbours | None:
    """None if it is not on the actor's board. One that has left the filter keeps its place."""
    actor, round_, number = access.actor, access.proposal.round, access.proposal.id
    if view == View():
        numbers = numbers_of(actor, round_)
    else:
        numbers = [row.number for row in view.of(rows_of(actor, round_), keeping=number)]
    if number not in numbers:
        return None
    position, padded = numbers.index(number) + 1, [None, *numbers, None]
    return Neighbours(padded[position - 1], padded[position + 1], position, len(numbers))
