"""Dissent, which any panelist who has seen the reviews may put before the officer."""

from app.errors import Forbidden
from app.models.accounts import User
from app.models.core import Audience
from app.models.review.cycles import WITH_PANEL, Cycle, CycleState
from app.models.review.panel import Dissent, Recommendation
from app.services.database import operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.review.panel.reviews import sees_panel_work, takes_part

# A dissent is most often a reply to the recommendation, so it is taken until the release.
_STATES = (*WITH_PANEL, CycleState.REVISING)


def counted_dissents(cycle: Cycle) -> list[Dissent]:
    conflicted = conflicted_ids(cycle.proposal)
    return [each for each in cycle.dissents if each.text and each.user_id not in conflicted]


def can_dissent(access: Access, cycle: Cycle) -> bool:
    return cycle.is_open and cycle.state in _STATES and takes_part(access)


def recommendation_for(access: Access, cycle: Cycle) -> Recommendation | None:
    """What a dissent would answer. It tells nothing of the officer's decision."""
    return cycle.recommendation if cycle.is_open and sees_panel_work(access) else None


def own_dissent(access: Access, cycle: Cycle) -> Dissent:
    mine = (each for each in cycle.dissents if each.user_id == access.actor.id)
    return next(mine, None) or Dissent(user_id=access.actor.id, text="")


@operation
def record_dissent(actor: User, number: int, text: str) -> None:
    """Record or reword the actor's dissent, or with no text withdraw it."""
    access = authorize(actor, number, Right.SEE_FEEDBACK)
    cycle = transitions.cycle_in(access, *_STATES)
    if not takes_part(access):
        raise Forbidden("Only a reader who has filed, or a panelist at a meeting, can dissent.")
    dissent = own_dissent(access, cycle)
    if text == dissent.text:
        return
    assert cycle.revision_id is not None
    dissent.text, dissent.revision_id = text, cycle.revision_id
    if dissent.id is None:
        cycle.dissents.append(dissent)
    # The officers learn of the panel's work with its recommendation.
    audience = Audience.CHAIR_AND_OFFICERS if cycle.recommendation else Audience.CHAIR
    if text:
        record(access, Tag.PANEL_DISSENT_RECORDED, f"Recorded a dissent: {text}", audience)
    else:
        record(access, Tag.PANEL_DISSENT_WITHDRAWN, "Withdrew a dissent", audience)
