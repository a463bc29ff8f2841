import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
import sqlalchemy as sa

from app.errors import InputError
from app.factory import create_core
from app.models.accounts import User
from app.services import schema
from app.services.database import db, transaction
from config import Settings
from tests.support.server import ESR, environment_for

NEXT_MIGRATION = """
from alembic import op
revision, down_revision = "next", "{head}"
def upgrade():
    op.execute("UPDATE users SET name = 'Renamed'")
    op.execute("{then}")
"""


@pytest.fixture
def release_with(desk, tmp_path, monkeypatch):
    """Become a later release, whose one new migration renames everyone and then runs some SQL."""

    def become(then):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        head = db.session.scalar(sa.text("SELECT version_num FROM alembic_version"))
        (folder / "next.py").write_text(NEXT_MIGRATION.format(head=head, then=then))
        monkeypatch.setattr(schema, "MIGRATIONS", folder)
        return head

    return become


def names():
    return set(db.session.scalars(sa.select(User.name)))


def test_the_migrations_make_what_the_models_say(app):
    differences = schema.alembic_for(app).compare_metadata()
    assert differences == [], "Run `make migration`."


def test_an_upgrade_keeps_a_copy_of_a_sqlite_database(release_with, settings):
    before, head = names(), release_with("SELECT 1")
    schema.migrate(create_core(settings))
    assert names() == {"Renamed"}
    copies = [path.name for path in settings.data_dir.glob("esr.schema-*")]
    assert copies == ([] if settings.database_url else [f"esr.schema-{head}.sqlite3"])
    for name in copies:
        with closing(sqlite3.connect(settings.data_dir / name)) as copy:
            assert {name for (name,) in copy.execute("SELECT name FROM users")} == before


def test_a_migration_that_fails_changes_nothing(release_with, settings):
    before = names()
    release_with("SELECT * FROM nowhere")
    with pytest.raises(sa.exc.DBAPIError):
        schema.migrate(create_core(settings))
    assert names() == before


def test_a_database_from_a_newer_release_is_refused(app, settings):
    with transaction():
        db.session.execute(sa.text("UPDATE alembic_version SET version_num = 'later'"))
    with pytest.raises(InputError, match="upgraded by a newer ESR Desk"):
        schema.migrate(create_core(settings))


@pytest.mark.parametrize("url", ["mysql://esr@/esr", "postgresql://h:port/esr", "sqlite://", "esr"])
def test_an_address_that_cannot_be_used_is_refused(url, tmp_path):
    with pytest.raises(InputError, match="should look like postgresql://"):
        create_core(Settings(data_dir=tmp_path, database_url=url))


def test_a_server_that_is_not_there_is_named_without_the_password(tmp_path):
    url = f"postgres://esr:hunter2@/esr?host={tmp_path}"
    with pytest.raises(InputError, match="cannot be opened") as refusal:
        schema.migrate(create_core(Settings(data_dir=tmp_path, database_url=url)))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.full
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_cannot_hold_every_script_is_refused(postgresql, tmp_path, encoding):
    name = encoding.lower()
    postgresql.execute(
        f"CREATE DATABASE {name} OWNER esr TEMPLATE template0 "
        f"ENCODING {encoding!r} LOCALE_PROVIDER libc"
    )
    url = f"postgresql://esr@/{name}?host={postgresql.folder}"
    with pytest.raises(InputError, match="--encoding=UTF8"):
        schema.migrate(create_core(Settings(data_dir=tmp_path, database_url=url)))


@pytest.mark.full
@pytest.mark.hosts
def test_hosts_that_start_together_migrate_once(tmp_path, request):
    on_postgresql = request.config.getoption("--postgresql")
    url = request.getfixturevalue("postgresql_url") if on_postgresql else None
    environment = environment_for(tmp_path, url)
    commands = [[ESR, "users", "invite", f"host{each}@example.org", "Host"] for each in range(4)]
    hosts = [subprocess.Popen(command, env=environment) for command in commands]
    assert [host.wait() for host in hosts] == [0] * 4
    with create_core(Settings(data_dir=tmp_path, database_url=url)).app_context():
        assert db.session.scalar(sa.select(sa.func.count(User.id))) == 4
