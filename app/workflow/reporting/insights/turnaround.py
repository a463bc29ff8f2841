"""How long each part of the review took, as the team experienced it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any

import sqlalchemy as sa

from app.models.decisions import Decision, Disposition
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import Cycle
from app.models.review.panel import Feedback, Outcome
from app.services.database import db
from app.workflow.core.access import Clause


@dataclass(frozen=True)
class Turnaround:
    label: str
    proposals: int
    median_days: float
    longest_days: float


def turnaround_in(seen: Clause) -> list[Turnaround]:
    """Over first reviews. A proposal counts towards a span once that span has ended."""
    released = _earliest(Disposition.created_at, Decision.proposal_id).join_from(
        Decision, Disposition, (Disposition.decision_id == Decision.id) & Disposition.released
    )
    on_merit = released.where(Decision.outcome.in_((Outcome.SELECTED, Outcome.DECLINED)))
    by_panel = released.where(Decision.recommendation_id.is_not(None))
    sendings = _earliest(Revision.created_at, Revision.proposal_id).where(
        Revision.cycle_number == 1
    )
    feedback = (
        _earliest(Feedback.created_at, Cycle.proposal_id)
        .join_from(Feedback, Cycle)
        .where(Cycle.number == 1)
    )
    moments = (each.scalar_subquery() for each in (on_merit, sendings, feedback, by_panel))
    # Before either of these, no span has ended.
    moved = Proposal.id.in_(sa.select(Decision.proposal_id)) | Proposal.cycle_number.is_not(None)
    # What was imported had its merit review elsewhere.
    submitted_here = sa.case((Proposal.external_id.is_(None), Proposal.submitted_at))
    rows = db.session.execute(sa.select(submitted_here, *moments).where(seen, moved))
    spans: dict[str, list[float]] = {}
    for submitted, merit_outcome, sent, first_feedback, outcome in rows:
        ends: dict[str, tuple[datetime | None, datetime | None]] = {
            "From submission to the outcome on merit": (submitted, merit_outcome),
            "From selection to sending it to the panel": (merit_outcome, sent),
            "From sending it to the panel's first answer": (sent, first_feedback or outcome),
            "From sending it to the final outcome": (sent, outcome),
        }
        for label, (start, end) in ends.items():
            days = spans.setdefault(label, [])
            if start and end:
                days.append((end - start) / timedelta(days=1))
    return [
        Turnaround(label, len(days), median(days), max(days))
        for label, days in spans.items()
        if days
    ]


def _earliest(moment: Any, proposal_id: Any) -> sa.Select[Any]:
    return sa.select(sa.func.min(moment)).where(proposal_id == Proposal.id).correlate(Proposal)
