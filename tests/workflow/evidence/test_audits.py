import json
from io import BytesIO

import pytest

from app.demo.audits import supply_audits
from app.errors import InputError
from app.evidence.audits.columns import MOST_STORED
from app.jobs.running import run_waiting_jobs
from app.models.content import Risk, Screening, Statement, Writing
from app.models.proposals import Purpose
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.audits import offered_kinds, suggested_audits
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.drafts import save_draft
from app.workflow.proposals.uploads import upload_file
from app.workflow.review.panel.requirements import require_evidence
from tests.support.client import pdf_text

TOKENIZER = "distilbert/distilgpt2"


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"models": (TOKENIZER,)})


def writing(*themes, **answers):
    risks = [Risk(key=theme, theme=theme) for theme in themes]
    return Writing(screening=Screening(**answers), statement=Statement(risks=risks))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (writing("privacy", ""), []),
        (writing(judges_people=True), ["groups", "pairs"]),
        (writing(generates_content=True), ["summaries", "texts", "watermark"]),
        (writing(has_labels=True, about_people=True), ["annotators"]),
        (writing("model_bias", "group_harm"), ["groups", "pairs", "association", "amplification"]),
        (writing("model_bias", "label_bias", has_model=False), ["annotators"]),
        (writing("label_bias", "generated_content", has_labels=False, generates_content=False), []),
    ],
)
def test_answers_and_themes_suggest_audits(written, expected, app, models_seem_installed):
    assert list(suggested_audits(written)) == expected


def test_each_suggestion_gives_its_reason(app):
    assert suggested_audits(writing("group_harm", "label_bias", judges_people=True)) == {
        "groups": "The model scores, ranks or decides about people.",
        "pairs": "The model scores, ranks or decides about people.",
        "annotators": "The statement has a risk under “Bias in labels”.",
    }


@pytest.mark.parametrize("remedy", ["lists them in ESR_MODELS", "pip install"])
def test_an_audit_that_this_server_cannot_compute_is_not_offered(
    remedy, app, desk, client_of, models_seem_installed, monkeypatch
):
    draft, reviewed = desk.proposal_at("draft"), desk.proposal_at("in_review")
    save_draft(desk.pi, draft.id, "screening", Screening(has_model=True, generates_content=True))
    pages = [
        (client_of(desk.pi), f"/proposals/{draft.id}/evidence"),
        (client_of(desk.chair), f"/proposals/{reviewed.id}/requirements"),
    ]
    assert all("Watermark audit" in client.get(page).text for client, page in pages)
    if remedy == "pip install":
        monkeypatch.setattr("app.workflow.evidence.audits.find_spec", lambda name: None)
    else:
        app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(update={"models": ()})
    for client, page in pages:
        shown = client.get(page).text
        assert ("Text audit" in shown, "Watermark audit" in shown) == (True, False)
    assert list(suggested_audits(writing(generates_content=True))) == ["summaries", "texts"]
    assert "scorer" not in [option.name for option in offered_kinds()["texts"].options]
    with pytest.raises(InputError, match=remedy):
        require_evidence(desk.chair, reviewed.id, "watermark", "It writes letters.")


def test_the_demos_audits_succeed_and_find_what_was_put_in_their_files(desk):
    proposal = desk.proposal_at("draft")
    supply_audits(desk.pi, proposal.id)
    run_waiting_jobs()
    found = {each.kind: each.summary for each in proposal.artifacts if each.supplied}
    assert list(found) == ["groups", "pairs", "annotators", "texts"]
    assert "“Somali”, against" in found["groups"]
    assert "lower for “Mr Warsame”" in found["pairs"]


def computed(desk, kind, input_name, content, options):
    """An audit, its address, and the selected proposal that holds it."""
    proposal = desk.proposal_at("preparing")
    upload = upload_file(desk.pi, proposal.id, Purpose.TABLE, "a.csv", BytesIO(content.encode()))
    artifact = add_artifact(desk.pi, proposal.id, kind)
    start_computation(desk.pi, proposal.id, artifact.id, {input_name: Chosen(upload.id)}, options)
    run_waiting_jobs()
    assert artifact.computation.result, artifact.computation.message
    return artifact, f"/proposals/{proposal.id}/evidence/{artifact.id}", proposal


def all_that_is_shown(client, address):
    page, pdf = client.get(address), client.get(f"{address}.pdf")
    assert (page.status_code, pdf.status_code) == (200, 200)
    return page.text + pdf_text(pdf.data)


def test_annotators_are_named_to_the_team_alone_and_only_so_many_are_kept(desk, client_of):
    rows = "".join(f"person{n},q,a,1\nperson{n},q,b,{n % 5}\n" for n in range(2 * MOST_STORED))
    content = "annotator,pair,variant,label\n" + rows
    artifact, address, proposal = computed(desk, "annotators", "labels", content, {})
    assert artifact.computation.result["annotator_count"] == 2 * MOST_STORED
    assert len(artifact.computation.team_result["annotators"]) == MOST_STORED
    assert "person4" in client_of(desk.pi).get(address).text

    desk.advance(proposal, "preparing", "in_review")
    assert "person4" not in json.dumps(artifact.computation.result)
    assert "person4" not in all_that_is_shown(client_of(desk.chair), address)


@pytest.mark.full
def test_the_watermarks_key_never_reaches_the_panel(desk, client_of):
    options = {"tokenizer": TOKENIZER, "key": 918273645}
    _, address, proposal = computed(desk, "watermark", "texts", "text\nThe bus is late", options)
    desk.advance(proposal, "preparing", "in_review")
    shown = all_that_is_shown(client_of(desk.chair), address)
    assert TOKENIZER in shown
    assert "918273645" not in shown
