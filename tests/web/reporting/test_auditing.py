import hashlib
import json
from io import BytesIO
from zipfile import ZipFile

import pytest
import sqlalchemy as sa
from pypdf import PdfReader

from app.demo.audits import fictional_ratings
from app.demo.funder import in_days
from app.jobs.running import run_waiting_jobs
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.evidence import Computation
from app.models.proposals import Purpose
from app.models.review.panel import NewConcern, Verdict
from app.services import files
from app.services.database import db, transaction
from app.services.isolation import compute_here
from app.workflow.awards import later_cycles
from app.workflow.core.history.records import Stored
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, finish_computation, start_computation
from app.workflow.proposals.uploads import upload_file
from app.workflow.reporting.auditing.recomputing import agreement_of, differences
from app.workflow.rounds import deadlines
from app.workflow.staffing import conflicts
from tests.support.client import pdf_text, text_of
from tests.support.letters import last_letter, pdf_of
from tests.support.officers import in_hours, rows_in, statements_run
from tests.support.panel import change_details, change_risk
from tests.support.pdfs import a_pdf

RECORD = "/proposals/1/record"


@pytest.fixture
def auditor(desk, client_of):
    return client_of(desk.auditor)


@pytest.fixture
def measured(desk):
    """With the panel, and with an audit computed from a table of single annotators' labels."""
    proposal = desk.proposal_at("preparing")
    labels = upload_file(desk.pi, 1, Purpose.TABLE, "labels.csv", BytesIO(fictional_ratings()))
    artifact = add_artifact(desk.pi, 1, "annotators")
    started = start_computation(desk.pi, 1, artifact.id, {"labels": Chosen(labels.id)}, {})
    finish_computation(started.id, compute_here(started.kind, started.provenance))
    return desk.advance(proposal, "preparing", "in_review")


def recomputed(auditor, proposal):
    auditor.press(f"{RECORD}/recompute", digest=proposal.revision.content.evidence[0].digest)
    assert "in the queue" in auditor.get(RECORD).text
    run_waiting_jobs()
    return text_of(auditor.get(RECORD))


def test_a_revision_is_shown_as_it_was_judged_whatever_came_later(desk, auditor, client_of):
    proposal = desk.proposal_at("in_review")
    desk.review(proposal, desk.panelists[0], Verdict.NOT_YET, (NewConcern(text="Who chairs it?"),))
    desk.ask_for_revision(proposal)
    change_risk(desk, proposal, commitment="A resident chairs the group.")
    desk.reply(proposal, "A resident does.")
    desk.send(proposal)
    desk.accept_exceptions(proposal)
    desk.review(proposal, desk.panelists[0], resolve=True)
    desk.review(proposal, desk.panelists[1])
    desk.advance(proposal, "reviewed", "awarded")
    later_cycles.request_amendment(desk.pi, 1, "We add a town.")
    conflicts.declare_conflict(desk.panelists[0], 1, "She was my student.")
    second, third = (text_of(auditor.get(f"{RECORD}/{number}")) for number in (2, 3))
    for shown in ("Phaedra Quill Philosophy Not yet", "Who chairs it?", "A resident does."):
        assert (shown in second, shown in third) == (True, False)
    for shown in ("A resident chairs the group.", "Model card Waived", "Go, GBP 40,000 Released"):
        assert (shown in second, shown in third) == (False, True)
    assert "The record matches its history." in auditor.get(RECORD).text
    others = (desk.pi, desk.chair, desk.officer, desk.finance)
    for page in ("", "/2", "/dossier.pdf", "/dossier.zip"):
        assert {client_of(each).get(RECORD + page).status_code for each in others} == {403}


def test_the_lists_hold_each_exception_and_nothing_of_a_conflicted_auditors(desk, auditor):
    proposal = desk.proposal_at("preparing")
    deadlines.extend_deadline(desk.officer, 1, in_hours(2000), "=Illness: flu.")
    desk.screen_out(proposal)
    later = ExceptionRequest(status=EvidenceStatus.DEFERRED, reason="In May.", due_on=in_days(120))
    desk.write(proposal, "exceptions", proposal.draft.writing.exceptions | {"datasheet": later})
    desk.send(proposal)
    desk.advance(proposal, "in_review", "reviewed")
    conflicts.declare_conflict(desk.panelists[0], 1, "She was my student.")

    def listed(name):
        return [
            (row["Who"], row["Reason"])
            for row in rows_in(auditor.get(f"/auditing.csv?list={name}"))
        ]

    assert [len(listed(name)) for name in ("waivers", "attestations")] == [3, 0]
    assert listed("deferrals") == [("Chidi Nwosu", "In May.")]
    assert listed("extensions") == [("Olga Varga", "'=Illness: flu.")]
    assert listed("late-conflicts") == [("Phaedra Quill", "She was my student.")]
    assert "There are no waivers in this round" in text_of(auditor.get("/auditing?round=2"))
    with statements_run() as for_three:
        assert "Jury composition" in auditor.get("/auditing").text
    with statements_run() as for_one:
        assert "Datasheet, until" in auditor.get("/auditing?list=deferrals").text
    assert len(for_three) == len(for_one)
    conflicts.declare_conflict(desk.auditor, 1, "My sister's.")
    assert listed("waivers") == listed("extensions") == []


def test_a_result_is_computed_again_to_the_same_figures(measured, auditor):
    assert "Same figures" in recomputed(auditor, measured)
    files.path_of(db.session.get(Computation, 1).provenance.inputs["labels"].digest).write_text("a")
    assert "The stored file “labels.csv” was changed." in recomputed(auditor, measured)


