"""The team's copy of a card."""

from dataclasses import dataclass

from app.errors import NotFound
from app.evidence.cards import CARDS
from app.evidence.cards.card import ProposalCard
from app.evidence.cards.progress import progress_of
from app.models.accounts import User
from app.models.evidence import Artifact
from app.workflow.core.access import Access, Right, authorize
from app.workflow.evidence.artifacts import restate
from app.workflow.proposals.draft_states import keep_state
from app.workflow.proposals.revisions import artifact_of, evidence_in

# The name under which earlier states of a card are kept, and the fields that they hold.
CARD_PART, _WRITTEN = "card", {"kind", "answers", "results"}
_DERIVED = {"measured", "cautions"}


@dataclass
class WorkingCopy:
    access: Access
    artifact: Artifact
    card: ProposalCard

    def store(self, card: ProposalCard) -> None:
        artifact = self.artifact
        before, after = (each.model_dump(include=_WRITTEN) for each in (self.card, card))
        keep_state(self.access, CARD_PART, before, after, artifact)
        card = card.replacing(self.card)
        artifact.content = card.model_dump(mode="json", exclude=_DERIVED, exclude_defaults=True)
        self.card = card_in(artifact)
        progress = progress_of(self.card)
        restate(artifact, supplied=progress.is_complete, summary=progress.summary)


def open_card(actor: User, number: int, artifact_id: int) -> WorkingCopy:
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    if artifact.kind not in CARDS:
        raise NotFound
    return WorkingCopy(access, artifact, card_in(artifact))


def card_in(artifact: Artifact) -> ProposalCard:
    return ProposalCard.of(evidence_in(artifact))
