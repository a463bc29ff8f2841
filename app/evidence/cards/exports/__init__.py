"""Writing a card out in other formats."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from app.errors import InputError
from app.evidence.cards import CARDS, DATASHEET
from app.evidence.cards.card import Card
from app.evidence.cards.exports.croissant import croissant_gaps, to_croissant
from app.evidence.cards.exports.markdown import to_markdown
from app.evidence.cards.reading.own import FORMAT


def to_json(card: Card) -> str:
    whole = card.model_copy(update={"results": card.rows})
    portable = whole.model_dump(mode="json", include=set(Card.model_fields))
    return json.dumps({"format": FORMAT, **portable}, ensure_ascii=False, indent=2) + "\n"


@dataclass(frozen=True)
class Export:
    title: str
    suffix: str
    write: Callable[[Card], str]
    kinds: tuple[str, ...] = tuple(CARDS)
    # What the format requires and the card does not give, as a sentence.
    gaps: Callable[[Card], str] = lambda _card: ""


EXPORTS = {
    "markdown": Export("Hugging Face Markdown", ".md", to_markdown),
    "croissant": Export(
        "Croissant", ".croissant.json", to_croissant, (DATASHEET.key,), croissant_gaps
    ),
    "json": Export("ESR Desk JSON", ".json", to_json),
}


def export(card: Card, format_key: str) -> str:
    chosen = EXPORTS[format_key]
    if card.kind not in chosen.kinds:
        raise InputError(f"{chosen.title} describes data sets, and this is a model card.")
    return chosen.write(card)
