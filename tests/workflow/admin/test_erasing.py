"""What was deleted is gone from the bytes of SQLite's files too."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from app.factory import create_core
from app.jobs.periodic import erasing, purging
from app.jobs.running import run_waiting_jobs
from app.models.base import now
from app.models.proposals import Upload
from app.services import erasing as service
from app.services.database import db, transaction
from app.services.isolation import Finished
from app.services.schema import migrate
from app.workflow.evidence.computations import finish_computation
from app.workflow.proposals.deletions import delete_draft
from app.workflow.proposals.drafts import save_draft
from app.workflow.staffing.teams import add_collaborator
from tests.support.client import text_of
from tests.support.installations import TABLE
from tests.support.juries import start_jury


@pytest.fixture
def settings(settings):
    """On SQLite, also where the other tests run on PostgreSQL."""
    on_sqlite = settings.model_copy(update={"database_url": None})
    if settings.database_url:
        migrate(create_core(on_sqlite))
    return on_sqlite


def on_disk(settings, *words):
    """The index leaves out the letters with which the word before it starts too."""
    held = b"".join(each.read_bytes() for each in settings.data_dir.glob("esr.sqlite3*"))
    return [word for word in words if word[2:].encode() in held]


def reword(desk, draft, title, abstract):
    details = draft.draft.writing.details.model_copy(update={"title": title, "abstract": abstract})
    save_draft(desk.pi, draft.id, "details", details)


@pytest.mark.parametrize("size", ["small", "large"])
def test_no_wording_of_a_deleted_draft_stays(desk, settings, client_of, monkeypatch, size):
    if size == "large":
        for name in ("_MOST_ROWS_TO_REBUILD", "_MOST_BYTES_TO_VACUUM", "_PAUSE_SECONDS"):
            monkeypatch.setattr(service, name, 0)
        monkeypatch.setattr(service, "_PAGES_A_STEP", 1)
    kept, draft = desk.proposal_at("draft"), desk.proposal_at("draft")
    reword(desk, kept, "Wombat burrows", " ".join(f"w{each}" for each in range(1000)))
    reword(desk, draft, "Quokka smiles", "On the xylophone.")
    reword(desk, draft, "Jabberwock", "On zeppelins.")
    add_collaborator(desk.pi, draft.id, name="Yggdrasil", email="kim@example.org")
    words = ["quokka", "xylophone", "jabberwock", "zeppelins", "yggdrasil"]
    assert on_disk(settings, *words) == words

    delete_draft(desk.pi, draft.id)
    run_waiting_jobs()
    assert on_disk(settings, "wombat", *words) == ["wombat"]
    assert "Wombat burrows" in text_of(client_of(desk.pi).get("/proposals?q=w999"))


def test_what_an_earlier_release_left_goes_with_the_hourly_run(desk, settings):
    with transaction():
        db.session.execute(sa.text("INSERT INTO search_texts(rowid, heading) VALUES (9, 'quokka')"))
    with transaction():
        db.session.execute(sa.text("DELETE FROM search_texts WHERE rowid = 9"))
    db.session.close()
    db.engine.dispose()
    assert on_disk(settings, "quokka") == ["quokka"]
    erasing.run()
    assert on_disk(settings, "quokka") == []


def test_a_purged_text_goes_with_the_hourly_run(desk, settings):
    computation_id = start_jury(desk, desk.proposal_at("draft"), TABLE).computation_id
    finish_computation(computation_id, Finished(error="Row 2 says quokka."))
    with transaction():
        long_ago = now() - timedelta(days=4000)
        db.session.scalars(sa.select(Upload)).one().created_at = long_ago
        desk.round.proposals_due_at = long_ago
    purging.run()
    assert on_disk(settings, "quokka") == ["quokka"]
    erasing.run()
    assert on_disk(settings, "quokka") == []
