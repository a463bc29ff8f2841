"""A form reads what people really type and attach, and loses none of it."""

import re
from decimal import Decimal
from io import BytesIO

import pytest

from app.services import files
from app.services.database import transaction
from tests.support.client import hidden_fields, pdf_text, row_keys, text_of
from tests.support.controls import send
from tests.support.pdfs import a_pdf

FROM_HERE = {"Origin": "http://localhost"}
A_PDF = a_pdf()


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("draft")


@pytest.fixture
def url(proposal):
    return f"/proposals/{proposal.id}/details"


@pytest.fixture
def client(desk, client_of):
    return client_of(desk.pi)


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
        ("GBP 48500", "48500"),
        ("48,500gbp", "48500"),
        ("\uff14\uff18\uff0c\uff15\uff10\uff10", "48500"),
        ("USD 48500", None),
        ("€48,500", None),
        ("48 GBP 500", None),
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


@pytest.mark.parametrize("typed", ["USD 48500", "$48,500", "US$ 48 500", "48500 usd"])
def test_a_round_in_dollars_takes_its_own_code_and_sign(desk, client, url, proposal, typed):
    with transaction():
        desk.round.currency = "USD"
    client.submit(url, {"amount": typed})
    assert proposal.draft.writing.details.amount == 48_500
    assert "is not in this round's USD" in text_of(client.submit(url, {"amount": "C$ 9"}))


def test_a_date_in_the_year_27_is_refused(desk, client):
    proposal = desk.proposal_at("preparing")
    typed = {"jury-status": "deferred", "jury-due_on": "0027-03-01"}
    refused = client.submit(f"/proposals/{proposal.id}/evidence/exceptions", typed)
    assert "Check the year: this says 27." in text_of(refused)
    assert proposal.draft.writing.exceptions["jury"].due_on is None


def test_pasted_text_is_cleaned_and_right_to_left_names_stay(client, url, proposal):
    persian = "علی\u200cرضا\u200f"
    pasted = {
        "title": f"Bus\x02es \ufffe\u202efor {persian}",
        "abstract": "One\x0b\x1b[32mtwo\x00\x7f",
    }
    client.submit(url, pasted)
    details = proposal.draft.writing.details
    assert (details.title, details.abstract) == (f"Buses for {persian}", "One\ntwo")


def test_a_letter_is_clean_of_what_an_earlier_release_stored(desk):
    proposal = desk.proposal_at("awarded", title="Bus\x02es \u202efor all\ufffe")
    letter = files.path_of(proposal.decisions[-1].letter.digest).read_bytes()
    assert "Buses for all" in pdf_text(letter)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html><script>1</script>", "is not a PDF"),
        (b"<svg onload='1'/>", "is not a PDF"),
        (b"%PDF-", "is cut short"),
        (A_PDF[: len(A_PDF) // 2], "is cut short"),
        (b"%PDF-1.7\n%%EOF\n", "is damaged"),
        (a_pdf(user_password="secret"), "needs a password to open"),
        (A_PDF + bytes(25_000_000), "is over the limit of 25 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_pdf_that_would_not_open_is_refused_with_the_cause(client, url, proposal, content, cause):
    refused = client.submit(url, {"abstract": "Kept", "document": (BytesIO(content), "plan.pdf")})
    assert f"plan.pdf {cause}" in text_of(refused)
    details = proposal.draft.writing.details
    assert (details.abstract, details.document) == ("Kept", None)


@pytest.mark.parametrize(
    "content",
    [b"\r\n" + A_PDF, a_pdf(user_password="", owner_password="x", permissions_flag=0)],
    ids=["after a line break", "forbids copying"],
)
def test_a_pdf_that_opens_is_attached(client, url, proposal, content):
    client.submit(url, {"document": (BytesIO(content), "plan.pdf")})
    assert proposal.draft.writing.details.document.name == "plan.pdf"


def test_with_no_script_rows_are_added_removed_and_put_back(client, proposal):
    url = f"/proposals/{proposal.id}/statement"

    def described():
        return [risk.description[:6] for risk in proposal.draft.writing.statement.risks]

    page = client.submit(url, {"add": "risks"}).text
    first, second = (f"risks-{key}" for key in row_keys(page, "risks"))
    page = send(client, url, {f"{second}-description": "Second", "remove": first}, page).text
    assert described() == ["Second"]
    assert re.search(rf'name="restore" value="{first}" autofocus', page)
    send(client, url, {"restore": first}, page)
    assert described() == ["The re", "Second"]


def test_rows_past_the_limit_are_refused_and_none_is_dropped(client, proposal):
    rows = {f"risks-r{each}-description": f"Risk number {each}." for each in range(51)}
    refused = client.submit(f"/proposals/{proposal.id}/statement", rows)
    assert "There are 52 of these. The limit is 50." in text_of(refused)
    assert "Risk number 50." in refused.text
