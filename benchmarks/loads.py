"""The big jobs of a deadline day. Each function prepares one, and returns what carries it out."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from werkzeug.datastructures import FileStorage

from app.demo.funder import Funder, add_person, round_settings
from app.demo.prose import TOPICS, abstract_on, person_name
from app.evidence.cards.reading import MAX_CARD_BYTES
from app.models.accounts import Office
from app.models.evidence import Computation, ComputationState
from app.models.proposals import Proposal, ProposalState, Purpose
from app.services.database import db, locking
from app.services.locks import on_proposal
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.evidence.pipelines import import_card
from app.workflow.proposals.uploads import upload_file
from app.workflow.rounds.editing import create_round
from benchmarks.deconvolution import write_labels
from benchmarks.population import PER_ROUND, unassigned_round
from benchmarks.visiting import Visitor
from tests.support.client import hidden_fields
from tests.support.desk import PASSWORD
from tests.support.server import eventually

# It returns the seconds that its user waited for the decisive step.
Load = Callable[[], float]

BATCH = 1000
SIGN_INS = 100


@dataclass
class Site:
    """A running server, on an installation with two full rounds."""

    funder: Funder
    address: str
    password_hash: str
    serials: Iterator[int] = field(default_factory=count)
    full_rounds: Iterator[int] = field(default_factory=lambda: iter((1, 2)))

    def newcomer(self, *offices: Office) -> str:
        login = f"person{next(self.serials)}"
        return add_person(login, login, *offices, password_hash=self.password_hash).email

    def visitor(self, *offices: Office) -> Visitor:
        return Visitor([self.address], self.newcomer(*offices), PASSWORD)


def proposals_imported(site: Site) -> Load:
    chance, serial = random.Random(0), next(site.serials)
    rows = (
        f"{row},Study {row},{chance.randint(100, 400)},applicant{serial}-{row}@example.org,"
        f'{person_name(chance)},"{abstract_on(chance.choice(TOPICS), chance, 1500)}"'
        for row in range(PER_ROUND)
    )
    return _imported(site, "proposals", ["ID,Title,Amount,PI email,PI name,Abstract", *rows])


def people_imported(site: Site) -> Load:
    chance, serial = random.Random(0), next(site.serials)
    rows = (
        f"reviewer{serial}-{row}@example.org,{person_name(chance)},Merit reviewer"
        for row in range(PER_ROUND)
    )
    return _imported(site, "people", ["Email,Name,Role", *rows])


def _imported(site: Site, subject: str, lines: list[str]) -> Load:
    officer = site.visitor(Office.OFFICER)
    round_ = create_round(site.funder.officer, round_settings(f"Import {next(site.serials)}"))
    page, table = f"/rounds/{round_.id}/import/{subject}", "\n".join(lines).encode()

    def load() -> float:
        upload = {"table": FileStorage(BytesIO(table), "table.csv")}
        preview = officer.expect(200, page, officer.form_at(page) | upload).text
        officer.confirm(page, hidden_fields(preview) | {"confirm": "yes"})
        return officer.seconds[-1]

    return load


def batch_declined(site: Site) -> Load:
    officer = site.visitor(Office.OFFICER)
    waiting = sa.select(Proposal.id).filter_by(
        round_id=next(site.full_rounds), state=ProposalState.SUBMITTED
    )
    chosen = {"number": db.session.scalars(waiting.order_by(Proposal.id).limit(BATCH)).all()}

    def load() -> float:
        token = {"csrf_token": officer.form_at("/account")["csrf_token"], "step": "decline"}
        preview = officer.expect(200, "/proposals/many", token | chosen).text
        reasons = {"text": "Other proposals scored higher."}
        officer.confirm("/proposals/many/decline", hidden_fields(preview) | chosen | reasons)
        return officer.seconds[-1]

    return load


def reviewers_assigned(site: Site) -> Load:
    officer = site.visitor(Office.OFFICER)
    round_id = unassigned_round(site.funder, f"Unassigned {next(site.serials)}")
    page = f"/rounds/{round_id}/matching/merit_reviewer?each=3"

    def load() -> float:
        officer.confirm(page, officer.form_at(page))
        return officer.seconds[-1]

    return load


def dossier_made(site: Site) -> Load:
    auditor, proposal, chance = site.visitor(Office.AUDITOR), _draft(site), random.Random(0)
    pi, number = proposal.pi, proposal.id
    passages = (abstract_on(chance.choice(TOPICS), chance, 1000) for _ in range(5000))
    card = "\n\n".join(["# A fictional model", *passages]).encode()[:MAX_CARD_BYTES]
    upload = upload_file(pi, number, Purpose.CARD, "README.md", BytesIO(card))
    import_card(pi, number, add_artifact(pi, number, "model_card").id, upload.id, None)
    site.funder.submit(proposal)

    def load() -> float:
        started, page = time.perf_counter(), f"/proposals/{number}/record/dossier.pdf"
        while not (reply := auditor.send(page, Accept="text/html")).text.startswith("%PDF"):
            assert reply.status == 202, f"{page} answered {reply.status}."
            time.sleep(1)
        return time.perf_counter() - started

    return load


def report_computed(site: Site) -> Load:
    start = million_labels(_draft(site))

    def load() -> float:
        started, computation = time.perf_counter(), start()
        under_way = (ComputationState.QUEUED, ComputationState.RUNNING)
        eventually(lambda: state_of(computation) not in under_way, seconds=600)
        assert computation.state == ComputationState.SUCCEEDED, computation.message
        return time.perf_counter() - started

    return load


def crowd_signed_in(site: Site) -> Load:
    emails = [site.newcomer() for _ in range(SIGN_INS)]

    def load() -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(SIGN_INS) as threads:
            list(threads.map(lambda email: Visitor([site.address], email, PASSWORD), emails))
        return time.perf_counter() - started

    return load


def million_labels(proposal: Proposal) -> Callable[[], Computation]:
    """Upload them, and return what starts their report."""
    pi, number = proposal.pi, proposal.id
    with TemporaryDirectory() as folder:
        path = Path(folder) / "labels.csv"
        write_labels(path, items=100_000, labels_per_item=10, classes=2)
        with path.open("rb") as labels:
            inputs = {
                "labels": Chosen(upload_file(pi, number, Purpose.TABLE, path.name, labels).id)
            }
    artifact_id = add_artifact(pi, number, "metric_report").id

    # The lock that the team's own request would take.
    @locking(on_proposal(number))
    def start() -> Computation:
        pi = db.session.get_one(Proposal, number).pi
        return start_computation(pi, number, artifact_id, inputs, {})

    return start


def state_of(computation: Computation) -> ComputationState:
    db.session.refresh(computation)
    return computation.state


def _draft(site: Site) -> Proposal:
    login = f"team{next(site.serials)}"
    return site.funder.draft(add_person(login, login))
