"""Bounding how many threads do one kind of work, so that they cannot hold up every other kind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Semaphore


class Busy(Exception):
    """Too many were waiting, or the wait was too long. Nothing was done."""


class Limiter:
    def __init__(self, *, at_once: int, waiting: int, seconds: float = 30) -> None:
        self._places, self._turns = Semaphore(at_once + waiting), Semaphore(at_once)
        self._seconds = seconds

    @contextmanager
    def turn(self, before_waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise Busy
        try:
            if not self._turns.acquire(blocking=False):
                before_waiting()
                if not self._turns.acquire(timeout=self._seconds):
                    raise Busy
            try:
                yield
            finally:
                self._turns.release()
        finally:
            self._places.release()
