"""Each big job, and then all at once, while 20 PIs type and submit. By the clock, over HTTP.

`strain:batch` runs only the loads whose names hold that word.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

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
from benchmarks import applicants, loads
from benchmarks.loads import Load, Site
from benchmarks.measuring import Figure
from benchmarks.population import PER_ROUND, grow_to, installation
from benchmarks.serving import Server, count, lost
from benchmarks.visiting import Visitor
from tests.support.desk import PASSWORD
from tests.support.server import eventually, free_port

PIS = 20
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
            yield from _trials(site, server, sink, word)
    sink.controller.stop()


def _trials(site: Site, server: Server, sink: MailSink, word: str) -> Iterator[Figure]:
    # All is prepared first, so that only the server's work can slow the PIs.
    trials = {name: [prepare] for name, (prepare, _) in LOADS.items()}
    trials[ALL_AT_ONCE] = [prepare for prepare, _ in LOADS.values()]
    prepared = {
        name: [prepare(site) for prepare in each] for name, each in trials.items() if word in name
    }
    forgetful = site.newcomer()
    pis = [site.newcomer() for _ in range(PIS)]
    round_id = create_round(site.funder.officer, round_settings("Open")).id
    spans: list[tuple[list[Figure], float, float]] = []
    with applicants.at_work(pis, round_id, site.address, server.process.pid) as record:
        _wait_until_idle()
        first = time.perf_counter()
        if word in MAIL:
            spans.append((list(_mail(site, sink, forgetful)), first, time.perf_counter()))
        for name, together in prepared.items():
            start = time.perf_counter()
            seconds = _carry_out(together)
            _wait_until_idle()
            end = time.perf_counter()
            took, target = (seconds[0], LOADS[name][1]) if name in LOADS else (end - start, None)
            spans.append(([Figure(name, took, "s", target)], start, end))
        last = time.perf_counter()
        # Stopping makes the PIs hurry, which must not slow a request that is counted.
        time.sleep(2)
    spans.append(([Figure("The whole run", last - first, "s")], first, last))
    for figures, start, end in spans:
        yield from figures
        yield from record.figures(start, end)
    yield Figure("Errors", record.errors, "", 0)
    yield Figure(f"Of {len(record.receipts)} submissions, lost", lost(record.receipts), "", 0)
    yield Figure("The web process's peak memory", record.peak_bytes / 1e6, "MB", 400)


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
