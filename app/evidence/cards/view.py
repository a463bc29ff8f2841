"""The values of a card's template."""

from typing import Any

from app.evidence.cards.card import ProposalCard
from app.evidence.cards.exports import EXPORTS
from app.evidence.cards.progress import progress_of
from app.evidence.cards.reading.documents import as_text
from app.evidence.cards.rendering import card_renderer
from app.evidence.report import Evidence


def values(evidence: Evidence) -> dict[str, Any]:
    card = ProposalCard.of(evidence)
    return {
        "card": card,
        "progress": progress_of(card),
        "as_html": card_renderer(),
        "metadata": {
            key: as_text(value) for key, value in card.metadata.items() if key != "model-index"
        },
        "exports": {key: each for key, each in EXPORTS.items() if card.kind in each.kinds},
    }
