"""Column types and conventions that all tables share."""

import enum
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, ClassVar

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlalchemy.orm import DeclarativeBase, mapped_column

# How far this host's clock is behind the database server's. See app/services/clock.py.
_correction = timedelta(0)
# Set only by the demo, while it builds its past. No setting or request can reach it.
turned_back: ContextVar[timedelta] = ContextVar("turned_back", default=timedelta(0))


def now() -> datetime:
    return datetime.now(UTC) + _correction - turned_back.get()


def correct_clock(by: timedelta) -> None:
    global _correction
    _correction += by


class Words(sa.TypeDecorator[str]):
    """Text that both databases hold and order alike. PostgreSQL cannot hold a NUL."""

    impl = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}") if isinstance(value, str) else value


class Instant(sa.TypeDecorator[datetime]):
    """A moment in time, stored in UTC, since SQLite keeps no zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Money(sa.TypeDecorator[Decimal]):
    """An exact amount, stored in hundredths, since SQLite has no decimals."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else int(value * 100)

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-2)


class Document[T](sa.TypeDecorator[T]):
    """A pydantic value, stored as JSON text. Assign a new value to change it."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, shape: type[T]) -> None:
        super().__init__()
        self.shape = shape
        self._adapter = TypeAdapter(shape)

    def process_bind_param(self, value: T | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> T | None:
        return None if value is None else self._adapter.validate_json(value)


Id = Annotated[int, mapped_column(primary_key=True)]
Created = Annotated[datetime, mapped_column(default=now)]
UserId = Annotated[int, mapped_column(sa.ForeignKey("users.id"))]
ProposalId = Annotated[int, mapped_column(sa.ForeignKey("proposals.id"), index=True)]
CycleId = Annotated[int, mapped_column(sa.ForeignKey("cycles.id"), index=True)]
RevisionId = Annotated[int, mapped_column(sa.ForeignKey("revisions.id"))]


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Words,
        # SQLite's INTEGER has 64 bits too, and only a key of that type counts up by itself.
        int: sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
        datetime: Instant,
        Decimal: Money,
        dict[str, Any]: sa.JSON(none_as_null=True),
        list[str]: sa.JSON,
        enum.StrEnum: sa.Enum(
            enum.StrEnum,
            native_enum=False,
            create_constraint=True,
            length=32,
            values_callable=lambda members: [member.value for member in members],
        ),
    }
