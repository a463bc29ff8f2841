import json
import re
from io import BytesIO
from pathlib import Path

import pytest

from app.demo.cards import supply_card
from app.evidence.cards.card import Answer, Result
from app.evidence.cards.choices import Choice
from app.services.database import transaction
from app.workflow.evidence.artifacts import add_artifact, restate
from app.workflow.evidence.cards.working_copy import open_card
from app.workflow.evidence.cards.writing import save_answers, save_results
from tests.support.client import hidden_fields, pdf_text, text_of
from tests.support.controls import send

FILES = Path(__file__).parents[2] / "evidence" / "cards" / "files"


class Card:
    """One card of a selected proposal, and the PI's browser."""

    def __init__(self, desk, client, kind="model_card", proposal=None):
        self.proposal = proposal or desk.proposal_at("preparing")
        self.artifact = add_artifact(desk.pi, self.proposal.id, kind)
        self.where = (desk.pi, self.proposal.id, self.artifact.id)
        self.client = client
        self.url = f"/proposals/{self.proposal.id}/cards/{self.artifact.id}"
        self.page = f"/proposals/{self.proposal.id}/evidence/{self.artifact.id}"

    @property
    def saved(self):
        return open_card(*self.where).card

    def upload(self, data, name="card.md"):
        return self.client.submit(self.url, {"file": (BytesIO(data), name)})

    def bring_in(self, path, **choices):
        return self.client.submit(self.upload(path.read_bytes(), path.name).location, choices)

    def form(self, address):
        html = self.client.get(f"{self.url}/{address}").text
        texts = dict.fromkeys(re.findall(r'<textarea[^>]* name="([^"]+)"', html), "")
        return hidden_fields(html) | texts

    def autosave(self, address, data):
        return self.client.autosave(f"{self.url}/{address}", data)


@pytest.fixture
def card(desk, client_of):
    return Card(desk, client_of(desk.pi))


def test_an_import_changes_nothing_until_it_is_applied(card):
    review = card.upload((FILES / "model_card.md").read_bytes()).location
    assert "Bias, Risks, and Limitations" in text_of(card.client.get(review))
    assert card.saved.answers == {}

    card.client.submit(review)
    assert card.saved.answer("developers").text == "The Quay Language Lab"
    shown = text_of(card.client.get(card.page))
    assert "We began in a boathouse." in shown
    assert "AUC 0.98 Quay comments (test) Everyone" in shown
    assert "language: no" in shown


def test_the_team_can_send_a_passage_to_another_question(card):
    review = card.upload(b"## Limitations\nIt is slow.\n## Boathouse\nWe met there.").location
    card.client.submit(review, {"passage-0": "", "passage-1": "developers"})
    assert list(card.saved.answers) == ["developers"]
    assert [each.text for each in card.saved.unmapped] == ["It is slow."]


def test_an_import_asks_before_it_touches_an_answer(card):
    save_answers(*card.where, {"developers": Answer(text="We did.")})
    unasked = card.bring_in(FILES / "model_card.md")
    assert unasked.status_code == 422
    assert "Yours We did. The file's The Quay Language Lab" in text_of(unasked)

    card.bring_in(FILES / "model_card.md", **{"clash-developers": "replace"})
    assert card.saved.answer("developers").text == "The Quay Language Lab"


def test_a_corrected_card_replaces_the_figures_of_the_first(card):
    first = (FILES / "model_card.md").read_bytes()
    card.client.submit(card.upload(first).location)
    review = card.upload(first.replace(b"0.98", b"0.89"), "corrected.md").location
    form = card.client.get(review).text
    card.client.submit(review, dict.fromkeys(re.findall(r'name="(clash-\w+)"', form), "replace"))
    shown = text_of(card.client.get(card.page))
    assert ("AUC 0.89" in shown, "AUC 0.98" in shown) == (True, False)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"%PDF-1.7", "card.pdf", "It is a PDF or an office document."),
        (b"---\nlicense: [mit\n---\n", "card.md", "Its front matter is not valid YAML"),
        ((FILES / "croissant.json").read_bytes(), "a.json", "It holds a datasheet, not a model"),
        (b"x" * 5_000_001, "card.md", "over the limit of 5 MB"),
        (b"", "", "Choose a file first."),
    ],
    ids=["pdf", "yaml", "other kind", "too large", "none"],
)
def test_a_bad_file_is_refused_beside_its_field(card, data, name, message):
    response = card.upload(data, name)
    assert response.status_code == 422
    assert message in text_of(response)


def test_a_section_saves_its_answers_and_leads_to_the_next(card):
    typed = {
        "answers-version-text": "1.10",
        "answers-citation-text": "There is no paper.",
        "answers-citation-not_applicable": "y",
    }
    response = card.client.submit(f"{card.url}/sections/model_details", typed)
    assert response.location.endswith("/sections/intended_use")
    assert card.saved.answers == {
        "version": Answer(text="1.10"),
        "citation": Answer(text="There is no paper.", not_applicable=True),
    }
    assert "Model details 2 of 10" in text_of(card.client.get(card.url))


