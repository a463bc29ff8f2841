"""The page on which someone waits for a long PDF."""

import pytest
from playwright.sync_api import expect

from app.models.core import Event
from app.services.database import db
from app.services.printing.cache import Entry
from app.web.core import pdfs
from app.workflow.core.tags import Tag
from tests.support.browser import PHONE, accessibility_faults

ZIP = "/proposals/1/record/dossier.zip"


@pytest.mark.full
@pytest.mark.parametrize("has_script", [True, False])
def test_the_page_updates_itself_and_delivers_the_file_once(desk, page_of, monkeypatch, has_script):
    monkeypatch.setattr(pdfs, "BROWSER_SECONDS", 0)
    desk.proposal_at("submitted")
    page = page_of(desk.auditor, java_script_enabled=has_script)
    # As if another host had begun it, and then died.
    claim = Entry(1, desk.auditor.id, ZIP).claim("key")
    with claim.lock:
        page.goto(ZIP)
        claim.report("312 pages laid out so far.")
        expect(page.get_by_text("312 pages laid out so far.")).to_be_visible(timeout=30_000)
        if has_script:
            page.set_viewport_size(PHONE)
            assert accessibility_faults(page) == []
        with page.expect_download(timeout=120_000) as download:
            claim.lock.close()
    assert download.value.suggested_filename == "ESR-0001 dossier.zip"
    expect(page.get_by_role("heading", name="Your file is ready")).to_be_visible()
    assert db.session.query(Event).filter_by(tag=Tag.DOWNLOAD_MADE).count() == 1
