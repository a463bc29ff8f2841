"""Keeping what a team writes over, so that it can go back."""

from datetime import timedelta

from pydantic_core import to_json
from sqlalchemy import bindparam, delete, select
lazy from rapidfuzz.distance import Postfix, Prefix

from app.models.base import now
from app.models.evidence import Artifact
from app.models.proposals import DraftState
from app.services.database import db
from app.workflow.core.access import Access

# Of each part, this many are kept: the latest, and before those the first of each hour.
LATEST, HOURLY = 20, 30
_PAUSE = timedelta(minutes=5)
# Mending a slip of the fingers takes out fewer characters than this.
_A_LOSS = 5
_KEPT = (
    select(DraftState.id, DraftState.replaced_by_id, DraftState.replaced_at)
    .add_columns((DraftState.text == bindparam("new")).label("is_return"))
    .where(DraftState.proposal_id == bindparam("proposal_id"), DraftState.part == bindparam("part"))
    .where(DraftState.artifact_id.is_not_distinct_from(bindparam("artifact_id")))
    .order_by(DraftState.id.desc())
)


def keep_state(
    access: Access, part: str, before: object, after: object, artifact: Artifact | None = None
) -> None:
    """Forms save every few seconds, so one person's steady typing keeps only where it began."""
    old, new = to_json(before).decode(), to_json(after).decode()
    if old == new:
        return
    where = {"proposal_id": access.proposal.id, "part": part}
    where["artifact_id"] = artifact.id if artifact else None
    states = db.session.execute(_KEPT, where | {"new": new}).all()
    is_typing_on = (
        states
        and states[0].replaced_by_id == access.actor.id
        and now() - states[0].replaced_at < _PAUSE
        # Going back to a state must leave one by which to undo that.
        and not any(each.is_return for each in states)
    )
    if is_typing_on and _characters_lost(old, new) < _A_LOSS:
        return
    db.session.add(DraftState(**where, text=old, replaced_by_id=access.actor.id))
    older = states[LATEST - 1 :]
    by_hour = {f"{each.replaced_at:%F %H}": each.id for each in older}
    if surplus := {each.id for each in older} - set(list(by_hour.values())[:HOURLY]):
        db.session.execute(delete(DraftState).where(DraftState.id.in_(surplus)))


def _characters_lost(old: str, new: str) -> int:
    """At most this many, between the beginning and the end that the two texts share."""
    start = Prefix.similarity(old, new)
    return len(old) - start - Postfix.similarity(old[start:], new[start:])
