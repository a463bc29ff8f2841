"""Our own JSON, which holds a card exactly."""

from typing import Any

from pydantic import ValidationError

from app.errors import InputError
from app.evidence.cards import CARDS
from app.evidence.cards.card import Card
from app.evidence.cards.importing import Passage, Reading

FORMAT = "esr-desk-card/1"


def is_own(document: dict[str, Any]) -> bool:
    return document.get("format") == FORMAT


def read_own(document: dict[str, Any]) -> Reading:
    try:
        card = Card.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"Its field {place} is wrong. {problem['msg']}.") from None
    if card.kind not in CARDS:
        raise InputError(f"Its kind must be {' or '.join(CARDS)}.")
    questions = card.form.questions
    passages = [
        Passage(questions[key].label, str(answer), (key,), is_named=True, answer=answer)
        if key in questions and answer.choice in (None, *questions[key].choices)
        else Passage(key, str(answer))
        for key, answer in card.answers.items()
    ]
    passages += [Passage(each.heading, each.text) for each in card.unmapped]
    return Reading(card.kind, "ESR Desk JSON", card.name, passages, card.rows, card.metadata)
