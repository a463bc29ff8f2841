"""Every installation that was kept from an earlier schema must still open whole."""

import json
import re
import sqlite3
from collections import deque
from contextlib import closing
from html import unescape
from pathlib import Path
from zipfile import ZipFile

import pytest
import sqlalchemy as sa

from app.demo.cast import ACCOUNTS
from app.jobs.running import run_waiting_jobs
from app.models.accounts import User
from app.models.base import Base
from app.models.core import Job, JobState
from app.models.inbox import Notice
from app.services.archives import DATABASE
from app.services.database import db
from app.workflow.accounts.people import find_user
from app.workflow.accounts.sessions import Proof
from config import Settings
from tests.support.accounts import Phone, landing_of, sign_in, signed_in_client
from tests.support.client import ApiClient, pdf_text
from tests.support.installations import opened
from tests.support.officers import rows_in
from tests.support.server import eventually, running

FOLDER = Path(__file__).parent / "installations"
DEMOS = sorted(FOLDER.glob("schema-*.zip"))
# make_release_0_1_0.py says what this holds.
RELEASE = FOLDER / "release-0.1.0.zip"
KNOWN = json.loads(RELEASE.with_suffix(".json").read_text())
# Proposals that some panelists could no longer see when the backup was made, nor their notices.
LOST_SIGHT_OF = {"release-0.1.0": {2}, "schema-0003": {8}}


def on(*archives):
    return pytest.mark.parametrize("archive", archives, ids=lambda path: path.stem)


@pytest.fixture
def restored(archive, esr_on, tmp_path, request):
    url = request.getfixturevalue("postgresql_url") if request.config.option.postgresql else None
    settings = Settings(data_dir=tmp_path / "restored", database_url=url)
    result = esr_on(settings, "restore", archive)
    assert (result.exit_code, "all is in order" in result.stdout) == (0, True), result.output
    with opened(settings) as app:
        yield app


def test_an_installation_is_kept():
    assert DEMOS


@on(*DEMOS, RELEASE)
def test_it_migrates_and_verifies_with_every_row_there_and_readable(archive, restored, tmp_path):
    with ZipFile(archive) as packed:
        original = packed.extract(DATABASE, tmp_path)
    with closing(sqlite3.connect(original)) as before:
        names = {name for (name,) in before.execute("SELECT name FROM sqlite_master")}
        for name in sorted(names & set(Base.metadata.tables)):
            (count,) = before.execute(f'SELECT count(*) FROM "{name}"').fetchone()
            rows = db.session.execute(sa.select(Base.metadata.tables[name])).all()
            # Mending an award adds to its history.
            mended = 2 if archive == RELEASE and name in ("chain_links", "events") else 0
            assert len(rows) == count + mended, name


@on(RELEASE)
def test_passwords_authenticators_recovery_codes_and_tokens_still_work(restored):
    for password, status in (
        (KNOWN["pi_password"], 302),
        ("cre\u0300me bru\u0302le\u0301e fine 2", 302),
        ("creme brulee fine 2", 422),
    ):
        assert sign_in(restored.test_client(), "pi@example.org", password).status_code == status

    phone = Phone(KNOWN["officer2"]["authenticator"])
    # The code of the next step is unused even in the minute in which the backup was made.
    for code in (phone.code(1), KNOWN["officer2"]["recovery_codes"][0]):
        for landing in ("/", "/login/code"):
            client = restored.test_client()
            sign_in(client, "officer2@example.org", KNOWN["password"])
            assert landing_of(client) == "/login/code"
            client.submit("/login/code", {"code": code})
            assert landing_of(client) == landing

    assert ApiClient(restored, KNOWN["finance_token"]).get("/me").json["name"] == "Fen Liu"


