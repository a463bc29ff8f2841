"""Writing is never lost, and a double click makes one record."""

from decimal import Decimal
from io import BytesIO

import pytest
from sqlalchemy import func, select

from app.models.proposals import Proposal
from app.services.database import db
from tests.support.client import hidden_fields, text_of

AUTOSAVE = {"X-Autosave": "1"}
FROM_HERE = {"Origin": "http://localhost"}
A_PDF = b"%PDF-1.7\n%%EOF\n"


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("draft")


@pytest.fixture
def url(proposal):
    return f"/proposals/{proposal.id}/details"


@pytest.fixture
def client(desk, client_of):
    return client_of(desk.pi)


def test_autosave_stores_the_text_and_answers_with_the_next_version(client, url, proposal):
    form = hidden_fields(client.get(url).text)
    answer = client.post(url, data=form | {"abstract": "Half a thought"}, headers=AUTOSAVE)
    assert answer.json == {"version": int(form["version"]) + 1}
    assert proposal.draft.writing.details.abstract == "Half a thought"


def test_a_save_from_an_old_tab_is_refused_and_shows_both_texts(client, url, proposal):
    old_tab = hidden_fields(client.get(url).text) | {"abstract": "From the old tab"}
    client.submit(url, {"abstract": "From the new tab"})
    assert client.post(url, data=old_tab, headers=AUTOSAVE).json["stale"] is True
    refused = client.post(url, data=old_tab)
    assert refused.status_code == 422
    assert "From the old tab" in refused.text
    assert "From the new tab" in refused.text
    assert proposal.draft.writing.details.abstract == "From the new tab"

    client.post(url, data=old_tab | hidden_fields(refused.text))
    assert proposal.draft.writing.details.abstract == "From the old tab"


def test_a_double_click_makes_one_record(desk, client):
    url = f"/rounds/{desk.round.id}/apply"
    form = hidden_fields(client.get(url).text) | {"title": "Once"}
    first, second = client.post(url, data=form), client.post(url, data=form)
    assert first.location == second.location
    assert db.session.scalar(select(func.count(Proposal.id))) == 1


def test_a_refused_form_keeps_its_text_and_its_file(client, url, proposal):
    typed = {
        "abstract": "Worth keeping",
        "amount": "lots",
        "document": (BytesIO(A_PDF), "plan.pdf"),
    }
    refused = client.submit(url, typed)
    assert "“lots” is not an amount" in text_of(refused)
    assert "Worth keeping" in refused.text

    client.post(url, data=hidden_fields(refused.text) | {"amount": "500"})
    assert proposal.draft.writing.details.document.name == "plan.pdf"


@pytest.mark.parametrize("content", [b"<html><script>1</script>", b"<svg onload='1'/>"])
def test_a_page_named_pdf_is_refused(client, url, proposal, content):
    refused = client.submit(url, {"abstract": "Kept", "document": (BytesIO(content), "plan.pdf")})
    assert "plan.pdf is not a PDF" in text_of(refused)
    assert "Kept" in refused.text
    assert proposal.draft.writing.details.document is None


def test_a_pdf_past_the_limit_is_refused_by_name(client, url):
    large = (BytesIO(A_PDF + bytes(25_000_000)), "plan.pdf")
    assert "over the limit of 25 MB" in text_of(client.submit(url, {"document": large}))


def test_a_text_past_the_limit_is_refused_and_shown_whole(client, url):
    refused = client.submit(url, {"abstract": "x" * 20_001})
    assert "The limit is 20,000" in text_of(refused)
    assert "x" * 20_001 in refused.text


@pytest.mark.parametrize(
    ("typed", "amount"),
    [
        ("48500", "48500"),
        ("48,500", "48500"),
        ("£48 500.5", "48500.50"),
        ("48.500,25", "48500.25"),
        ("48500,25", "48500.25"),
        ("12,34,567", "1234567"),
        ("48.500", None),
        ("-5", None),
        ("1e9", None),
    ],
)
def test_an_amount_is_read_as_typed_or_refused_as_ambiguous(client, url, proposal, typed, amount):
    response = client.submit(url, {"amount": typed})
    assert response.status_code == (303 if amount else 422)
    assert proposal.draft.writing.details.amount == Decimal(amount or 40_000)


def test_a_form_sent_after_the_session_ended_can_be_sent_again(
    desk, client, client_of, url, proposal
):
    form = hidden_fields(client.get(url).text) | {"abstract": "Typed before the end"}
    signed_out = client_of(None).post(url, data=form, headers=FROM_HERE)
    assert signed_out.status_code == 401

    signed_in_again = client_of(desk.pi)
    asked_again = signed_in_again.post(url, data=hidden_fields(signed_out.text), headers=FROM_HERE)
    signed_in_again.post(url, data=hidden_fields(asked_again.text))
    assert proposal.draft.writing.details.abstract == "Typed before the end"


def test_a_form_from_another_site_is_not_offered_for_sending(client, url):
    foreign = {"Origin": "https://elsewhere.example"}
    response = client.post(url, data={"abstract": "Planted text"}, headers=foreign)
    assert response.status_code == 400
    assert "Planted text" not in response.text


def test_rows_are_added_and_removed_without_losing_the_others(client, proposal):
    url = f"/proposals/{proposal.id}/statement"
    added = client.submit(url, {"risks-0-description": "First", "add": "risks"})
    form = hidden_fields(added.text) | {
        "risks-0-description": "First",
        "risks-1-description": "Second",
    }
    removed = client.post(url, data=form | {"remove": "risks-0"})
    assert "Second" in removed.text
    assert "First" not in removed.text
