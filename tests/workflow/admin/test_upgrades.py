"""Every installation that was kept from an earlier schema must still open whole."""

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
from app.models.base import Base
from app.services.archives import DATABASE
from app.services.database import db
from config import Settings
from tests.support.installations import opened

KEPT = sorted((Path(__file__).parent / "installations").glob("schema-*.zip"))
each_kept = pytest.mark.parametrize("archive", KEPT, ids=lambda path: path.stem)


@pytest.fixture
def restored(archive, esr_on, tmp_path, request):
    url = request.getfixturevalue("postgresql_url") if request.config.option.postgresql else None
    settings = Settings(data_dir=tmp_path / "restored", database_url=url)
    result = esr_on(settings, "restore", archive)
    assert (result.exit_code, "all is in order" in result.stdout) == (0, True), result.output
    with opened(settings) as app:
        yield app


def test_an_installation_is_kept():
    assert KEPT


@each_kept
def test_it_migrates_and_verifies_with_every_row_there_and_readable(archive, restored, tmp_path):
    with ZipFile(archive) as packed:
        original = packed.extract(DATABASE, tmp_path)
    with closing(sqlite3.connect(original)) as before:
        names = {name for (name,) in before.execute("SELECT name FROM sqlite_master")}
        for name in sorted(names & set(Base.metadata.tables)):
            (count,) = before.execute(f'SELECT count(*) FROM "{name}"').fetchone()
            rows = db.session.execute(sa.select(Base.metadata.tables[name])).all()
            assert len(rows) == count, name


@pytest.mark.full
@each_kept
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
