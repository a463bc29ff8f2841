"""A result counts only while the team's files and choices are those that gave it."""

from io import BytesIO

import pytest
import sqlalchemy as sa

from app.demo.labels import fictional_labels
from app.errors import Refusal
from app.models.evidence import Artifact, Computation
from app.models.proposals import DraftState, Purpose
from app.services.database import db, transaction
from app.workflow.admin.upgrades import mend_stored
from app.workflow.awards import conditions, later_cycles
from app.workflow.evidence import setups
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, cancel_computation
from app.workflow.evidence.going_back import discard_changes
from app.workflow.evidence.jury import authoring
from app.workflow.proposals.revisions import frozen_evidence
from app.workflow.proposals.uploads import upload_file
from app.workflow.review.corrections import offer_correction
from tests.support.awards import tasks, with_deferred
from tests.support.client import pdf_text, text_of
from tests.support.computing import compute, finish, start
from tests.support.juries import SEATS
from tests.support.panel import access_of
from tests.web.evidence.test_intake import Page

LABELS, OTHER = fictional_labels(items=40), fictional_labels(items=41)
PAGE, ARTIFACT = "/proposals/1/evidence/1", "/proposals/1/artifacts/1"
TASK = "Update out-of-date evidence"


def measure(desk, proposal, **options):
    return compute(desk.pi, add_artifact(desk.pi, proposal.id, "metric_report"), LABELS, **options)


@pytest.fixture
def report(desk):
    proposal = desk.proposal_at("preparing")
    desk.screen_out(proposal)
    return measure(desk, proposal)


def choose(desk, artifact, table=None, **options):
    setup = setups.saved_setup(access_of(desk.pi, artifact.proposal), artifact)
    setup.options |= options
    if table:
        upload = upload_file(desk.pi, 1, Purpose.TABLE, "new.csv", BytesIO(table))
        setup.inputs["labels"] = Chosen(upload.id)
    setups.save_setup(desk.pi, 1, artifact.id, setup)


def test_a_replaced_table_shows_everywhere_until_it_is_discarded(desk, report, client_of, api_of):
    pi, digest = client_of(desk.pi), report.digest
    choose(desk, report, OTHER)
    said = "Out of date: “Labels” changed after it was computed."
    for url in (PAGE, "/proposals/1/evidence", "/proposals/1", "/proposals/1/send"):
        shown = text_of(pi.get(url))
        assert (said in shown, "Measured" in shown, "Supplied" in shown) == (True, False, False)
    got = api_of(desk.pi).get(ARTIFACT).json
    assert (got["supplied"], got["flaw"], got["summary"]) == (False, "out_of_date", said)
    assert tasks(desk.pi)[0] == TASK
    with pytest.raises(Refusal, match="Out of date"):
        desk.send(report.proposal)

    pi.submit(f"{PAGE}/discard")
    assert (report.supplied, report.digest, TASK in tasks(desk.pi)) == (True, digest, False)
    assert "Measured" in text_of(pi.get(PAGE))
    desk.send(report.proposal)


def test_the_same_choices_however_spelt_leave_it_current(desk, report):
    for options, is_current in (
        ({"score": "SCORE", "predicted": "", "group": []}, True),
        ({"flip_rate": "0,1"}, False),
        ({"flip_rate": "lots"}, False),
        ({"flip_rate": ""}, True),
        ({"label": "age"}, False),
        ({"label": "label"}, True),
    ):
        choose(desk, report, **options)
        assert report.supplied == is_current, options
    choose(desk, report, LABELS)
    assert report.supplied


def test_a_failed_change_leaves_the_last_result_to_go_back_to(desk, report, client_of, api_of):
    api, result = api_of(desk.pi), report.measured.result
    compute(desk.pi, report, LABELS, label="nowhere")
    shown = text_of(client_of(desk.pi).get(PAGE))
    for words in ("could not be computed", "nowhere", "Out of date", result["reading"][0]):
        assert words in shown
    got = api.get(ARTIFACT).json
    assert (got["computation"]["state"], got["supplied"], got["result"]) == ("failed", False, None)
    assert got["last_good"]["result"]["headline"] == result["headline"]
    got = api.delete(f"{ARTIFACT}/changes").json
    assert (got["computation"]["state"], got["supplied"]) == ("succeeded", True)
    assert (got["result"]["headline"], got["last_good"]) == (result["headline"], None)


