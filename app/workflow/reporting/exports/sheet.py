"""What every export is made of."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo


class Sheet(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def stamp(instant: datetime | None, time_zone: str) -> datetime | None:
    """On the round's clock, to the second."""
    return instant.replace(microsecond=0).astimezone(ZoneInfo(time_zone)) if instant else None
