"""The child processes that make PDFs. Long PDFs have their own, and so hold up no short one."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Condition, Thread

from app.services import processes
from app.services.application import current_settings
from app.services.outages import outage_behind
from app.services.pdf import MOST_CHARACTERS, Document, NotMade
from app.services.printing.cache import Claim, Entry
from app.services.processes import AWAITED, KeptChild, Limits, Stopped
from app.tables.spelling import counted

logger = logging.getLogger(__name__)

# It makes short PDFs in the web process, and letters in the worker.
kept_child = KeptChild(AWAITED)

TYPESET = "app.services.pdf:typeset"
SHORT_CHARACTERS, SHORT_SECONDS = 200_000, 15
MOST_EACH = 5
# Those that wait are held in memory, so each counts by its length, and as at least a short one.
_ROOM = 2 * MOST_CHARACTERS


@dataclass(frozen=True, eq=False)
class _Order:
    claim: Claim
    document: Document
    limits: Limits

    def run_in(self, run: Callable[..., bytes], limits: Limits) -> bytes:
        if not self.claim.report("Its pages are being laid out."):
            raise Stopped("Cancelled.")
        return run(TYPESET, self.document, limits=limits, on_progress=self._report)

    def _report(self, _share: float, activity: str) -> bool:
        return self.claim.report(activity)


class _Lane:
    """One at a time, in order of arrival."""

    def __init__(self) -> None:
        self.orders: list[_Order] = []
        self._moved = Condition()

    @contextmanager
    def turn(self, order: _Order) -> Iterator[None]:
        try:
            with self._moved:
                self.orders.append(order)
                while ahead := self.orders.index(order):
                    order.claim.report(f"It is waiting behind {counted(ahead, 'other PDF')}.")
                    self._moved.wait()
            yield
        finally:
            with self._moved:
                self.orders.remove(order)
                self._moved.notify_all()


_short, _long = _Lane(), _Lane()


def pdf_limits() -> Limits:
    settings = current_settings()
    return Limits(settings.pdf_seconds, settings.pdf_megabytes, "The admin can raise that limit.")


def start(entry: Entry, document: Document, key: str) -> None:
    """Have it made in the background, unless another thread or host has just begun to."""
    orders = [*_short.orders, *_long.orders]
    if sum(each.claim.entry.user_id == entry.user_id for each in orders) >= MOST_EACH:
        raise NotMade(f"You have {MOST_EACH} PDFs being made. Ask again when one of them is done.")
    is_short = len(document.html) <= SHORT_CHARACTERS
    waiting = [*(each.document for each in (_short if is_short else _long).orders), document]
    if sum(max(len(each.html), SHORT_CHARACTERS) for each in waiting) > _ROOM:
        raise NotMade("Too many PDFs are waiting to be made. Try again in a few minutes.")
    if claim := entry.claim(key):
        order = _Order(claim, document, pdf_limits())
        Thread(target=_make, args=(order, is_short), daemon=True).start()


def _make(order: _Order, is_short: bool) -> None:
    with order.claim.lock:
        try:
            order.claim.keep(_typeset(order, is_short))
        except Stopped as error:
            order.claim.fail(str(error))
        except Exception as error:
            logger.exception("A PDF could not be made or kept.")
            outage = outage_behind(error)
            reason = outage.message if outage else "The fault is ours."
            order.claim.fail(f"{reason} Tell the admin.")


def _typeset(order: _Order, is_short: bool) -> bytes:
    if is_short:
        # Length only hints at the time it takes. What proves slow goes to the other lane.
        limits = replace(order.limits, seconds=min(order.limits.seconds, SHORT_SECONDS))
        with _short.turn(order), suppress(Stopped):
            return order.run_in(kept_child.run, limits)
    # A new process each time, which gives its memory back.
    with _long.turn(order):
        return order.run_in(processes.run, order.limits)
