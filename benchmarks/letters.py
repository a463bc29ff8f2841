"""Writing letters, sealing a change, and verifying 2,000 proposals."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
import sqlalchemy as sa
from weasyprint import HTML

from app.demo.funder import A_RISK, Funder, in_days
from app.models.core import Head
from app.models.decisions import Decision
from app.models.proposals import Proposal
from app.services import pdf
from app.services.database import db, transaction
from app.services.resources import STATIC
from app.services.schema import migrate
from app.web import create_app
from app.workflow.core.history import record_event
from app.workflow.core.history.chain import REGISTER, append_links
from app.workflow.core.history.records import PROPOSALS, RECORDS
from app.workflow.core.tags import Tag
from app.workflow.decisions.letters import supersede_letter, write_letter
from app.workflow.decisions.letters.writing import letter_context
from benchmarks.measuring import Figure, command_cost, cpu_seconds
from benchmarks.population import grow_to, installation
from config import Settings
from tests.support.desk import build_desk
from tests.support.letters import name_the_institution, with_conditions

# The targets were set where WeasyPrint's defaults, given the finished HTML, took this long.
PEER_MS = 138
CONDITIONS = (
    "Seat two residents of the poorest districts on the steering group, and pay for their time.",
    "Publish no map that shows fewer than twenty households in any one area.",
    "Tell the transport authority in writing that the maps cannot justify closing a route.",
)


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        app = create_app(Settings(data_dir=Path(folder), database_url=None))
        migrate(app)
        with app.app_context():
            desk = build_desk(password_hash=None)
            name_the_institution(desk.officer)
            risks = tuple(A_RISK.model_copy(update={"key": f"risk{each}"}) for each in range(3))
            proposal = desk.proposal_at("reviewed", risks=risks)
            decision = with_conditions(desk, *CONDITIONS * 2, proposal=proposal).decisions[-1]
            yield _sealing(proposal.id)
            yield from _writing(desk, decision)
    with installation() as (app, funder):
        grow_to(funder, 2000)
        _seal_the_copies()
        yield _verifying(app.config["SETTINGS"])


def _writing(funder: Funder, decision: Decision) -> Iterator[Figure]:
    template, styles = "decisions/letters/letter.html", STATIC / "css" / "paper.css"
    context = letter_context(decision, decision.letter.code, in_days(0))
    html = pdf.render_html(template, **context)

    def ours() -> None:
        pdf.render_pdf(template, **context)

    def defaults() -> None:
        HTML(string=html).write_pdf(stylesheets=[styles], pdf_variant="pdf/ua-1")

    assert len(HTML(string=html).render(stylesheets=[styles]).pages) == 2
    # In turns, so that a busy moment costs both alike.
    turns = [(cpu_seconds(ours), cpu_seconds(defaults)) for _ in range(15)]
    one, peer = (median(times) * 1000 for times in zip(*turns, strict=True))
    yield Figure("A two-page letter, from its template", one, "ms", 100 * peer / PEER_MS, peer)

    def another() -> float:
        supersede_letter(funder.officer, decision.proposal_id, decision.letter.id, "A benchmark.")
        before = _cpu_with_children()
        write_letter(decision.id)
        return _cpu_with_children() - before

    many = sum(another() for _ in range(200))
    yield Figure(
        "200 letters, from the database, stored and sealed", many, "s", 30 * peer / PEER_MS
    )


def _cpu_with_children() -> float:
    children = psutil.Process().children()
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in children)


def _sealing(number: int) -> Figure:
    def save(proposal: Proposal | None) -> float:
        def write() -> None:
            with transaction():
                record_event(None, proposal, Tag.PROPOSAL_RESTATED, "Something happened")

        return cpu_seconds(write, 200) * 1000

    added = save(Proposal(id=number)) - save(None)
    return Figure("Sealing, added to a transaction that changes the record", added, "ms")


def _verifying(settings: Settings) -> Figure:
    os.environ["ESR_DATA_DIR"] = str(settings.data_dir)
    os.environ["ESR_DATABASE_URL"] = settings.database_url or ""
    try:
        cost = command_cost("verify")
    finally:
        del os.environ["ESR_DATA_DIR"], os.environ["ESR_DATABASE_URL"]
    assert cost.exit_code == 0
    return Figure("esr verify, 2,000 proposals", cost.cpu_seconds, "s")


def _seal_the_copies() -> None:
    """They were copied in SQL. Each row gets a link, which is more links than real use makes."""
    unchained = sa.select(Proposal.id).where(Proposal.id.not_in(sa.select(Head.chain)))
    with transaction():
        connection, numbers = db.session.connection(), db.session.scalars(unchained).all()
        links = defaultdict(list)
        for record in RECORDS:
            for row in record.of_proposals(connection, numbers):
                change = {record.label(row.key): (None, row.digest)}
                links[row.number].append(change)
                if record is PROPOSALS:
                    append_links(connection, {REGISTER: change})
        for changes in zip_longest(*links.values()):
            due = zip(links, changes, strict=True)
            append_links(connection, {number: change for number, change in due if change})
