"""The texts and ids of a team's items are its own, unless it shares them."""

import csv
import json
from datetime import timedelta
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

import pytest
import sqlalchemy as sa

from app.demo.labels import fictional_labels
from app.jobs.periodic import purging
from app.jobs.running import run_waiting_jobs
from app.models.accounts import Scope, User
from app.models.base import Base, now
from app.models.evidence import Artifact, Snapshot
from app.models.proposals import Purpose, Upload
from app.models.review.panel import NewConcern
from app.services.database import db, transaction
from app.services.isolation import Finished, compute_here
from app.workflow.accounts.tokens import create_token
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, finish_computation, start_computation
from app.workflow.proposals.revisions import freeze_draft
from app.workflow.proposals.uploads import upload_file
from app.workflow.reporting.verification import record_faults
from app.workflow.review import withdrawals
from config import Settings
from tests.support.client import pdf_text, text_of
from tests.support.installations import opened
from tests.support.juries import start_jury

# In every text and every id.
MARK = "zqsecret"
RELEASED = Path(__file__).parents[2] / "workflow/admin/installations/schema-0003.zip"


def marked_labels():
    rows, written = list(csv.DictReader(StringIO(fictional_labels().decode()))), StringIO()
    writer = csv.DictWriter(written, rows[0].keys())
    writer.writeheader()
    for row in rows:
        writer.writerow(row | {"item": MARK + row["item"], "text": f"{row['text']} {MARK}"})
    return written.getvalue().encode()


def read(answer):
    assert answer.status_code == 200
    if answer.mimetype == "application/zip":
        archive = ZipFile(BytesIO(answer.data))
        held = ((name, archive.read(name)) for name in archive.namelist())
        return " ".join(pdf_text(each) if ".pdf" in name else each.decode() for name, each in held)
    return pdf_text(answer.data) if answer.mimetype == "application/pdf" else answer.text


def tables_holding(text):
    return [
        name
        for name, table in Base.metadata.tables.items()
        if any(text in str(cell) for row in db.session.execute(table.select()) for cell in row)
    ]


def keep_no_tables(app):
    app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(
        update={"purge_tables_after_days": 0}
    )


def test_a_jurys_texts_reach_others_only_while_shared_and_go_with_the_tables(app, desk, client_of):
    proposal, reader = desk.proposal_at("preparing"), desk.panelists[0]
    jury = start_jury(desk, proposal, marked_labels())
    finish_computation(jury.computation_id, compute_here("jury", jury.computation.provenance))
    desk.advance(proposal, "preparing", "in_review")
    desk.review(proposal, reader, concerns=(NewConcern(text="Who?", theme="stakeholders"),))
    team, panel, auditor = map(client_of, (desk.pi, reader, desk.auditor))
    here = f"/proposals/{proposal.id}"
    page = f"{here}/evidence/{jury.id}"
    what_if = f"{page}/jury/what-if"
    pages = [page, f"{page}?revision=2", f"{what_if}?item=1", f"{what_if}?find=grandpa"]

    def showing(client, urls):
        return [url for url in urls if MARK in read(client.get(url))]

    assert showing(team, pages) == pages
    assert showing(panel, [*pages, f"{page}.pdf", f"{here}/review", f"{here}/comparison"]) == []
    assert showing(client_of(desk.chair), [f"{here}/packet.pdf?evidence=full"]) == []
    assert showing(auditor, [f"{here}/record/dossier.zip"]) == []
    for person, sees in ((desk.pi, True), (desk.officer, False)):
        token = create_token(person, "Test", [Scope.READ], timedelta(days=1))
        answer = app.test_client().get(
            f"/api/v1{here}/artifacts/{jury.id}", headers={"Authorization": f"Bearer {token}"}
        )
        assert (MARK in read(answer)) == sees
    # Whether a search finds anything would tell what the texts say.
    assert "found" not in text_of(panel.get(f"{what_if}?find=grandpa"))
    assert "The verdict on item number 1" in text_of(panel.get(f"{what_if}?item=1"))
    assert "Only your team sees" in text_of(team.get(page))
    assert panel.press(f"{page}/texts", share="yes").status_code == 403

    assert team.press(f"{page}/texts", share="yes").status_code == 303
    assert showing(panel, [*pages, f"{here}/review"]) == [*pages, f"{here}/review"]
    assert tables_holding(MARK) == ["computations"]
    team.press(f"{page}/texts", share="no")
    assert showing(panel, pages) == []

    team.press(f"{page}/texts", share="yes")
    withdrawals.withdraw(desk.pi, proposal.id, "")
    keep_no_tables(app)
    purging.run()
    assert showing(team, pages[:2]) == showing(auditor, pages[:2]) == tables_holding(MARK) == []
    assert "Verdicts that change" in text_of(auditor.get(page))


