"""What the pages of a card share."""

from typing import Any

from flask import Blueprint, url_for

from app.evidence.cards.progress import is_answered, progress_of
from app.web.core.rendering import render_proposal
from app.workflow.evidence.cards.working_copy import WorkingCopy

blueprint = Blueprint(
    "cards", __name__, url_prefix="/proposals/<int:number>/cards/<int:artifact_id>"
)


def card_url(copy: WorkingCopy, endpoint: str = "cards.edit", **arguments: Any) -> str:
    return url_for(
        endpoint, number=copy.access.proposal.id, artifact_id=copy.artifact.id, **arguments
    )


def render_card(copy: WorkingCopy, template: str, **context: Any) -> str:
    return render_proposal(
        copy.access,
        f"evidence/cards/{template}.html",
        artifact=copy.artifact,
        card=copy.card,
        progress=progress_of(copy.card),
        is_answered=is_answered,
        own={"number": copy.access.proposal.id, "artifact_id": copy.artifact.id},
        **context,
    )