def test_a_cancelled_run_with_the_same_choices_changes_nothing(desk, report):
    digest = report.digest
    start(desk.pi, report, LABELS)
    assert not report.supplied
    cancel_computation(desk.pi, 1, report.id)
    assert (report.supplied, report.digest) == (True, digest)


def test_a_change_made_while_it_runs_outdates_what_it_gives(desk, report):
    run = start(desk.pi, report, LABELS)
    choose(desk, report, flip_rate="0.2")
    finish(run)
    assert report.flaw == "out_of_date"


@pytest.mark.full
def test_a_submission_on_merit_goes_ahead_without_it(desk):
    proposal = desk.proposal_at("draft")
    choose(desk, measure(desk, proposal), OTHER)
    desk.submit(proposal)
    (entry,) = proposal.revision.content.evidence
    assert (entry.supplied, frozen_evidence(1, entry).result) == (False, None)


@pytest.mark.full
def test_it_goes_in_no_correction_or_amendment(desk, report):
    proposal = desk.advance(report.proposal, "preparing", "in_review")
    choose(desk, report, OTHER)
    with pytest.raises(Refusal, match="Out of date"):
        offer_correction(desk.pi, 1, "A new table.")
    desk.advance(proposal, "in_review", "awarded")
    later_cycles.request_amendment(desk.pi, 1, "We add a town.")
    with pytest.raises(Refusal, match="Out of date"):
        desk.send(proposal)


@pytest.mark.full
def test_a_condition_takes_neither_an_outdated_nor_a_thin_result(desk):
    report = measure(desk, with_deferred(desk, "metric_report"))
    choose(desk, report, OTHER)
    with pytest.raises(Refusal, match="Out of date"):
        conditions.fulfil_condition(desk.pi, 1, 1, "Here it is.")
    compute(desk.pi, report, fictional_labels(items=5))
    with pytest.raises(Refusal, match="too little to judge by"):
        conditions.fulfil_condition(desk.pi, 1, 1, "Here it is.")
    measure(desk, report.proposal)
    sent = conditions.fulfil_condition(desk.pi, 1, 1, "Here it is.")
    assert [each.flaw for each in sent.evidence] == ["thin_data", None]


def test_drafts_of_the_first_release_are_judged_at_the_next_start(desk, report):
    changed = measure(desk, report.proposal)
    choose(desk, report, flip_rate="")
    choose(desk, changed, OTHER)
    with transaction():
        db.session.execute(sa.update(Artifact).values(measured_id=None, flaw=None, supplied=True))
        db.session.execute(sa.update(Computation).values(artifact_id=None, headline=None))
    mend_stored()
    assert [(each.supplied, each.flaw) for each in (report, changed)] == [
        (True, None),
        (False, "out_of_date"),
    ]


@pytest.mark.full
def test_the_setup_page_outdates_it_only_by_a_change(desk, report, client_of):
    page = Page(client_of(desk.pi), report).post()
    first = page.values["upload-labels"]
    assert report.supplied
    page.post(labels=OTHER)
    paper = pdf_text(page.client.get(f"{PAGE}.pdf").data)
    assert ("Out of date" in paper, "Measured" in paper) == (True, False)
    # The new file brought a proposal, which is declined.
    page.post({"upload-labels": first, "option-group": []})
    assert report.supplied


@pytest.mark.full
def test_other_seats_outdate_a_jury_and_are_kept_when_discarded(desk, client_of):
    jury = add_artifact(desk.pi, desk.proposal_at("preparing").id, "jury")
    compute(desk.pi, jury, fictional_labels(), group=["membership", "age"], seats=SEATS)
    written = authoring.saved_composition(jury)
    authoring.save_jury(desk.pi, 1, jury.id, written.model_copy(update={"total": 7}))
    assert jury.supplied
    written.sheets[0].seats += 1
    written.sheets[0].reason = "They leave first."
    authoring.save_jury(desk.pi, 1, jury.id, written)
    assert "Out of date: “Seats” changed" in text_of(client_of(desk.pi).get(PAGE))
    discard_changes(desk.pi, 1, jury.id)
    assert jury.supplied
    assert any(
        "They leave first." in each.text for each in db.session.scalars(sa.select(DraftState))
    )
