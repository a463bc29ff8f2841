"""When the present request arrived. A deadline is judged by this, however long the wait since."""

from contextvars import ContextVar
from datetime import datetime

from app.models.base import now

arrival: ContextVar[datetime | None] = ContextVar("arrival", default=None)


def arrived_at() -> datetime:
    return arrival.get() or now()
