"""What keeps a team from passing thin data, or its best of many runs, as its evidence."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from pydantic_core import to_json

from app.demo.labels import fictional_labels
from app.errors import Refusal
from app.evidence.report import Evidence
from app.jobs.running import run_waiting_jobs
from app.models.content import EvidenceEntry, EvidenceStatus, ExceptionRequest
from app.services.database import transaction
from app.services.isolation import Finished
from app.workflow.evidence.artifacts import add_artifact, remove_artifact
from app.workflow.evidence.computations import cancel_computation, finish_computation
from app.workflow.evidence.metrics import claim_report
from app.workflow.gate.rules import check_gate
from app.workflow.proposals.revisions import evidence_in
from tests.support.client import pdf_text, text_of
from tests.support.computing import compute, finish, start
from tests.support.letters import wording_of

LABELS, THIN = fictional_labels(items=40), fictional_labels(items=5)
PAGE = "/proposals/1/evidence/1"


@pytest.fixture
def report(desk):
    """Required, and with no exception asked for."""
    proposal = desk.proposal_at("preparing")
    desk.screen_out(proposal)
    requests = dict(proposal.draft.writing.exceptions)
    del requests["metric_report"]
    desk.write(proposal, "exceptions", requests)
    return add_artifact(desk.pi, proposal.id, "metric_report")


def ask_to_accept(desk, proposal):
    request = ExceptionRequest(status=EvidenceStatus.ATTESTED, reason="It is a pilot.")
    desk.write(
        proposal, "exceptions", proposal.draft.writing.exceptions | {"metric_report": request}
    )


def sizes_before(artifact):
    return [run.size for run in evidence_in(artifact).earlier_runs.listed]


@pytest.mark.parametrize(
    ("table", "options", "flaw", "why"),
    [
        (THIN, {}, "thin_data", "too little to judge by"),
        (LABELS, {"score": ""}, "no_model", "but no model"),
    ],
    ids=["thin", "no model"],
)
def test_it_needs_an_exception(desk, report, client_of, api_of, table, options, flaw, why):
    compute(desk.pi, report, table, **options)
    for url in (PAGE, "/proposals/1/evidence", "/proposals/1"):
        page = client_of(desk.pi).get(url)
        assert (why in text_of(page), "/evidence/exceptions" in page.text) == (True, True)
    got = api_of(desk.pi).get("/proposals/1/artifacts/1").json
    assert (got["supplied"], got["flaw"]) == (False, flaw)
    with pytest.raises(Refusal, match=why):
        desk.send(report.proposal)
    ask_to_accept(desk, report.proposal)
    desk.send(report.proposal)
    assert check_gate(report.proposal).gaps[2]


@pytest.mark.full
def test_the_ruling_rests_on_those_very_figures(desk, report, client_of):
    proposal = compute(desk.pi, report, THIN).proposal
    ask_to_accept(desk, proposal)
    desk.send(proposal)
    desk.accept_exceptions(proposal)
    assert report.summary in text_of(client_of(desk.chair).get("/proposals/1/rulings"))
    assert not check_gate(proposal).gaps[2]
    desk.ask_for_revision(proposal)
    compute(desk.pi, report, THIN, flip_rate=0.2)
    desk.send(proposal)
    assert "has yet to rule" in check_gate(proposal).gaps[2][0].text


def test_the_panel_sees_each_earlier_run_that_gave_figures(desk, report, client_of, api_of):
    first = compute(desk.pi, report, THIN).summary
    compute(desk.pi, report, LABELS, label="a secret column")
    compute(desk.pi, report, LABELS)
    desk.send(report.proposal)
    shown = text_of(client_of(desk.auditor).get(PAGE))
    assert (f"{first} (5 items)" in shown, "a secret column" in shown) == (True, False)
    assert api_of(desk.auditor).get("/proposals/1/artifacts/1").json["earlier_runs"] == {
        "count": 1,
        "listed": [{"headline": first, "size": "5 items", "times": 1, "was_removed": False}],
    }


@pytest.mark.full
def test_teams_are_told_before_they_compute(desk, report, client_of):
    compute(desk.pi, report, THIN)
    assert "The panel will see the headline" in text_of(client_of(desk.pi).get(f"{PAGE}/setup"))


def test_no_run_is_shed_by_removing_claiming_or_cancelling(desk, report):
    compute(desk.pi, report, THIN)
    second = add_artifact(desk.pi, 1, "metric_report")
    late = start(desk.pi, second, THIN, flip_rate=0.2)
    cancel_computation(desk.pi, 1, second.id)
    finish(late)
    compute(desk.pi, second, LABELS)
    assert sizes_before(second) == ["5 items"]
    digest = second.digest
    remove_artifact(desk.pi, 1, report.id)
    assert (sizes_before(second), second.digest != digest) == (["5 items", "5 items"], True)
    claim_report(desk.pi, 1, second.id, to_json(second.measured.result))
    assert sizes_before(second) == ["5 items", "5 items", "40 items"]


@pytest.mark.full
def test_very_many_runs_are_counted_and_their_ends_listed(desk, report, client_of):
    result = compute(desk.pi, report, THIN).measured.result
    with transaction():
        for number in range(43):
            headline = {"headline": f"Run {number}."}
            finish_computation(start(desk.pi, report, THIN).id, Finished(result | headline))
    shown = text_of(client_of(desk.pi).get(PAGE))
    for words in ("43 earlier runs", "3 runs between them are not", "Run 0.", "Run 41."):
        assert words in shown


def test_runs_from_before_teams_were_told_stay_with_the_team(desk, report):
    compute(desk.pi, report, THIN)
    with transaction():
        report.measured.artifact_id = None
    assert evidence_in(compute(desk.pi, report, LABELS)).earlier_runs is None


def test_evidence_without_the_new_fields_is_written_as_it_always_was():
    for shape, text in {
        Evidence: '{"kind":"jury","title":"J","content":{},"result":null,"provenance":null,'
        '"outputs":{}}',
        EvidenceEntry: '{"artifact_id":1,"kind":"jury","title":"J","supplied":true,"summary":"",'
        '"digest":""}',
    }.items():
        assert shape.model_validate_json(text).model_dump_json() == text


@pytest.mark.full
def test_an_older_method_is_named_and_is_no_fault_to_an_auditor(desk, report, client_of):
    run = compute(desk.pi, report, LABELS).measured
    with transaction():
        run.provenance = run.provenance.model_copy(update={"method_version": 1})
        older = {key: value for key, value in run.result.items() if key != "findings"}
        run.result = older | {"headline": "It scores 0.123."}
    own = text_of(client_of(desk.pi).get(PAGE))
    assert ("not tested against chance" in own, "Compute it again" in own) == (True, True)
    desk.send(report.proposal)
    auditor = client_of(desk.auditor)
    auditor.press("/proposals/1/record/recompute", digest=report.digest)
    run_waiting_jobs()
    record = text_of(auditor.get("/proposals/1/record"))
    assert ("The method has changed" in record, "Other figures" in record) == (True, False)


@pytest.mark.full
def test_letter_and_dossier_give_the_headline_with_its_findings(desk, report, client_of):
    first = compute(desk.pi, report, LABELS).summary
    result = compute(desk.pi, report, THIN).measured.result
    ask_to_accept(desk, report.proposal)
    desk.send(report.proposal)
    desk.advance(report.proposal, "in_review", "awarded")

    def holds(text, *sentences):
        return all("".join(each.split()) in "".join(text.split()) for each in sentences)

    found = [each["text"] for each in result["findings"]]
    assert holds(wording_of(report.proposal), f"Measured by ESR Desk: {result['headline']}", *found)
    auditor = client_of(desk.auditor)
    dossier = ZipFile(BytesIO(auditor.get("/proposals/1/record/dossier.zip").data))
    for paper in (dossier.read("dossier.pdf"), auditor.get(f"{PAGE}.pdf").data):
        assert holds(pdf_text(paper), first, *found)
