import pytest

from app.demo.cards import supply_card
from app.errors import Forbidden, InputError, NotFound
from app.evidence.cards.card import Answer
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.cards.reading import shown_card
from app.workflow.evidence.cards.working_copy import open_card
from app.workflow.evidence.cards.writing import save_answers


@pytest.fixture
def where(desk):
    proposal = desk.proposal_at("draft")
    return desk.pi, proposal.id, add_artifact(desk.pi, proposal.id, "model_card").id


@pytest.mark.parametrize(
    "answers",
    [{"consent": Answer()}, {"uses": Answer(choice="exempt")}, {"uses": Answer(text="x" * 20_001)}],
)
def test_an_unknown_question_or_choice_or_an_overlong_answer_is_refused(where, answers):
    with pytest.raises(InputError):
        save_answers(*where, answers)


@pytest.mark.parametrize("kind", ["model_card", "datasheet"])
def test_a_card_is_supplied_only_while_every_answer_says_something(desk, kind):
    proposal = desk.proposal_at("draft")
    artifact = supply_card(desk.pi, proposal.id, kind)
    assert artifact.supplied
    emptied = {"licence": Answer(text="[More Information Needed]")}
    save_answers(desk.pi, proposal.id, artifact.id, emptied)
    assert not artifact.supplied


def test_the_panel_reads_the_card_as_it_was_sent_and_cannot_change_it(desk):
    proposal = desk.proposal_at("preparing")
    card = supply_card(desk.pi, proposal.id, "model_card")
    desk.advance(proposal, "preparing", "in_review")
    later = {"overview": Answer(text="Rewritten")}
    save_answers(desk.pi, proposal.id, card.id, later)

    shown = shown_card(authorize(desk.chair, proposal.id, Right.READ), card.id, None)
    assert shown.answer("overview").text.startswith("Calmwater")
    with pytest.raises(Forbidden):
        save_answers(desk.chair, proposal.id, card.id, later)
    with pytest.raises(NotFound):
        open_card(desk.stranger, desk.proposal_at("draft", desk.stranger).id, card.id)


def test_a_sitting_at_a_card_is_one_event_in_the_history(where):
    save_answers(*where, {"uses": Answer(text="One")})
    save_answers(*where, {"uses": Answer(text="Two")})
    events = history_of(authorize(*where[:2], Right.SEE_HISTORY))
    assert [event.summary for event, _ in events].count("Worked on Model card") == 1
