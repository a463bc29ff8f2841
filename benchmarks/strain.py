"""Each big job, and then all at once, while 20 PIs type and submit. By the clock, over HTTP.

`strain:batch` runs only the loads whose names hold that word.
"""

import random
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
from aiosmtpd.controller import Controller
from flask import current_app

from app.demo.funder import round_settings
from app.models.base import now
from app.models.core import Job, JobState, Mail, MailPurpose, MailState
from app.services.database import transaction
from app.workflow.accounts.bulk_invitations import open_accounts
from app.workflow.accounts.passwords import hash_password
from app.workflow.core import outbox
from app.workflow.rounds.editing import create_round
from benchmarks import loads
from benchmarks.loads import Load, Site
from benchmarks.measuring import Figure
from benchmarks.population import PER_ROUND, grow_to, installation
from benchmarks.serving import Server, count, lost
from benchmarks.visiting import Receipt, Visitor, apply
from tests.support.desk import PASSWORD
from tests.support.server import eventually, free_port

PIS = 20
PAUSE_SECONDS = (1, 3)
# By name: what prepares it, and the seconds within which it should be done when it runs alone.
LOADS = {
    "Import of 2,000 proposals": (loads.proposals_imported, 3),
    "Import of 2,000 people": (loads.people_imported, None),
    "A batch of 1,000": (loads.batch_declined, None),
    "Assignment of 6,000 reviews": (loads.reviewers_assigned, None),
    "The dossier of a 5 MB card": (loads.dossier_made, None),
    "A report on a million labels": (loads.report_computed, None),
    "100 sign-ins": (loads.crowd_signed_in, None),
}
MAILS = 8000
ALL_AT_ONCE, MAIL = "All at once", f"{MAILS:,} mails"


class MailSink:
    """A mail server that notes when each address was last written to."""

    def __init__(self) -> None:
        self.port, self.arrivals = free_port(), {}
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port)

    async def handle_DATA(self, server, session, envelope) -> str:  # noqa: N802
        self.arrivals[envelope.rcpt_tos[0]] = time.perf_counter()
        return "250 OK"


class Applicants:
    """PIs who write one proposal after another, and a load balancer that watches the server."""

    def __init__(self, site: Site, server: Server) -> None:
        self._round_id = create_round(site.funder.officer, round_settings("Open")).id
        self._pis, self._server = [site.visitor() for _ in range(PIS)], server
        self._is_over = threading.Event()
        self._checks: list[tuple[float, float]] = []
        self.receipts: list[Receipt] = []
        self.errors, self.peak_bytes = 0, 0

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with ThreadPoolExecutor(PIS + 1) as threads:
            watching = threads.submit(self._keep_watching)
            threads.map(self._keep_applying, self._pis, range(PIS))
            try:
                yield
            finally:
                self._is_over.set()
            watching.result()

    def figures(self, start: float, end: float) -> Iterator[Figure]:
        """Of the requests that were under way at any time between the two moments."""

        def waits(requests: list[tuple[float, float]]) -> list[float]:
            return [1000 * took for began, took in requests if start - took < began < end]

        time.sleep(2)
        saves = waits([post for pi in self._pis for post in pi.posts])
        most = statistics.quantiles(saves, n=20, method="inclusive")[-1]
        yield Figure(f"  95% of {len(saves)} saves and submissions", most, "ms", 250)
        yield Figure("  the slowest", max(saves), "ms", 2000)
        yield Figure("  the slowest /healthz", max(waits(self._checks)), "ms", 250)

    def _keep_applying(self, pi: Visitor, seed: int) -> None:
        chance = random.Random(seed)

        def pause() -> None:
            self._is_over.wait(chance.uniform(*PAUSE_SECONDS))

        while not self._is_over.is_set():
            pause()
            try:
                self.receipts.append(apply(pi, self._round_id, chance.randint(2, 8), pause))
            except Exception as error:
                print(error, file=sys.stderr)
                self.errors += 1

    def _keep_watching(self) -> None:
        balancer, web = Visitor([self._server.address]), psutil.Process(self._server.process.pid)
        while not self._is_over.wait(0.2):
            began = time.perf_counter()
            self.errors += balancer.send("/healthz").status != 200
            self._checks.append((began, time.perf_counter() - began))
            self.peak_bytes = max(self.peak_bytes, web.memory_info().rss)