@pytest.mark.parametrize(
    "archive",
    [RELEASE, *(pytest.param(each, marks=pytest.mark.full) for each in DEMOS)],
    ids=lambda path: path.stem,
)
def test_every_notice_is_listed_and_leads_to_its_page(archive, restored):
    notices = db.session.scalars(sa.select(Notice)).all()
    assert [each for each in notices if each.read_at is None]
    opened_keys = set()
    for user_id in {each.user_id for each in notices}:
        client = signed_in_client(restored, db.session.get_one(User, user_id), Proof.CODE)
        for key in re.findall(r'<a href="/notices/(\w+)"', client.get("/notices").text):
            page = client.get(f"/notices/{key}", follow_redirects=True)
            asks_about_conflicts = page.status_code == 403 and "Before you read it" in page.text
            assert page.status_code == 200 or asks_about_conflicts, page.request.path
            opened_keys.add(key)
    unlisted = {each.proposal_id for each in notices if each.key not in opened_keys}
    assert unlisted <= LOST_SIGHT_OF[archive.stem]


def waiting_jobs():
    db.session.rollback()
    return db.session.scalars(
        sa.select(Job).filter_by(state=JobState.WAITING).order_by(Job.id)
    ).all()


def run_on_a_server(app):
    settings = app.config["SETTINGS"]
    database = {"ESR_DATABASE_URL": settings.database_url or ""}
    with running("serve", settings.data_dir, until="ESR Desk is at", **database):
        eventually(lambda: not waiting_jobs())


@on(RELEASE)
@pytest.mark.parametrize(
    "run",
    [
        pytest.param(lambda app: run_waiting_jobs(), id="here"),
        pytest.param(run_on_a_server, id="worker", marks=[pytest.mark.full, pytest.mark.hosts]),
    ],
)
def test_waiting_jobs_are_done(restored, run):
    jobs, officer = waiting_jobs(), restored.test_client()
    assert [job.name.partition(".")[0] for job in jobs] == ["letters", "periodic"]
    sign_in(officer, "officer@example.org", KNOWN["password"])
    assert officer.get("/proposals/3/letters/4.pdf").status_code == 404

    run(restored)
    assert [(job.state, job.failures) for job in jobs] == [(JobState.DONE, 0)] * 2
    assert "Schools on foot" in pdf_text(officer.get("/proposals/3/letters/4.pdf").data)


@pytest.mark.full
@on(*DEMOS)
def test_everyone_signs_in_and_their_pages_open(restored):
    routes, endpoints = restored.url_map.bind("localhost"), set()
    for account in ACCOUNTS:
        client = restored.test_client()
        credentials = {"email": f"{account.login}@example.org", "password": "fictional"}
        assert client.submit("/login", credentials).location == "/"
        waiting, seen = deque(["/"]), {"/"}
        while waiting:
            page = client.get(path := waiting.popleft())
            # A page may ask about conflicts first, or say that its step is not due.
            assert page.status_code in (200, 302, 403, 409), (account.login, path)
            endpoints.add(routes.match(path)[0])
            links = (
                re.findall(r'<a [^>]*href="(/[^"?#]*)', page.text)
                if page.mimetype == "text/html"
                else []
            )
            # Any PDF but a letter is made afresh from what its page shows, and takes long.
            new = {unescape(each) for each in links if not each.endswith(".pdf")} - seen
            seen |= new
            waiting.extend(sorted(new))
    assert {"proposals.overview", "evidence.show", "jury.what_if"} <= endpoints


@on(RELEASE)
def test_an_award_sheds_the_title_and_amount_of_a_failed_amendment(restored):
    def client_of(login):
        return signed_in_client(restored, find_user(f"{login}@example.org"))

    rows = rows_in(client_of("finance").get("/proposals.csv?stage=awarded"))
    assert [(row["Title"], row["Amount"]) for row in rows] == [
        ("Libraries by tram", "48500.00"),
        ("Clinics by bus", "48500.00"),
    ]
    for number in (1, 2):
        assert "two towns" not in client_of("pi").get(f"/proposals/{number}/details").text
