"""Writing letters, sealing a change, and verifying 2,000 proposals."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

import sqlalchemy as sa
from weasyprint import HTML

from app.demo.funder import A_RISK, Funder, add_person, in_days
from app.models.decisions import Decision
from app.models.history import Head
from app.models.panel import Outcome, Terms
from app.models.proposals import Proposal
from app.services import pdf
from app.services.database import db, transaction
from app.services.resources import STATIC
from app.workflow.history import record_event
from app.workflow.history.chain import REGISTER, append_links
from app.workflow.history.records import PROPOSALS, RECORDS
from app.workflow.letters import supersede_letter, write_letter
from app.workflow.letters.writing import letter_context
from benchmarks.measuring import Figure, command_cost, cpu_seconds, scaled
from benchmarks.population import grow_to, installation
from tests.support.letters import name_the_institution

CONDITIONS = (
    "Seat two residents of the poorest districts on the steering group, and pay for their time.",
    "Publish no map that shows fewer than twenty households in any one area.",
    "Tell the transport authority in writing that the maps cannot justify closing a route.",
)


def run() -> Iterator[Figure]:
    with installation() as (app, funder):
        grow_to(funder, 2000)
        _seal_the_copies()
        yield _verifying(app.config["SETTINGS"])
        yield from _writing(funder, _a_go_with_conditions(funder))
        yield _sealing()


def _writing(funder: Funder, decision: Decision) -> Iterator[Figure]:
    def context() -> dict:
        return letter_context(decision, decision.letter.code, in_days(0))

    def ours() -> None:
        db.session.expire_all()
        pdf.render_pdf("letters/letter.html", **context())

    html, styles = pdf.render_html("letters/letter.html", **context()), STATIC / "css" / "paper.css"

    def defaults() -> None:
        HTML(string=html).write_pdf(stylesheets=[styles], pdf_variant="pdf/ua-1")

    assert len(HTML(string=html).render(stylesheets=[styles]).pages) == 2
    one, peer = (cpu_seconds(each, 15) * 1000 for each in (ours, defaults))
    yield Figure("A two-page letter, from the database", one, "ms", scaled(100), peer)

    def replace() -> None:
        supersede_letter(funder.officer, decision.proposal_id, decision.letter.id, "A benchmark.")
        write_letter(decision.id)

    many = cpu_seconds(lambda: [replace() for _ in range(200)])
    yield Figure("200 letters: ordered, written, stored and sealed", many, "s", scaled(30))


def _sealing() -> Figure:
    def save(proposal: Proposal | None) -> float:
        def write() -> None:
            with transaction():
                record_event(None, proposal, "benchmark", "Something happened")

        return cpu_seconds(write, 200) * 1000

    added = save(Proposal(id=1)) - save(None)
    return Figure("Sealing, added to a transaction that changes the record", added, "ms")


def _verifying(settings) -> Figure:
    os.environ["ESR_DATA_DIR"] = str(settings.data_dir)
    os.environ["ESR_DATABASE_URL"] = settings.database_url or ""
    try:
        cost = command_cost("verify")
    finally:
        del os.environ["ESR_DATA_DIR"], os.environ["ESR_DATABASE_URL"]
    assert cost.exit_code == 0
    return Figure("esr verify, 2,000 proposals", cost.cpu_seconds, "s")


def _a_go_with_conditions(funder: Funder) -> Decision:
    name_the_institution(funder.officer)
    risks = tuple(A_RISK.model_copy(update={"key": f"risk{each}"}) for each in range(3))
    proposal = funder.draft(add_person("writer", "Ines Duarte"), risks=risks)
    funder.submit(proposal)
    for reviewer in funder.reviewers[:2]:
        funder.score(proposal, reviewer)
    funder.select(proposal)
    funder.screen_out(proposal)
    funder.send(proposal)
    funder.accept_exceptions(proposal)
    for reader in funder.panelists[:2]:
        funder.review(proposal, reader)
    terms = tuple(Terms(text=text, due_on=in_days(90)) for text in CONDITIONS)
    funder.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=terms)
    decision = funder.decide(proposal, over_budget=True)
    funder.release(proposal)
    return decision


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