def test_the_names_of_watermarked_texts_are_shared_table_by_table(
    desk, client_of, app, models_seem_installed
):
    proposal = desk.proposal_at("preparing")
    app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(update={"models": ["tiny"]})
    audit = add_artifact(desk.pi, proposal.id, "watermark")
    page = f"/proposals/{proposal.id}/evidence/{audit.id}"
    figures = dict.fromkeys(("scored_count", "marked_share", "median_z", "threshold"), 1)
    figures |= {"headline": "Found.", "reading": [], "interval": [0, 1]}
    figures |= {"distribution": [{"lower": None, "upper": 0, "texts": 1}]}
    figures |= {"texts": {MARK: {"z": 5, "scored_tokens": 9, "green_tokens": 8, "is_marked": True}}}

    def compute(table):
        upload = upload_file(desk.pi, proposal.id, Purpose.TABLE, "texts.csv", BytesIO(table))
        inputs, options = {"texts": Chosen(upload.id)}, {"tokenizer": "tiny", "key": 1}
        started = start_computation(desk.pi, proposal.id, audit.id, inputs, options)
        finish_computation(started.id, Finished(figures))

    compute(b"id,text\na,The first table.\n")
    client_of(desk.pi).press(f"{page}/texts", share="yes")
    compute(b"id,text\na,Another table.\n")
    desk.advance(proposal, "preparing", "in_review")
    own = text_of(client_of(desk.pi).get(page))
    assert (MARK in own, "are still shared" in own) == (True, True)
    shown = text_of(client_of(desk.officer).get(page))
    assert (MARK in shown, "Text 1" in shown) == (False, True)


@pytest.mark.full
def test_what_the_first_release_sealed_is_hidden_on_every_way_out(esr, tmp_path, monkeypatch):
    settings = Settings(data_dir=tmp_path / "restored")
    monkeypatch.setenv("ESR_DATA_DIR", str(settings.data_dir))
    assert esr("restore", RELEASED).exit_code == 0
    with opened(settings) as app:
        sealed = db.session.scalars(sa.select(Snapshot).where(Snapshot.text.contains('"flips"')))
        snapshot = sealed.first()
        number, digest = snapshot.proposal_id, snapshot.digest
        text = json.loads(snapshot.text)["result"]["effect"]["flips"][0]["text"]
        jury = db.session.scalar(sa.select(Artifact).filter_by(proposal_id=number, kind="jury"))
        email = next(each.email for each in db.session.scalars(sa.select(User)) if each.is_auditor)
        auditor, here = app.test_client(), f"/proposals/{number}"
        auditor.submit("/login", {"email": email, "password": "fictional"})
        page = f"{here}/evidence/{jury.id}"
        for url in (page, f"{page}/jury/what-if", f"{here}/record/dossier.zip"):
            assert text not in read(auditor.get(url))
        archive = ZipFile(BytesIO(auditor.get(f"{here}/record/dossier.zip").data))
        assert json.loads(archive.read("manifest.json"))["faults"] == []
        assert f"evidence/{digest}.without-texts.json" in archive.namelist()

        auditor.press(f"{here}/record/recompute", digest=digest)
        run_waiting_jobs()
        assert "The method has changed" in text_of(auditor.get(f"{here}/record"))
        # Sent again unchanged, it must not count as changed evidence.
        with transaction():
            assert digest in [each.digest for each in freeze_draft(jury.proposal).evidence]
        # A row that was sealed into the one chain of that release carries on in the team's.
        with transaction():
            db.session.scalar(sa.select(Upload).filter_by(proposal_id=number)).purged_at = now()
        assert record_faults([number]) == []
