"""What an import would do with each row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import select

from app.errors import InputError
from app.models.accounts import User
from app.models.rounds import Round
from app.services.database import db
from app.workflow.accounts.people import normal_email
from app.workflow.admin.imports.reading import Column, Record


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
    carry_out: Callable[[], object] | None = None
    # How much more of the round's budget it would commit.
    cost: Decimal = Decimal(0)


@dataclass(frozen=True)
class Plan:
    lines: list[Line]
    notes: list[str]
    budget_warning: str | None

    @property
    def counts(self) -> Counter[Effect]:
        return Counter(line.effect for line in self.lines)

    @property
    def faulty(self) -> list[Line]:
        return [line for line in self.lines if line.effect == Effect.NEEDS_MENDING]

    @property
    def changes(self) -> int:
        return sum(line.carry_out is not None for line in self.lines)

    def by_effect(self) -> list[Line]:
        return sorted(self.lines, key=lambda line: list(Effect).index(line.effect))


@dataclass(frozen=True)
class Importer:
    columns: Sequence[Column]
    plan: Callable[[User, Round, list[Record]], Iterable[Line]]


def lines_for(
    records: list[Record], named_by: str, plan_one: Callable[[Record], Line]
) -> Iterator[Line]:
    """A fault is a line like any other, so that the officer learns of them all at once."""
    for record in records:
        try:
            if record.fault:
                raise InputError(record.fault)
            yield plan_one(record)
        except InputError as error:
            yield Line(record.row, record.cells[named_by], Effect.NEEDS_MENDING, str(error))


def accounts_named(records: list[Record], column: str) -> dict[str, User]:
    """The accounts that exist for the addresses in a column."""
    addresses = set()
    for record in records:
        with suppress(InputError):
            addresses.add(address_in(record.cells[column]))
    found = db.session.scalars(select(User).where(User.email.in_(addresses)))
    return {user.email: user for user in found}


def address_in(cell: str) -> str:
    """Mail programs copy an address as `Name <address>`."""
    return normal_email(cell.rpartition("<")[2].removesuffix(">").removeprefix("mailto:"))


def require_open_account(user: User | None, name: str) -> None:
    if user is None and not name:
        raise InputError("This address has no account yet, so a name is needed.")
    if user and not user.active:
        raise InputError(f"The account of {user.email} is closed.")


def is_only_invited(user: User) -> bool:
    """Until a person has signed in, what an import said of them is an import's to correct."""
    return not user.password and not user.offices
