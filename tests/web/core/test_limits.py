"""Each stated limit at its very edge. Rows, columns and unpacking are in the tests of tables."""

import json
from io import BytesIO

import pytest

from app.errors import InputError
from app.evidence.cards.reading import read_card
from app.models.proposals import Purpose
from app.services import files
from app.workflow.proposals.uploads import upload_file
from tests.support.client import text_of
from tests.support.pdfs import padded_pdf


@pytest.mark.parametrize(
    ("purpose", "megabytes"),
    [
        (Purpose.CARD, 5),
        (Purpose.DOCUMENT, 25),
        pytest.param(Purpose.TABLE, 200, marks=pytest.mark.full),
    ],
)
def test_a_file_is_taken_at_its_limit_and_refused_one_byte_past_it(desk, purpose, megabytes):
    number, content = desk.proposal_at("draft").id, padded_pdf(megabytes * 10**6)
    with pytest.raises(InputError, match=f"large is over the limit of {megabytes} MB"):
        upload_file(desk.pi, number, purpose, "large", BytesIO(content + b" "))
    assert files.stored_paths() == []
    assert upload_file(desk.pi, number, purpose, "large", BytesIO(content)).size == len(content)


def test_a_request_too_large_for_any_file_is_refused_unread(desk, client_of):
    refused = client_of(desk.pi).post(
        f"/proposals/{desk.proposal_at('draft').id}/details",
        content_type="multipart/form-data; boundary=x",
        environ_overrides={"CONTENT_LENGTH": str(10**9)},
    )
    assert (refused.status_code, "limit of 200 MB" in text_of(refused)) == (413, True)


@pytest.mark.parametrize("name", ["card.json", "card.md"])
def test_a_card_may_nest_64_deep_and_no_deeper(name):
    def card(depth):
        nested = json.loads("[" * (depth - 1) + "]" * (depth - 1))
        text = json.dumps({"model_details": {"name": "Vole"}, "notes": nested})
        return (text if name.endswith("json") else f"---\n{text}\n---\n## Uses\nCounting.").encode()

    assert read_card(card(64), name, "model_card")
    with pytest.raises(InputError, match="64"):
        read_card(card(65), name, "model_card")


@pytest.mark.parametrize("unit", ["x", "鼠", "🐀", "x\r\n"])
def test_a_text_of_20_000_characters_is_saved_in_any_script(desk, client_of, unit):
    """A browser sends a line break as two characters, which count as one."""
    proposal = desk.proposal_at("draft")
    typed = (unit.replace("\r", "") * 20_000)[:19_999] + "."
    url, sent = f"/proposals/{proposal.id}/details", typed.replace("\n", "\r\n")
    assert "The limit is 20,000" in text_of(
        client_of(desk.pi).submit(url, {"abstract": sent + "."})
    )
    assert client_of(desk.pi).submit(url, {"abstract": sent}).status_code == 303
    assert proposal.draft.writing.details.abstract == typed
