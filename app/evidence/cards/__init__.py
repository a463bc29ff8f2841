"""Model cards and datasheets."""

from app.evidence.kinds import Kind

MODEL_CARD = Kind(
    key="model_card",
    title="Model card",
    question="What is the model for, and for whom does it work?",
    editor="cards.edit",
    view="app.evidence.cards.view:values",
)
DATASHEET = Kind(
    key="datasheet",
    title="Datasheet",
    question="Where did the data come from, and who is in it?",
    editor="cards.edit",
    view="app.evidence.cards.view:values",
)
CARDS = {kind.key: kind for kind in (MODEL_CARD, DATASHEET)}
