from app.evidence.cards.card import Answer
from app.evidence.cards.forms import form_of
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.cards.writing import save_answers


def test_a_card_of_much_markdown_is_shown_whole_but_formatted_only_in_part(desk, client_of):
    card = add_artifact(desk.pi, desk.draft(desk.pi).id, "model_card")
    keys = list(form_of("model_card").questions)[:8]
    save_answers(desk.pi, 1, card.id, dict.fromkeys(keys, Answer(text="*So* " + "word " * 3700)))
    page = client_of(desk.pi).get(f"/proposals/1/evidence/{card.id}").text
    assert (page.count("<em>So</em>"), page.count("*So*")) == (5, 3)
