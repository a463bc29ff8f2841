"""PDFs that are made on request: their progress, limits, reuse and removal."""

import os
import re
import threading
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import func, select

from app.jobs.periodic import sweeping
from app.jobs.running import run_waiting_jobs
from app.models.core import Event
from app.models.proposals import Purpose
from app.services import pdf
from app.services.database import db, transaction
from app.services.printing import cache, lanes
from app.web.core import pdfs
from app.workflow.core.tags import Tag
from app.workflow.evidence.artifacts import add_artifact, remove_artifact, rename_artifact
from app.workflow.evidence.wrong_uploads import remove_upload
from app.workflow.proposals.deletions import delete_draft
from app.workflow.proposals.uploads import upload_file
from tests.support.client import pdf_text, text_of
from tests.support.server import eventually

PDF = "/proposals/1/evidence/1.pdf"
DOSSIER = "/proposals/1/record/dossier"
BROWSER = {"Accept": "text/html,*/*;q=0.8"}


@pytest.fixture
def pi(desk, client_of):
    add_artifact(desk.pi, desk.draft(desk.pi).id, "model_card", "A fictional card")
    return client_of(desk.pi)


@pytest.fixture
def kept(settings):
    return lambda: list(settings.data_dir.glob("pdfs/*/*.pdf"))


@pytest.fixture
def hold(monkeypatch):
    """`hold(lane)` keeps PDFs waiting there until what it returns is called."""
    monkeypatch.setattr(pdfs, "BROWSER_SECONDS", 0)
    released = threading.Event()

    def occupy(lane):
        with lane.turn(lanes._Order(_Nobody(), pdf.Document(""), None)):
            released.wait()

    def start(lane):
        threading.Thread(target=occupy, args=(lane,), daemon=True).start()
        eventually(lambda: lane.orders)
        return released.set

    yield start
    released.set()
    eventually(lambda: not (lanes._short.orders or lanes._long.orders))


class _Nobody:
    entry = property(lambda self: self)
    user_id = None

    def report(self, progress):
        return True


def downloads():
    return db.session.scalar(select(func.count(Event.id)).filter_by(tag=Tag.DOWNLOAD_MADE))


def link_of(page, text):
    return unescape(re.search(rf'href="([^"]*)">{text}<', page.text)[1])


def test_a_browser_sees_its_place_and_then_gets_the_file_which_is_recorded_once(pi, hold):
    release = hold(lanes._short)
    waiting = pi.get(PDF, headers=BROWSER)
    watch = link_of(waiting, "Check again")
    assert waiting.status_code == 202
    eventually(lambda: "waiting behind 1 other PDF" in text_of(pi.get(watch)))

    release()
    eventually(lambda: "Your file is ready" in text_of(pi.get(watch)))
    address = link_of(pi.get(watch), "download it")
    assert downloads() == 0
    assert "A fictional card" in pdf_text(pi.get(address, headers=BROWSER).data)
    assert downloads() == 1


def test_a_pdf_is_reused_until_what_it_shows_changes(desk, pi, hold, kept):
    first = pi.get(PDF).data
    release = hold(lanes._short)
    assert pi.get(PDF, headers=BROWSER).data == first

    rename_artifact(desk.pi, 1, 1, "Another name")
    assert pi.get(PDF, headers=BROWSER).status_code == 202
    # It changes again while it is being made.
    rename_artifact(desk.pi, 1, 1, "The last name")
    release()
    assert "The last name" in pdf_text(pi.get(PDF).data)
    assert len(kept()) == 1


def test_a_kept_pdf_is_only_for_those_who_may_see_it_now(desk, pi, client_of):
    assert pi.get(PDF).mimetype == "application/pdf"
    assert client_of(desk.auditor).get(PDF).status_code == 404
    remove_artifact(desk.pi, 1, 1)
    assert [pi.get(url).status_code for url in (PDF, f"{PDF}?progress=1")] == [404, 404]


