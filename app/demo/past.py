"""Running operations as if weeks ago, since a sealed history cannot be dated afterwards."""

import heapq
import math
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import count, islice

from app.models.base import now, turned_back

# Before each step, it yields how many working days ago that step is taken.
type Timeline = Iterator[float]

_OPENING, _WORKING_DAY = time(9), timedelta(hours=8)


def play(timelines: Iterable[Timeline]) -> None:
    """Take the steps of all, the earliest first, so that the history is in order."""
    present = now()
    waiting = [(-next(each), position, each) for position, each in enumerate(timelines)]
    heapq.heapify(waiting)
    with turned_back.set(timedelta.max):
        while waiting:
            day, position, timeline = heapq.heappop(waiting)
            # The clock never goes back again, even if a step took longer than the gap to the next.
            turned_back.set(min(turned_back.get(), present - _moment(-day, present)))
            if (days_ago := next(timeline, None)) is not None:
                heapq.heappush(waiting, (-days_ago, position, timeline))


def _moment(working_days_ago: float, present: datetime) -> datetime:
    """In office hours, and before today."""
    ago = max(working_days_ago, 0.1)
    days = (present.date() - timedelta(days=each) for each in count(1))
    weekdays = (day for day in days if day.weekday() < 5)
    day = next(islice(weekdays, math.ceil(ago) - 1, None))
    return datetime.combine(day, _OPENING, present.tzinfo) + -ago % 1 * _WORKING_DAY
