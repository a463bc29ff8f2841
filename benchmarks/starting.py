"""How long each command takes to be ready, and how pages fare beside a heavy job. By the clock."""

import os
import statistics
import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from app.models.evidence import ComputationState
from benchmarks.loads import million_labels, state_of
from benchmarks.measuring import Figure, command_cost, scaled
from benchmarks.serving import Server, open_desk
from benchmarks.visiting import Visitor
from tests.support.desk import PASSWORD
from tests.support.server import eventually, running

_PAGES = ("/", "/proposals", "/proposals/1")


def run() -> Iterator[Figure]:
    # As in any installation, Python may keep what it compiles.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    helps = (command_cost("--help").wall_seconds for _ in range(5))
    yield Figure("esr --help", statistics.median(helps), "s", scaled(0.3))
    serves = (_to_first_page("serve") for _ in range(3))
    yield Figure("esr serve, new, to its first page", statistics.median(serves), "s", scaled(3))
    yield Figure("esr demo", _to_first_page("demo"), "s", 15)
    large = _to_first_page("demo", "--proposals", "2000")
    yield Figure("esr demo --proposals 2000", large, "s", 120)
    yield from _beside_a_job()


def _to_first_page(command: str, *arguments: str) -> float:
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        server = running(command, folder, *arguments, until="ESR Desk is at", ESR_LOG_LEVEL="ERROR")
        with server as (address, _):
            urlopen(f"{address}/login").close()
            return time.perf_counter() - started


def _beside_a_job() -> Iterator[Figure]:
    with open_desk() as desk, Server() as server:
        desk.proposal_at("scored")
        officer = Visitor([server.address], desk.officer.email, PASSWORD)

        def visit() -> None:
            for page in _PAGES:
                officer.expect(200, page)

        computation = million_labels(desk.proposal_at("preparing"))()
        eventually(lambda: state_of(computation) != ComputationState.QUEUED)
        while state_of(computation) == ComputationState.RUNNING:
            visit()
        assert computation.state == ComputationState.SUCCEEDED, computation.message
        # The first visits compile the templates.
        busy, officer.seconds = officer.seconds[len(_PAGES) :], []
        while len(officer.seconds) < len(busy):
            visit()
        for name, average in (("Median", statistics.median), ("Mean", statistics.mean)):
            idle = 1000 * average(officer.seconds)
            yield Figure(f"{name} page, with no job", idle, "ms")
            yield Figure("  beside a job on a million labels", 1000 * average(busy), "ms", 3 * idle)
