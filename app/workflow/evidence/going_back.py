"""The earlier states of a team's draft, and going back to one, or to a last good result."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.errors import NotFound, Refusal
from app.evidence.cards.card import Card
from app.evidence.jury import JURY
from app.models.accounts import User
from app.models.content import Content, Writing
from app.models.proposals import DraftState
from app.services.database import db, operation
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.evidence.artifacts import abandon_computation, restate_result
from app.workflow.evidence.cards.working_copy import CARD_PART, open_card
from app.workflow.evidence.computations import forget_setup
from app.workflow.evidence.jury import authoring
from app.workflow.proposals import drafts
from app.workflow.proposals.comparisons.passages import texts_of
from app.workflow.proposals.revisions import artifact_of, live_artifacts
from app.workflow.proposals.uploads import was_removed

_JURY_SHAPES = {part: shape for shape, part in authoring.JURY_PARTS.items()}


@dataclass(frozen=True)
class Comparison:
    """One part of the draft as labelled texts."""

    now: dict[str, str]
    then: dict[str, str]


def states_by_part(access: Access) -> dict[str, list[DraftState]]:
    """Under the name of each part that can still be changed, the newest first."""
    access.require(Right.EDIT)
    kept = select(DraftState).filter_by(proposal_id=access.proposal.id)
    newest_first = kept.options(joinedload(DraftState.replaced_by)).order_by(DraftState.id.desc())
    parts: dict[str, list[DraftState]] = {}
    for state in db.session.scalars(newest_first):
        if name := name_of(access, state):
            parts.setdefault(name, []).append(state)
    return parts


def name_of(access: Access, state: DraftState) -> str | None:
    if state.artifact_id:
        titles = {each.id: each.title for each in live_artifacts(access.proposal)}
        title = titles.get(state.artifact_id)
        return title and (title if state.part == CARD_PART else f"{title}: the {state.part}")
    if state.part == "replies" and not _open_points(access):
        return None
    return drafts.PART_NAMES[state.part].capitalize()


def state_of(access: Access, state_id: int) -> DraftState:
    access.require(Right.EDIT)
    state = db.session.get(DraftState, state_id)
    if state is None or state.proposal_id != access.proposal.id or not name_of(access, state):
        raise NotFound
    return state


def compare_with_now(access: Access, state: DraftState) -> Comparison:
    proposal = access.proposal
    if state.artifact_id is None:
        now = Content(**dict(proposal.draft.writing))
        then = now.model_copy(update={state.part: _written_in(access, state)})
        return Comparison(*(texts_of(each, proposal.round.currency) for each in (now, then)))
    if state.part == CARD_PART:
        card = open_card(access.actor, proposal.id, state.artifact_id).card
        return Comparison(_card_texts(card), _card_texts(Card.model_validate_json(state.text)))
    written = _JURY_SHAPES[state.part].model_validate_json(state.text)
    saved = authoring.saved_like(authoring.jury_of(access, state.artifact_id), written)
    return Comparison(saved.texts(), written.texts())


@operation
def go_back(actor: User, number: int, state_id: int) -> None:
    """What it replaces is kept as one more state, so going back can itself be undone."""
    access = authorize(actor, number, Right.EDIT)
    state = state_of(access, state_id)
    if state.artifact_id is None:
        drafts.save_draft(actor, number, state.part, _written_in(access, state))
    elif state.part == CARD_PART:
        copy, then = (
            open_card(actor, number, state.artifact_id),
            Card.model_validate_json(state.text),
        )
        copy.store(copy.card.model_copy(update={"answers": then.answers, "results": then.results}))
    else:
        written = _JURY_SHAPES[state.part].model_validate_json(state.text)
        authoring.save_jury(actor, number, state.artifact_id, written)
    summary = f"Went back to an earlier state: {name_of(access, state)}"
    record(access, Tag.DRAFT_RESTORED, summary)


@operation
def discard_changes(actor: User, number: int, artifact_id: int) -> None:
    """Go back to the files and choices of the last good result, which is then current again."""
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    if artifact.measured is None:
        raise Refusal(f"{artifact.title} has no result to go back to.")
    abandon_computation(artifact)
    if artifact.kind == JURY.key:
        authoring.save_jury(actor, number, artifact_id, authoring.composition_of(artifact.measured))
    artifact.computation = artifact.measured
    forget_setup(artifact)
    restate_result(artifact)
    record(access, Tag.DRAFT_RESTORED, f"Discarded the changes to {artifact.title}")


def _written_in(access: Access, state: DraftState) -> Any:
    then = Writing.model_validate({state.part: from_json(state.text)})
    if (document := then.details.document) and was_removed(document):
        attached = access.proposal.draft.writing.details.document
        return then.details.model_copy(update={"document": attached})
    if state.part != "replies":
        return getattr(then, state.part)
    # Replies that the panel already has stay as they were sent.
    open_replies = {point: then.replies.get(point, "") for point in _open_points(access)}
    return access.proposal.draft.writing.replies | open_replies


def _open_points(access: Access) -> list[int]:
    cycle = access.proposal.cycle
    return [point.id for point in cycle.points_to_answer] if cycle else []


def _card_texts(card: Card) -> dict[str, str]:
    answers = {each.label: str(card.answer(key)) for key, each in card.form.questions.items()}
    rows = (", ".join(filter(None, dict(row).values())) for row in card.claimed)
    return answers | {"Table of results": "\n".join(rows)}
