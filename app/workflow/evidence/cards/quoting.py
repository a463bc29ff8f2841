"""The cards that change when a metric report does."""

from collections.abc import Iterator

from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import ProposalCard
from app.evidence.cards.progress import Progress, progress_of
from app.evidence.metrics import METRIC_REPORT
from app.models.evidence import Artifact
from app.workflow.proposals.revisions import evidence_in, live_artifacts


def cards_quoting(report: Artifact) -> Iterator[tuple[Artifact, Progress]]:
    """Each card that shows this report's figures, and how complete it is with those of now."""
    if report.kind != METRIC_REPORT.key or report.proposal is None:
        return
    for artifact in live_artifacts(report.proposal):
        if artifact.kind == MODEL_CARD.key:
            card = ProposalCard.of(evidence_in(artifact))
            if report.id in card.quoted:
                yield artifact, progress_of(card)
