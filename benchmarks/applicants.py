"""PIs who write one proposal after another, and a load balancer that watches the server.

They have a process of their own, or their waits would include the benchmark's other work.
"""

import multiprocessing
import random
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from threading import Event

import psutil

from benchmarks.measuring import Figure
from benchmarks.visiting import Receipt, Visitor, apply
from tests.support.desk import PASSWORD

PAUSE_SECONDS = (1, 3)

# When each request began, and how long it took.
Requests = list[tuple[float, float]]


@dataclass
class Record:
    posts: Requests = field(default_factory=list)
    checks: Requests = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    errors: int = 0
    peak_bytes: int = 0

    def figures(self, start: float, end: float) -> Iterator[Figure]:
        """Of the requests that were under way at any time between the two moments."""

        def waits(requests: Requests) -> list[float]:
            return [1000 * took for began, took in requests if start - took < began < end]

        saves = waits(self.posts)
        most = statistics.quantiles(saves, n=20, method="inclusive")[-1]
        yield Figure(f"  95% of {len(saves)} saves and submissions", most, "ms", 250)
        yield Figure("  the slowest", max(saves), "ms", 2000)
        yield Figure("  the slowest /healthz", max(waits(self.checks)), "ms", 250)


@contextmanager
def at_work(emails: list[str], round_id: int, address: str, pid: int) -> Iterator[Record]:
    """The record is filled in at the end."""
    record, (ours, theirs) = Record(), multiprocessing.Pipe()
    arguments = (theirs, emails, round_id, address, pid)
    multiprocessing.Process(target=_work, args=arguments, daemon=True).start()
    theirs.close()
    ours.recv()
    yield record
    ours.send("Stop")
    vars(record).update(vars(ours.recv()))


def _work(parent: Connection, emails: list[str], round_id: int, address: str, pid: int) -> None:
    record, is_over = Record(), Event()
    pis = [Visitor([address], email, PASSWORD) for email in emails]

    def keep_applying(pi: Visitor, seed: int) -> None:
        chance = random.Random(seed)

        def pause() -> None:
            is_over.wait(chance.uniform(*PAUSE_SECONDS))

        while not is_over.is_set():
            pause()
            try:
                record.receipts.append(apply(pi, round_id, chance.randint(2, 8), pause))
            except Exception as error:
                print(error, file=sys.stderr)
                record.errors += 1

    with ThreadPoolExecutor(len(pis)) as threads:
        threads.map(keep_applying, pis, range(len(pis)))
        parent.send("At work")
        balancer, web = Visitor([address]), psutil.Process(pid)
        try:
            while not parent.poll(0.2):
                began = time.perf_counter()
                record.errors += balancer.send("/healthz").status != 200
                record.checks.append((began, time.perf_counter() - began))
                record.peak_bytes = max(record.peak_bytes, web.memory_info().rss)
        finally:
            is_over.set()
    record.posts = [post for pi in pis for post in pi.posts]
    parent.send(record)
