"""What an import would do with each row."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import and_, select

from app.errors import InputError
from app.models.accounts import Office, User
from app.models.folding import folded
from app.models.rounds import Round
from app.services.among import among
from app.services.database import db
from app.workflow.admin.imports.reading import Column, Record, Rows

_TOTAL = re.compile(r"(grand |overall |sub ?)?(totals?|sum)\b")
# Until a person has signed in, what an import said of them is an import's to correct.
_IS_ONLY_INVITED = and_(
    User.password.is_(None), *(~getattr(User, f"is_{office}") for office in Office)
)


class Effect(StrEnum):
    """In the order in which a preview shows them."""

    NEEDS_MENDING = auto()
    LEFT_ALONE = auto()
    CHANGED = auto()
    NEW = auto()
    UNCHANGED = auto()


@dataclass(frozen=True)
class Line:
    row: int
    subject: str
    effect: Effect
    detail: str = ""
    # What its importer is to carry out, as plain values.
    change: Any = None
    # The proposal that it would change.
    number: int | None = None
    # How much more of the round's budget it would commit.
    cost: Decimal = Decimal(0)


@dataclass(frozen=True)
class Plan:
    round_id: int
    subject: str
    rows: Rows
    lines: list[Line]
    budget_warning: str | None

    @property
    def counts(self) -> Counter[Effect]:
        return Counter(line.effect for line in self.lines)

    @property
    def faulty(self) -> list[Line]:
        return [line for line in self.lines if line.effect == Effect.NEEDS_MENDING]

    @property
    def changes(self) -> int:
        return sum(line.change is not None for line in self.lines)

    def by_effect(self) -> list[Line]:
        return sorted(self.lines, key=lambda line: list(Effect).index(line.effect))


@dataclass(frozen=True)
class Importer:
    columns: Sequence[Column]
    plan: Callable[[User, Round, list[Record]], Iterable[Line]]
    carry_out: Callable[[User, Round, list[Any]], None]
    # Does the part of a change's work that needs no lock.
    prepare: Callable[[Any], object] = lambda change: change


class Account(NamedTuple):
    id: int
    email: str
    name: str
    department: str
    expertise: str
    active: bool
    is_only_invited: bool


ACCOUNT_COLUMNS = (
    *(getattr(User, name) for name in Account._fields[:-1]),
    _IS_ONLY_INVITED.label("is_only_invited"),
)


def lines_for(
    records: list[Record], named_by: str, plan_one: Callable[[Record], Line]
) -> Iterator[Line]:
    """A fault is a line like any other, so that the officer learns of them all at once."""
    for record in records:
        line = partial(Line, record.row, record.cells[named_by])
        if not record.fault:
            try:
                yield plan_one(record)
            except InputError as error:
                yield line(Effect.NEEDS_MENDING, str(error))
        elif label := _label_of_total(record, named_by):
            yield Line(record.row, label, Effect.LEFT_ALONE, "It is a total, so it is left out.")
        else:
            yield line(Effect.NEEDS_MENDING, record.fault)


def _label_of_total(record: Record, named_by: str) -> str | None:
    """A spreadsheet's total has no id, and only a label and figures, or only an amount."""
    filled = {name: text for name, text in record.cells.items() if text and name != "Currency"}
    if filled.keys() == {"Amount"}:
        return filled["Amount"]
    labels = {name: text for name, text in filled.items() if _TOTAL.match(folded(text))}
    rest = {name: text for name, text in filled.items() if name not in (*labels, "Amount")}
    if named_by in rest or not all(text[0].isdigit() for text in rest.values()):
        return None
    return next(iter(labels.values()), None)


def accounts_named(records: list[Record], column: str) -> dict[str, Account]:
    """The accounts that exist for the addresses in a column."""
    named = among(User.email, {record.cells[column] for record in records})
    rows = db.session.execute(select(*ACCOUNT_COLUMNS).where(named))
    return {row.email: Account(*row) for row in rows}


def require_open_account(account: Account | None, name: str) -> None:
    if account is None and not name:
        raise InputError("This address has no account yet, so a name is needed.")
    if account and not account.active:
        raise InputError(f"The account of {account.email} is closed.")


class Names:
    """The name that a table gives each address. It may give only one."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[int, str]] = {}

    def agree(self, row: int, email: str, name: str) -> str:
        """The name as it was first spelt, which a later row need not repeat."""
        if name:
            self._first.setdefault(email, (row, name))
        first_row, first = self._first.get(email, (row, ""))
        if name not in ("", first) and folded(name) != folded(first):
            raise InputError(
                f"{email} is {first} in row {first_row}, and {name} in row {row}. "
                "Give it one name, or give each person their own address."
            )
        return first
