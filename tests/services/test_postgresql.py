"""Moving to PostgreSQL, and living through its restart."""

import subprocess

import pytest
import sqlalchemy as sa

from app.factory import create_core
from app.models.accounts import User
from app.models.base import Base
from app.models.core import Job, Worker
from app.models.proposals import Proposal
from app.services import queue
from app.services.copying import copy_database
from app.services.database import db, transaction
from app.workflow.proposals import drafts
from app.workflow.reporting.verification import verify_everything
from benchmarks.visiting import Visitor
from tests.support.client import text_of
from tests.support.desk import PASSWORD
from tests.support.server import ESR, environment_for, eventually, free_port, running

pytestmark = pytest.mark.full


@pytest.fixture
def settings(migrated_at):
    """On SQLite, whichever database the other tests are on."""
    return migrated_at(None)


@pytest.fixture
def run(app, settings):
    def run_esr(command, url):
        db.session.rollback()
        db.engine.dispose()
        environment = environment_for(settings.data_dir, url)
        return subprocess.run([ESR, command], env=environment, capture_output=True, text=True)

    return run_esr


def on(url, settings):
    return create_core(settings.model_copy(update={"database_url": url}))


def all_rows():
    return {
        table.name: db.session.execute(sa.select(table).order_by(*table.primary_key)).all()
        for table in Base.metadata.sorted_tables
        if table.name != "jobs"
    }


def test_a_move_keeps_every_row_and_job_and_can_be_copied_back(desk, run, settings, postgresql_url):
    desk.proposal_at("awarded", title="Žluťoučký 公交 🚌")
    desk.proposal_at("decided")
    last = desk.proposal_at("draft").id
    # As if one more draft had been started, and deleted.
    with transaction():
        db.session.execute(sa.text("UPDATE sqlite_sequence SET seq = seq + 1"))
    before, pi_id, round_id = all_rows(), desk.pi.id, desk.round.id

    moved = run("move", postgresql_url)
    assert (moved.returncode, "all is in order" in moved.stdout) == (0, True), moved.stderr
    assert "has moved to PostgreSQL" in run("worker", None).stderr

    back = on(f"sqlite:///{settings.data_dir}/back.sqlite3", settings)
    copy_database(on(postgresql_url, settings), back)
    for copy in (on(postgresql_url, settings), back):
        with copy.app_context():
            assert all_rows() == before
            assert verify_everything().faults == []
            assert db.session.scalar(sa.text("SELECT count(*) FROM search_texts")) == 3
            waiting = db.session.scalars(sa.select(Job.id).filter_by(state="waiting")).all()
            queued = [each.input["args"][0] for each in queue.client().list_workflows()]
            assert sorted(queued) == sorted(waiting) != []
            pi = db.session.get_one(User, pi_id)
            assert drafts.start_proposal(pi, round_id, "Next").id == last + 2


def test_a_move_is_refused_where_it_could_lose_data(app, desk, run, settings, postgresql_url):
    assert "Set ESR_DATABASE_URL" in run("move", None).stderr
    with running("serve", settings.data_dir, until="ESR Desk is at"):
        assert "still running" in run("move", postgresql_url).stderr
    copy_database(app, on(postgresql_url, settings))
    eventually(lambda: "already holds data" in run("move", postgresql_url).stderr, seconds=60)
    assert run("verify", None).returncode == 0


def test_a_host_without_the_shared_folder_refuses_to_start(
    app, desk, settings, postgresql_url, tmp_path
):
    copy_database(app, on(postgresql_url, settings))
    environment = environment_for(tmp_path / "unmounted", postgresql_url)
    for command in (["serve", "--port", str(free_port())], ["worker"]):
        host = subprocess.run([ESR, *command], env=environment, capture_output=True, timeout=120)
        assert (host.returncode, b"must share one data folder" in host.stderr) == (2, True)


def test_a_restart_of_the_database_is_explained_and_nothing_is_lost(
    app, desk, settings, postgresql, postgresql_url
):
    draft, decided = desk.proposal_at("draft").id, desk.proposal_at("recommended").id
    live = on(postgresql_url, settings)
    copy_database(app, live)
    serving = running(
        "serve", settings.data_dir, until="ESR Desk is at", ESR_DATABASE_URL=postgresql_url
    )
    with serving as (address, _), live.app_context():
        pi, officer = (Visitor([address], user.email, PASSWORD) for user in (desk.pi, desk.officer))
        page = f"/proposals/{draft}/details"
        form = pi.form_at(page) | {"title": "Typed in the outage", "amount": "1000"}
        eventually(lambda: db.session.scalar(sa.select(Worker.id)))
        db.session.rollback()

        postgresql.stop()
        try:
            refused = pi.send(page, form)
        finally:
            postgresql.start()
        assert refused.status == 503
        assert "The database cannot be reached." in text_of(refused)
        assert "Typed in the outage" in refused.text

        assert pi.send(page, form).status == 303
        assert db.session.get_one(Proposal, draft).title == "Typed in the outage"
        decision = f"/proposals/{decided}/decision"
        assert officer.send(decision, officer.form_at(decision) | {"outcome": "go"}).status == 303
        eventually(lambda: "/release" in officer.send(decision).text)
        assert verify_everything().faults == []
