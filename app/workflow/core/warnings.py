"""Warnings: what the rules allow, but only once the person has been told and goes ahead."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.errors import Refusal
from app.services.database import db, pending, transaction


class Unheeded(Refusal):
    """Refuses the commit of a caller that has not shown the warnings."""

    def __init__(self, warnings: list[str]) -> None:
        super().__init__(" ".join(["Nothing was done.", *warnings]))
        self.warnings = warnings


def warn(text: str) -> None:
    """For an operation. A page asks whether to go ahead, and any other caller is refused."""
    pending(db.session).setdefault("warnings", {})[text] = None


def has_warnings() -> bool:
    return "warnings" in pending(db.session)


def take_warnings() -> list[str]:
    """Whoever takes them must have the person's answer before the commit."""
    return list(pending(db.session).pop("warnings", ()))


@contextmanager
def despite_warnings() -> Iterator[None]:
    with transaction():
        yield
        take_warnings()


def listen() -> None:
    sa.event.listen(Session, "before_commit", _refuse_unheeded)


def _refuse_unheeded(session: Session) -> None:
    if warnings := pending(session).get("warnings"):
        raise Unheeded(list(warnings))