def test_a_save_from_an_old_tab_shows_both_texts(card):
    old_tab = card.form("sections/metrics")
    save_answers(*card.where, {"measures": Answer(text="Their text")})
    response = card.client.post(
        f"{card.url}/sections/metrics", data=old_tab | {"answers-measures-text": "My text"}
    )
    assert response.status_code == 422
    assert "Their text" in text_of(response)
    assert "My text" in text_of(response)
    assert card.saved.answer("measures").text == "Their text"


def test_questions_about_people_are_asked_only_about_people(desk, client_of):
    sheet = Card(desk, client_of(desk.pi), "datasheet")
    assert "answers-consent-text" not in sheet.form("sections/collection")
    save_answers(*sheet.where, {"about_people": Answer(yes=True)})
    assert "answers-consent-text" in sheet.form("sections/collection")


def test_imported_words_on_consent_stay_and_need_a_choice_beside_them(desk, client_of):
    sheet = Card(desk, client_of(desk.pi), "datasheet")
    save_answers(*sheet.where, {"about_people": Answer(yes=True)})
    sheet.client.submit(sheet.upload(b"## Consent\nWe skipped it.").location)
    evidence = sheet.page.rpartition("/")[0]
    assert "of consent" not in text_of(sheet.client.get(evidence))
    assert "the choice on consent" in text_of(sheet.client.get(sheet.page))
    assert "Choose one of the answers above" in text_of(sheet.client.get(f"{sheet.url}/remaining"))

    send(sheet.client, f"{sheet.url}/remaining", {"answers-consent-choice": "none_agreed"})
    assert sheet.saved.answer("consent") == Answer(text="We skipped it.", choice=Choice.NONE_AGREED)
    assert "answers-consent-text" not in sheet.form("remaining")
    said = "says of consent: “They were not asked, or did not agree. We skipped it.”"
    assert said in text_of(sheet.client.get(evidence))


def test_an_old_datasheet_stays_complete_until_those_answers_change(desk, client_of):
    proposal = desk.proposal_at("preparing")
    sheet = supply_card(desk.pi, proposal.id, "datasheet")
    where, words = (desk.pi, proposal.id, sheet.id), "All gave written consent and were not paid."
    with transaction():
        old = {"consent": {"text": words}, "ethics_review": {"text": "No objection was raised."}}
        sheet.content = {"kind": "datasheet", "answers": sheet.content["answers"] | old}
        restate(sheet, supplied=True, summary=sheet.summary)
    desk.advance(proposal, "preparing", "in_review")
    chair, evidence = client_of(desk.chair), f"/proposals/{proposal.id}/evidence"
    assert "describes data about people" not in text_of(chair.get(evidence))
    shown = text_of(chair.get(f"{evidence}/{sheet.id}"))
    assert (words in shown, "Not answered" in shown) == (True, False)

    send(
        client_of(desk.pi),
        f"/proposals/{proposal.id}/cards/{sheet.id}/sections/collection",
        {"answers-timeframe-text": "In May."},
    )
    assert (open_card(*where).card.answer("timeframe").text, sheet.supplied) == ("In May.", True)
    save_answers(*where, {"consent": Answer(text="We skipped it.")})
    assert not sheet.supplied


def test_what_is_left_can_be_finished_on_one_page(card):
    card.bring_in(FILES / "model_card.md")
    form = card.form("remaining")
    assert "answers-developers-text" not in form
    typed = {name: "We have not tested this." for name in form if name.endswith("-text")}
    response = card.client.post(
        f"{card.url}/remaining", data=form | typed | {"answers-about_people-choice": "yes"}
    )
    assert response.location == card.page.rpartition("/")[0]
    assert (card.artifact.supplied, card.artifact.summary) == (True, "All 33 questions answered.")


def test_the_page_of_what_is_left_works_beside_a_collaborator(card):
    form = card.form("remaining")
    save_answers(*card.where, {"risks": Answer(text="Their risks")})
    for text in ("My", "My uses"):
        form["answers-uses-text"] = text
        card.autosave("remaining", form)
    assert {key: each.text for key, each in card.saved.answers.items()} == {
        "risks": "Their risks",
        "uses": "My uses",
    }
    clash = card.autosave(
        "remaining", form | {"answers-risks-text": "Mine", "answers-uses-text": ""}
    )
    assert list(clash.json["problems"]) == ["answers-risks-text"]
    assert card.saved.answers == {"risks": Answer(text="Their risks")}


def test_what_is_left_of_a_blank_datasheet_opens_clean(desk, client_of):
    sheet = Card(desk, client_of(desk.pi), "datasheet")
    page = sheet.client.get(f"{sheet.url}/remaining").text
    assert ('name="answers-errors-text"' in page, 'role="alert"' in page) == (True, False)


