"""Where SQLite has the WAL-reset bug, no checkpoint runs beside a writer."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from app.services import sqlite
from app.services.database import db, transaction
from config import Settings


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 40, 1))
    return Settings(data_dir=tmp_path)


def test_the_versions_with_the_bug_are_known(monkeypatch):
    affected = [(3, 40, 1), (3, 44, 5), (3, 45, 1), (3, 46, 7), (3, 50, 6), (3, 51, 2)]
    for version in (*affected, (3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)):
        monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
        assert sqlite.has_wal_reset_bug() == (version in affected)


def test_an_engine_that_a_library_makes_gets_our_settings(app):
    engine = sa.create_engine(db.engine.url)
    with engine.connect() as connection:
        for pragma, value in (("wal_autocheckpoint", 0), ("secure_delete", 1)):
            assert connection.exec_driver_sql(f"PRAGMA {pragma}").scalar() == value
    engine.dispose()


def test_the_log_stays_short_with_no_worker_and_is_copied_under_the_write_lock(app, monkeypatch):
    checkpoint, refusals, sizes = sqlite.checkpoint, [], []

    def beside_a_rival(writer):
        rival = sqlite3.connect(db.engine.url.database, timeout=0)
        with closing(rival), pytest.raises(sqlite3.OperationalError) as refusal:
            rival.execute("BEGIN IMMEDIATE")
        refusals.append(str(refusal.value))
        checkpoint(writer)

    monkeypatch.setattr(sqlite, "checkpoint", beside_a_rival)
    db.session.execute(sa.text("CREATE TABLE blobs (content)"))
    for _ in range(10):
        with transaction():
            db.session.execute(sa.text("INSERT INTO blobs VALUES (zeroblob(1500000))"))
        sizes.append(sqlite.log_of(db.session.connection()).stat().st_size // 1_500_000)
    assert sizes == [1, 2, 3, 1, 2, 3, 1, 2, 3, 1]
    assert refusals == ["database is locked"] * 3
    assert db.session.scalar(sa.text("SELECT count(*) FROM blobs")) == 10
