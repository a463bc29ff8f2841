"""The time in which a no-go can be appealed, as the proposal's overview tells it."""

from dataclasses import dataclass
from datetime import date

from app.models.review.panel import Outcome
from app.workflow.awards.later_cycles import appeal_deadline, can_appeal
from app.workflow.core.access import Access, Right
from app.workflow.core.validation import today_in


@dataclass(frozen=True)
class AppealWindow:
    decision_id: int
    last_day: date
    has_passed: bool
    can_appeal: bool


def appeal_window(access: Access) -> AppealWindow | None:
    proposal = access.proposal
    if not access.can(Right.SEE_LETTERS) or (last_day := appeal_deadline(proposal)) is None:
        return None
    released = (each for each in proposal.decisions if each.is_released)
    latest = max(each.id for each in released if each.outcome == Outcome.NO_GO)
    return AppealWindow(latest, last_day, today_in(proposal.round) > last_day, can_appeal(access))