def test_a_long_pdf_holds_up_no_short_one_and_nobody_queues_many(desk, pi, hold, monkeypatch):
    hold(lanes._long)
    with monkeypatch.context() as patch:
        patch.setattr(lanes, "SHORT_CHARACTERS", 0)
        assert pi.get(PDF, headers=BROWSER).status_code == 202
    for title in ("Short", "One too many"):
        add_artifact(desk.pi, 1, "datasheet", title)
    assert "Short" in pdf_text(pi.get("/proposals/1/evidence/2.pdf").data)

    monkeypatch.setattr(lanes, "MOST_EACH", 1)
    refused = pi.get("/proposals/1/evidence/3.pdf")
    assert (refused.status_code, "Ask again when one" in text_of(refused)) == (409, True)
    cache.discard_pdfs(1)


def test_a_removed_table_or_deleted_draft_leaves_no_pdf(desk, pi, hold, settings, kept):
    table = upload_file(desk.pi, 1, Purpose.TABLE, "labels.csv", BytesIO(b"a,b\n1,2\n"))
    pi.get(PDF)
    assert len(kept()) == 1
    remove_upload(desk.pi, 1, table.id)
    assert kept() == []

    release = hold(lanes._short)
    pi.get(PDF, headers=BROWSER)
    eventually(lambda: len(lanes._short.orders) == 2)
    delete_draft(desk.pi, 1)
    release()
    eventually(lambda: not (lanes._short.orders or lanes._long.orders))
    assert list(settings.data_dir.glob("pdfs/*")) == []


def test_kept_pdfs_are_bounded_in_size_and_swept(desk, pi, kept, monkeypatch):
    add_artifact(desk.pi, 1, "datasheet")
    monkeypatch.setattr(cache, "MOST_BYTES", len(pi.get(PDF).data) * 1.5)
    second = pi.get("/proposals/1/evidence/2.pdf").data
    sweeping.run()
    (path,) = kept()
    assert path.read_bytes() == second

    os.utime(path, (0, 0))
    sweeping.run()
    assert kept() == []


def test_a_very_long_text_loses_nothing_on_paper():
    words = [f"<{each}&" for each in range(2000)]
    html = pdf.render_html("paper.html").replace(
        "<body>", f'<body><div class="written">{pdf.escape(" ".join(words))}</div>'
    )
    assert re.findall(r"<\d+&", pdf_text(pdf.typeset(pdf.Document(html)))) == words


@pytest.mark.full
class TestPastALimit:
    @pytest.fixture
    def settings(self, settings):
        return settings.model_copy(update={"pdf_megabytes": 1})

    def test_the_page_says_why_and_what_to_do_and_letters_are_still_written(self, desk, pi):
        failed = pi.get(PDF)
        assert failed.status_code == 409
        assert "stopped at this server's limit of 1 MB of memory" in text_of(failed)
        assert "A fictional card" in text_of(pi.get(link_of(failed, "Read it as a page")))
        assert downloads() == 0

        proposal = desk.proposal_at("decided")
        run_waiting_jobs()
        assert proposal.decisions[-1].letter is not None


@pytest.mark.full
def test_a_dossier_is_reused_but_never_stale_and_its_zip_can_do_without_it(desk, client_of, hold):
    desk.proposal_at("submitted")
    auditor = client_of(desk.auditor)
    first = auditor.get(f"{DOSSIER}.pdf").data
    assert re.search(rf"{desk.auditor.name}, \d+ \w+ \d{{4}}, \d\d:\d\d", pdf_text(first))

    release = hold(lanes._short)
    assert auditor.get(f"{DOSSIER}.pdf", headers=BROWSER).data == first
    names = ZipFile(BytesIO(auditor.get(f"{DOSSIER}.zip?pdf=no").data)).namelist()
    assert ("chain.json" in names, "dossier.pdf" in names) == (True, False)

    release()
    # A name is in no chain, so the record's latest seal stays the same.
    with transaction():
        desk.pi.name = "Fictional Newname"
    assert "Fictional Newname" in pdf_text(auditor.get(f"{DOSSIER}.pdf").data)