def test_rows_of_results_are_merged_cell_by_cell_and_new_ones_never_mix(card):
    save_results(*card.where, {"a": Result(metric="F1", value="0.8")})
    form = card.form("results") | {"rows-a-metric": "F1", "rows-a-value": "0.8"}
    save_results(*card.where, {"a": Result(metric="F1", value="0.7"), "b": Result(metric="AUC")})
    card.autosave("results", form | {"rows-a-group": "Women", "rows-c-value": "0.33"})
    assert card.saved.results == [
        Result(metric="F1", value="0.7", group="Women"),
        Result(metric="AUC"),
        Result(value="0.33"),
    ]


def test_an_import_does_not_replace_an_answer_that_changed_after_its_review(card):
    save_answers(*card.where, {"licence": Answer(text="Old")})
    review = card.upload(b"## Licence\nMIT").location
    form = hidden_fields(card.client.get(review).text) | {"clash-licence": "replace"}
    save_answers(*card.where, {"licence": Answer(text="New")})
    assert "Removed: Old Added: New" in text_of(card.client.post(review, data=form))
    assert card.saved.answer("licence").text == "New"


def test_a_page_of_results_leaves_the_other_pages_alone(card):
    rows = {f"k{at}": Result(metric="F1", value=f"0.{at}") for at in range(90)}
    save_results(*card.where, rows)
    send(
        card.client,
        f"{card.url}/results?page=2",
        {"rows-k50-metric": "Recall", "rows-k60-state": "removed"},
    )
    rows["k50"] = Result(metric="Recall", value="0.50")
    del rows["k60"]
    assert card.saved.results == list(rows.values())


def test_a_card_is_copied_from_an_earlier_proposal_and_never_from_a_strangers(desk, card):
    earlier = supply_card(desk.pi, desk.proposal_at("draft").id, "model_card")
    foreign = supply_card(desk.stranger, desk.proposal_at("draft", desk.stranger).id, "model_card")
    assert card.client.press(f"{card.url}/copy", source=foreign.id).status_code == 409
    card.client.submit(card.client.press(f"{card.url}/copy", source=earlier.id).location)
    assert card.artifact.supplied
    assert card.saved.rows[0].value == "0.98"


def test_the_original_is_plain_text_for_those_who_may_read_its_revision(desk, client_of, card):
    page = b"<script>alert(1)</script>\n\n## Limitations\nIt is slow."
    card.client.submit(card.upload(page, "card.html").location)
    address = f"{card.url}/originals/{card.saved.originals[0].upload_id}"
    chair = client_of(desk.chair)
    assert chair.get(address).status_code == 404

    desk.advance(card.proposal, "preparing", "in_review")
    download = chair.get(address)
    assert (download.data, download.mimetype) == (page, "text/plain")
    assert download.headers["Content-Disposition"] == "attachment; filename=card.html.txt"
    assert "<script>alert" not in chair.get(card.page).text
    assert client_of(desk.stranger).get(address).status_code == 404
    assert chair.get(card.url).status_code == 403


def test_a_file_that_was_read_but_not_applied_stays_with_the_team(desk, client_of, card):
    upload_id = card.upload(b"## Limitations\nA secret.").location.rpartition("/")[2]
    desk.advance(card.proposal, "preparing", "in_review")
    assert client_of(desk.chair).get(f"{card.url}/originals/{upload_id}").status_code == 404


def test_removing_the_imported_files_keeps_the_answers(card):
    card.bring_in(FILES / "model_card.md")
    answers = card.saved.answers
    card.client.submit(f"{card.url}/discard")
    assert card.saved.answers == answers
    assert (card.saved.originals, card.saved.unmapped, card.saved.metadata) == ([], [], {})


def test_a_card_downloads_in_each_format(card):
    card.bring_in(FILES / "model_card.md")
    assert "language: 'no'" in card.client.get(f"{card.url}/export/markdown").text
    assert json.loads(card.client.get(f"{card.url}/export/json").text)["name"] == "Fjordwatch"
    assert card.client.get(f"{card.url}/export/croissant").status_code == 404
    assert "We began in a boathouse." in pdf_text(card.client.get(f"{card.page}.pdf").data)


@pytest.mark.full
def test_every_real_file_imports_through_the_page(desk, client_of, reference_data):
    proposal, client = desk.proposal_at("preparing"), client_of(desk.pi)
    paths = sorted((reference_data / "cards").glob("*/*"))
    assert len(paths) >= 25
    for path in paths:
        kind = "datasheet" if path.parent.name in ("datasheets", "croissant") else "model_card"
        card = Card(desk, client, kind, proposal)
        assert card.bring_in(path).status_code == 303, path.name
        assert client.get(card.page).status_code == 200, path.name
        original = client.get(f"{card.url}/originals/{card.saved.originals[0].upload_id}")
        assert original.data == path.read_bytes()
