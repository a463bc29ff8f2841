from io import BytesIO

import pytest

from app.demo.cards import supply_card
from app.errors import Forbidden, InputError, NotFound, Refusal, Stale
from app.evidence.cards.card import Answer, Result
from app.evidence.cards.importing import OnClash
from app.models.proposals import Purpose
from app.workflow.access import Right, authorize
from app.workflow.artifacts.cards.imports import apply_import, read_upload
from app.workflow.artifacts.cards.reading import shown_card
from app.workflow.artifacts.cards.working_copy import open_card
from app.workflow.artifacts.cards.writing import fill_gaps, save_answers, save_results
from app.workflow.artifacts.evidence import add_artifact
from app.workflow.history import history_of
from app.workflow.uploads import upload_file


@pytest.fixture
def where(desk):
    proposal = desk.proposal_at("draft")
    return desk.pi, proposal.id, add_artifact(desk.pi, proposal.id, "model_card").id


def texts(where):
    return {key: answer.text for key, answer in open_card(*where).card.answers.items()}


def test_two_people_write_different_sections_at_once(where):
    first = save_answers(*where, {"uses": Answer(text="One")}, 1)
    second = save_answers(*where, {"risks": Answer(text="Two")}, 1)
    save_results(*where, [Result(metric="F1", value="0.8")], 1)
    save_answers(*where, {"uses": Answer(text="One more")}, first)
    save_answers(*where, {"risks": Answer(text="Two more")}, second)
    assert texts(where) == {"uses": "One more", "risks": "Two more"}


def test_an_answer_is_not_saved_over_one_that_was_not_seen(where):
    save_answers(*where, {"uses": Answer(text="Theirs")}, 1)
    with pytest.raises(Stale) as refusal:
        save_answers(*where, {"uses": Answer(), "users": Answer(text="Mine")}, 1)
    assert refusal.value.saved == {"Primary uses": "Theirs"}
    assert texts(where) == {"uses": "Theirs"}

    save_answers(*where, {"uses": Answer(text="Both")}, refusal.value.version)
    assert texts(where) == {"uses": "Both"}


def test_results_are_not_saved_over_rows_that_were_not_seen(where):
    save_results(*where, [Result(metric="F1", value="0.8")], 1)
    with pytest.raises(Stale):
        save_results(*where, [Result(metric="AUC", value="0.9")], 1)


def test_a_page_of_gaps_can_take_back_only_its_own_answer(where):
    version = fill_gaps(*where, {"uses": Answer(text="Mine"), "risks": Answer()}, 1, "page")
    save_answers(*where, {"risks": Answer(text="Theirs")}, 1)
    fill_gaps(*where, {"uses": Answer(), "risks": Answer()}, version, "page")
    assert texts(where) == {"risks": "Theirs"}


@pytest.mark.parametrize("answers", [{"consent": Answer()}, {"uses": Answer(text="x" * 20_001)}])
def test_an_unknown_question_or_an_overlong_answer_is_refused(where, answers):
    with pytest.raises(InputError):
        save_answers(*where, answers, 1)


@pytest.mark.parametrize("kind", ["model_card", "datasheet"])
def test_a_card_is_supplied_only_while_every_answer_says_something(desk, kind):
    proposal = desk.proposal_at("draft")
    artifact = supply_card(desk.pi, proposal.id, kind)
    assert artifact.supplied
    emptied = {"licence": Answer(text="[More Information Needed]")}
    save_answers(desk.pi, proposal.id, artifact.id, emptied, artifact.version)
    assert not artifact.supplied


def test_an_import_does_not_replace_an_answer_that_changed_after_the_review(where):
    upload = upload_file(*where[:2], Purpose.CARD, "card.md", BytesIO(b"## Licence\nMIT"))
    _, reading = read_upload(open_card(*where), upload.id)
    seen = save_answers(*where, {"licence": Answer(text="Old")}, 1)
    save_answers(*where, {"licence": Answer(text="New")}, seen)
    with pytest.raises(Refusal, match="has changed since"):
        apply_import(*where, upload.id, reading, {"licence": OnClash.REPLACE}, seen)
    assert texts(where) == {"licence": "New"}


def test_the_panel_reads_the_card_as_it_was_sent_and_cannot_change_it(desk):
    proposal = desk.proposal_at("preparing")
    card = supply_card(desk.pi, proposal.id, "model_card")
    desk.advance(proposal, "preparing", "in_review")
    later = {"overview": Answer(text="Rewritten")}
    save_answers(desk.pi, proposal.id, card.id, later, card.version)

    shown = shown_card(authorize(desk.chair, proposal.id, Right.READ), card.id, None)
    assert shown.answer("overview").text.startswith("Calmwater")
    with pytest.raises(Forbidden):
        save_answers(desk.chair, proposal.id, card.id, later, card.version)
    with pytest.raises(NotFound):
        open_card(desk.stranger, desk.proposal_at("draft", desk.stranger).id, card.id)


def test_a_sitting_at_a_card_is_one_event_in_the_history(where):
    version = save_answers(*where, {"uses": Answer(text="One")}, 1)
    save_answers(*where, {"uses": Answer(text="Two")}, version)
    events = history_of(authorize(*where[:2], Right.SEE_HISTORY))
    assert [event.summary for event, _ in events].count("Worked on Model card") == 1
