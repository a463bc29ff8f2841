"""A deadline: 200 PIs write, autosave and submit in two minutes. PostgreSQL gets two servers."""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from app.demo.funder import add_person
from app.services.database import is_sqlite
from benchmarks.measuring import Figure
from benchmarks.serving import Server, lost, open_desk, verify_exit_code
from benchmarks.visiting import Receipt, Visitor, apply
from tests.support.desk import PASSWORD

PIS = 200
SAVES_PER_PAGE = 6
# Between arriving and submitting, a PI pauses 13 times. The slowest is done in under two minutes.
ARRIVAL_SECONDS, PAUSE_SECONDS = 25, (2, 9)


def run() -> Iterator[Figure]:
    with open_desk() as desk, ExitStack() as servers:
        round_id, password_hash = desk.round.id, desk.pi.password
        people = [
            add_person(f"rush{n}", f"PI {n}", password_hash=password_hash) for n in range(PIS)
        ]
        addresses = [
            servers.enter_context(Server()).address for _ in range(1 if is_sqlite() else 2)
        ]
        pis = [Visitor(addresses, person.email, PASSWORD) for person in people]

        def rush(position: int) -> Receipt:
            chance = random.Random(position)

            def pause() -> None:
                time.sleep(chance.uniform(*PAUSE_SECONDS))

            time.sleep(chance.uniform(0, ARRIVAL_SECONDS))
            return apply(pis[position], round_id, SAVES_PER_PAGE, pause)

        started = time.perf_counter()
        with ThreadPoolExecutor(PIS) as threads:
            attempts = [threads.submit(rush, position) for position in range(PIS)]
        seconds = time.perf_counter() - started

        errors = [each.exception() for each in attempts if each.exception()]
        for error in errors:
            print(error, file=sys.stderr)
        receipts = [each.result() for each in attempts if not each.exception()]
        waits = [1000 * each for pi in pis for each in pi.seconds]
        yield Figure("Requests", len(waits), "")
        yield Figure("Until the last had submitted", seconds, "s", 120)
        yield Figure("Median wait", statistics.median(waits), "ms")
        yield Figure("95th percentile", statistics.quantiles(waits, n=20)[-1], "ms", 500)
        yield Figure("Errors", len(errors) + sum(pi.cut_off for pi in pis), "", 0)
        yield Figure("Submissions lost or changed", lost(receipts), "", 0)
        yield Figure("Exit code of esr verify", verify_exit_code(), "", 0)