@pytest.mark.full
def test_figures_that_do_not_follow_from_their_table_are_found(desk, measured, auditor):
    desk.ask_for_revision(measured)
    with transaction():
        computation = db.session.get(Computation, 1)
        computation.result = computation.result | {"headline": "No bias at all."}
    desk.send(measured)
    page = recomputed(auditor, measured)
    assert ("Other figures" in page, "headline was “No bias at all.”" in page) == (True, True)
    assert "annotator-" not in page


def test_only_a_difference_beyond_rounding_counts():
    then = {"groups": {"a": [0.5, None, 0.25]}, "n": 3}
    now = {"groups": {"a": [0.5 + 1e-12, 0.0, 0.26]}, "n": 3, "added": 1}
    assert list(differences(then, now)) == [
        "groups.a[1] was undefined, and is 0.0.",
        "groups.a[2] was 0.25, and is 0.26.",
    ]


def test_a_reworded_sentence_agrees_only_if_its_numbers_do():
    then = {"headline": "It changes 39 verdicts.", "reading": [], "changed": 39}
    assert agreement_of(then, then | {"headline": "39 verdicts change."}) == "same"
    assert agreement_of(then, then | {"headline": "It changes 3 verdicts."}) == "different"
    assert agreement_of(then, then | {"changed": 3}) == "different"


def test_the_zip_holds_the_record_and_nothing_that_is_the_teams_alone(desk, measured, auditor):
    desk.advance(measured, "in_review", "awarded")
    change_details(desk, measured, abstract="A private thought.")
    upload_file(desk.pi, 1, Purpose.DOCUMENT, "private.pdf", BytesIO(a_pdf()))
    with transaction():
        measured.artifacts[0].workings = {"note": "private workings"}
        computation = db.session.get(Computation, 1)
        options = computation.provenance.options | {"key": "private key"}
        computation.provenance = computation.provenance.model_copy(update={"options": options})
    archive = ZipFile(BytesIO(auditor.get(f"{RECORD}/dossier.zip").data))
    held = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(held.pop("manifest.json"))
    del held["SHA256SUMS"]
    assert manifest["files"] == {
        name: hashlib.sha256(each).hexdigest() for name, each in held.items()
    }
    assert manifest["tables"] == {hashlib.sha256(fictional_ratings()).hexdigest(): "labels.csv"}
    assert (manifest["faults"], manifest["files"]["revisions/2.json"]) == (
        [],
        measured.revision.digest,
    )
    assert held["files/letter-1.pdf"] == pdf_of(last_letter(measured))
    held["dossier.pdf"] = pdf_text(held["dossier.pdf"]).encode()
    assert [
        name for name, each in held.items() if b"private" in each or b"annotator-1" in each
    ] == []

    sealed = {}
    for link in json.loads(held["chain.json"]):
        sealed |= {label: after for label, (_, after) in json.loads(link["changes"]).items()}
    records = (json.loads(each) for name, each in held.items() if name.startswith("records/"))
    digests = {label: Stored(1, (), row).digest for rows in records for label, row in rows.items()}
    assert digests.items() <= sealed.items()
    assert {"reviews/1", "decisions/2", "letters/1"} <= digests.keys()


def test_the_teams_own_work_moves_nothing_that_an_auditor_sees(desk, auditor):
    proposal = desk.proposal_at("preparing")

    def seen():
        archive = ZipFile(BytesIO(auditor.get(f"{RECORD}/dossier.zip").data))
        records = [name for name in archive.namelist() if name.startswith("records/")]
        return text_of(auditor.get(RECORD)), {
            name: json.loads(archive.read(name)) for name in ("chain.json", *records)
        }

    before = seen()
    change_details(desk, proposal, abstract="A private thought.")
    add_artifact(desk.pi, 1, "jury")
    sent, _ = (
        upload_file(desk.pi, 1, Purpose.DOCUMENT, name, BytesIO(a_pdf()))
        for name in ("sent.pdf", "private.pdf")
    )
    assert seen() == before

    change_details(desk, proposal, document=sent.reference)
    desk.advance(proposal, "preparing", "in_review")
    page, held = seen()
    sealed = {}
    for link in held.pop("chain.json"):
        sealed |= {label: after for label, (_, after) in json.loads(link["changes"]).items()}
    shown = {
        label: Stored(1, (), row).digest for rows in held.values() for label, row in rows.items()
    }
    assert "The record matches its history." in page
    assert sealed[f"uploads/{sent.id}"] == shown[f"uploads/{sent.id}"]
    # The chain names no row that the auditor is not shown, but for the start of the draft.
    assert len(sealed.keys() - shown.keys()) == 1


def test_the_pdf_tells_the_whole_story_and_any_fault(desk, auditor):
    proposal = desk.proposal_at("awarded")
    with transaction():
        db.session.execute(sa.text("UPDATE merit_reviews SET overall = 5 WHERE id = 1"))
    dossier = auditor.get(f"{RECORD}/dossier.pdf").data
    text = pdf_text(dossier)
    for told in (
        "a merit review was changed",
        "Rhea Mistry",
        "Pavel Zelenka",
        "Released the outcome",
    ):
        assert told in text
    assert dict(PdfReader(BytesIO(dossier)).attachments) == {
        "letter-1.pdf": [pdf_of(last_letter(proposal))]
    }