def run(word: str = "") -> Iterator[Figure]:
    sink = MailSink()
    sink.controller.start()
    mail = {"ESR_SMTP_HOST": "127.0.0.1", "ESR_SMTP_PORT": str(sink.port)}
    mail |= {"ESR_SMTP_SECURITY": "none", "ESR_MAIL_FROM": "desk@example.org"}
    with installation() as (_, funder):
        grow_to(funder, 2 * PER_ROUND)
        with Server(**mail) as server:
            site = Site(funder, server.address, hash_password(PASSWORD))
            eventually(lambda: Visitor([server.address]).send("/healthz").status == 200)
            yield from _trials(site, Applicants(site, server), sink, word)
    sink.controller.stop()


def _trials(site: Site, applicants: Applicants, sink: MailSink, word: str) -> Iterator[Figure]:
    # All is prepared first, so that only the server's work can slow the PIs.
    trials = {name: [prepare] for name, (prepare, _) in LOADS.items()}
    trials[ALL_AT_ONCE] = [prepare for prepare, _ in LOADS.values()]
    prepared = {
        name: [prepare(site) for prepare in each] for name, each in trials.items() if word in name
    }
    forgetful = site.newcomer()
    with applicants.at_work():
        _wait_until_idle()
        if word in MAIL:
            start = time.perf_counter()
            yield from _mail(site, sink, forgetful)
            yield from applicants.figures(start, time.perf_counter())
        for name, together in prepared.items():
            start = time.perf_counter()
            seconds = _carry_out(together)
            _wait_until_idle()
            end = time.perf_counter()
            if name == ALL_AT_ONCE:
                yield Figure(name, end - start, "s")
            else:
                yield Figure(name, seconds[0], "s", LOADS[name][1])
            yield from applicants.figures(start, end)
    yield Figure("Errors", applicants.errors, "", 0)
    yield Figure(
        f"Of {len(applicants.receipts)} submissions, lost", lost(applicants.receipts), "", 0
    )
    yield Figure("The web process's peak memory", applicants.peak_bytes / 1e6, "MB", 400)


def _wait_until_idle() -> None:
    """A load lasts until the letters and the mail that it has caused are done."""
    jobs = (Job.state == JobState.WAITING, Job.due_at < now())
    mails = (Mail.state == MailState.WAITING, Mail.due_at < now())
    while count(Job, *jobs) or count(Mail, *mails):
        time.sleep(0.2)


def _carry_out(together: list[Load]) -> list[float]:
    def in_own_context(load: Load, context) -> float:
        with context:
            return load()

    with ThreadPoolExecutor(len(together)) as threads:
        contexts = [current_app.app_context() for _ in together]
        return list(threads.map(in_own_context, together, contexts))


def _mail(site: Site, sink: MailSink, forgetful: str) -> Iterator[Figure]:
    """Invitations, as after a big import, and a password reset that is asked for behind them."""
    people = [{"email": f"invited{n}@example.org", "name": f"Invited {n}"} for n in range(MAILS)]
    with transaction():
        open_accounts(site.funder.officer, people)
        outbox.post(*(Mail(purpose=MailPurpose.INVITATION, address=p["email"]) for p in people))
    start, before, stranger = time.perf_counter(), len(sink.arrivals), Visitor([site.address])
    form = stranger.form_at("/forgot-password") | {"email": forgetful}
    eventually(lambda: len(sink.arrivals) > before)
    asked = time.perf_counter()
    stranger.expect(303, "/forgot-password", form)
    waited = eventually(lambda: sink.arrivals.get(forgetful)) - asked
    eventually(lambda: len(sink.arrivals) > before + MAILS, seconds=600)
    rate = MAILS / (time.perf_counter() - start)
    yield Figure(f"{MAIL}, sent in a second", rate, "", 50, at_least=True)
    yield Figure("  a password reset behind them", waited, "s", 5)
