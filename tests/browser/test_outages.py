"""A full disk and a stopped database, under a real server: each says so, and nothing is lost."""

import os
import resource
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, text

from app.models.accounts import User
from app.models.decisions import Letter
from app.models.proposals import Proposal
from app.services.database import db
from app.workflow.admin import backups
from app.workflow.decisions import deciding
from app.workflow.reporting.verification import verify_everything
from config import Settings
from tests.support.browser import accessibility_faults, press
from tests.support.desk import PASSWORD
from tests.support.disks import small_disk
from tests.support.installations import opened
from tests.support.pdfs import chosen_pdf
from tests.support.postgresql import cluster
from tests.support.server import running

pytestmark = pytest.mark.full

PATIENCE = 60_000


def environment_of(settings):
    return {"ESR_DATABASE_URL": settings.database, "ESR_DATA_DIR": str(settings.data_dir)}


def command(settings, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "app.cli", *arguments],
        env=os.environ | environment_of(settings),
        capture_output=True,
        text=True,
        **options,
    )


@pytest.fixture
def live_through(app, desk, visitors, tmp_path):
    """Write a proposal on a server with these settings, before, during and after an outage."""
    number, scored = desk.proposal_at("draft").id, desk.proposal_at("scored").id
    backups.back_up(app, tmp_path / "start.zip")

    def run(settings, outage, message):
        backups.restore(settings, tmp_path / "start.zip")
        server = running("serve", settings.data_dir, until="is at", **environment_of(settings))
        with server as (address, _):
            typing = visitors(address)
            typing.goto(f"/proposals/{number}/statement")
            typing.get_by_label("Email address").fill(desk.pi.email)
            typing.get_by_label("Password").fill(PASSWORD)
            press(typing, "Sign in")
            sending = typing.context.new_page()
            sending.goto(f"/proposals/{number}/details")
            with outage():
                typing.get_by_label("Who is affected?").fill("Typed in the outage.")
                expect(typing.locator(".save-state")).to_contain_text(message, timeout=PATIENCE)
                sending.get_by_label("Abstract").fill("Sent in the outage.")
                sending.get_by_label("The full proposal").set_input_files(chosen_pdf())
                expect(sending.locator(".upload-state")).to_contain_text(message, timeout=PATIENCE)
                press(sending, "Save and continue")
                for words in (message, "Sent in the outage.", "choose plan.pdf again", "request"):
                    expect(sending.locator("main")).to_contain_text(words)
                assert accessibility_faults(sending) == []

            expect(typing.locator(".save-state")).to_have_text("Saved", timeout=PATIENCE)
            press(sending, "Send it again")
            assert typing.request.get("/healthz").status == 200
            with opened(settings):
                writing = db.session.get(Proposal, number).draft.writing
                assert writing.details.abstract == "Sent in the outage."
                assert writing.statement.risks[0].affected == "Typed in the outage."
                officer = db.session.get(User, desk.officer.id)
                deciding.decide_on_merit(officer, scored, select_it=False, reasons="Too vague.")
                give_up_at = time.monotonic() + 120
                while not db.session.scalar(select(Letter.id)):
                    assert time.monotonic() < give_up_at, "The worker did not recover."
                    time.sleep(0.2)
                assert verify_everything().faults == []

    return run


def test_a_full_disk(live_through, tmp_path):
    settings = Settings(data_dir=tmp_path / "disk" / "data", database_url=None)
    with small_disk(tmp_path / "disk") as full:

        @contextmanager
        def outage():
            with opened(settings):
                # SQLite would otherwise go on for a while in the room that its log already has.
                db.session.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))
            with full():
                yield

        live_through(settings, outage, "The server's disk is full.")


def test_a_database_that_stops_and_starts_again(live_through, tmp_path):
    with cluster(durable=False) as server:
        settings = Settings(data_dir=tmp_path / "host", database_url=server.create_database())

        @contextmanager
        def outage():
            server.stop()
            try:
                yield
                for arguments in (["backup", tmp_path / "never.zip"], ["verify"]):
                    result = command(settings, *arguments)
                    assert result.returncode == 2
                    assert result.stderr.startswith("Error: The database cannot be")
                assert "fault    database" in command(settings, "doctor").stdout
                with opened(settings) as app:
                    answer = app.test_client().get("/healthz")
                    assert (answer.status_code, answer.json["database"]) == (503, "fault")
            finally:
                server.start()

        live_through(settings, outage, "The database cannot be reached.")


def test_a_backup_or_restore_that_runs_out_of_room_leaves_nothing(desk, settings, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (tmp_path / "backups").mkdir()
    archive = tmp_path / "backups" / "esr.zip"
    empty = Settings(data_dir=tmp_path / "restored", database_url=None)
    for where, step, folder in (
        (settings, "backup", archive.parent),
        (empty, "restore", empty.data_dir),
    ):
        refused = command(where, step, archive, preexec_fn=little_room)
        assert (refused.returncode, "disk is full" in refused.stderr) == (2, True), refused.stderr
        assert list(folder.iterdir()) == []
        assert command(where, step, archive).returncode == 0
