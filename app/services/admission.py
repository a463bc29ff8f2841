"""Letting a few requests run at a time.

Threads share one interpreter, so a crowd of them slows each, the holder of the write lock too.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Semaphore

# Should slow requests hold every turn, the rest go ahead without one.
_PATIENCE_SECONDS = 1.0

_turns = Semaphore(3)
_has_turn = ContextVar("has_turn", default=False)


@contextmanager
def admitted() -> Iterator[None]:
    _has_turn.set(_turns.acquire(timeout=_PATIENCE_SECONDS))
    try:
        yield
    finally:
        make_way()


def make_way() -> None:
    """Give up the turn, before waiting for something other than the processor."""
    if _has_turn.get():
        _has_turn.set(False)
        _turns.release()
