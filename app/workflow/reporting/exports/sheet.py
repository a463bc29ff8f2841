"""What every export is made of."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo


class Sheet(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def stamp(instant: datetime | None, time_zone: str) -> str | None:
    """On the round's clock, with the offset that makes it one instant."""
    return instant.astimezone(ZoneInfo(time_zone)).isoformat(" ", "seconds") if instant else None
