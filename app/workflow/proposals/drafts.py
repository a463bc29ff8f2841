"""The team's working copy."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy.orm import joinedload

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.content import Answer, Details, Screening, Writing
from app.models.proposals import Draft, Proposal, Purpose, Revision
from app.models.review.cycles import CycleState
from app.models.rounds import Round
from app.services.database import db, operation
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record_event, record_writing
from app.workflow.core.tags import Tag
from app.workflow.proposals.draft_states import keep_state
from app.workflow.proposals.quotas import require_room_for_draft
from app.workflow.proposals.screening import drafted_exception
from app.workflow.proposals.uploads import get_upload, was_removed
from app.workflow.rounds.editing import open_rounds

UNTITLED = "Untitled proposal"
WITH_DRAFT = (joinedload(Proposal.draft),)

PART_NAMES = {
    "details": "the proposal",
    "statement": "the statement",
    "screening": "the screening answers",
    "exceptions": "the request for exceptions",
    "replies": "the replies to the panel",
}


def round_taking_proposals(round_id: int) -> Round:
    round_ = db.session.get(Round, round_id)
    if round_ is None:
        raise NotFound
    if round_ not in open_rounds():
        raise Refusal("This round is not open for proposals.")
    return round_


@operation
def start_proposal(actor: User, round_id: int, title: str) -> Proposal:
    round_ = round_taking_proposals(round_id)
    require_room_for_draft(actor.id, round_id)
    proposal = Proposal(
        round=round_,
        pi=actor,
        title=title or UNTITLED,
        draft=Draft(writing=Writing(details=Details(title=title))),
    )
    db.session.add(proposal)
    db.session.flush()
    record_event(actor, proposal, Tag.DRAFT_STARTED, "Started the draft")
    return proposal


@operation
def save_draft(actor: User, number: int, part: str, value: Any) -> None:
    """Save one part of the draft, however unfinished."""
    access = authorize(actor, number, Right.EDIT)
    proposal, before = access.proposal, access.proposal.draft.writing
    if value == getattr(before, part):
        return
    write_part(access, part, value)
    if isinstance(value, Details):
        _check_document(access, value)
        if proposal.revision_number is None:
            proposal.title, proposal.abstract = value.title or UNTITLED, value.abstract
            proposal.amount = value.amount
    if isinstance(value, Screening):
        _redraft_exceptions(access, before.screening)
    record_writing(access, Tag.DRAFT_SAVED, f"Worked on {PART_NAMES[part]}")


@operation
def save_replies(actor: User, number: int, replies: Mapping[int, str]) -> None:
    """Replies are by point, and are taken only while the panel is waiting for them."""
    proposal = authorize(actor, number, Right.EDIT).proposal
    cycle = proposal.cycle
    if cycle is None or cycle.state != CycleState.REVISING:
        raise Refusal("The replies have been sent to the panel, and can no longer be changed.")
    save_draft(actor, number, "replies", proposal.draft.writing.replies | dict(replies))


def questions_for(proposal: Proposal) -> list[Answer]:
    """The round's questions as they read now, then any answered one that it has since dropped."""
    saved = {answer.key: answer for answer in proposal.draft.writing.details.answers}
    asked = [
        Answer(
            key=question.key,
            question=question.text,
            text=saved.pop(question.key).text if question.key in saved else "",
        )
        for question in proposal.round.policy.questions
    ]
    return asked + list(saved.values())


def answers_to_keep(proposal: Proposal, typed: list[Answer]) -> list[Answer]:
    """An answer keeps the wording that it was written for, until the team itself changes it."""
    saved = {(each.key, each.text): each for each in proposal.draft.writing.details.answers}
    return [saved.get((answer.key, answer.text), answer) for answer in typed if answer.text]


def required_kinds(proposal: Proposal) -> list[str]:
    cycle = proposal.cycle
    return cycle.required_kinds if cycle else proposal.round.policy.required_artifacts


def write_part(access: Access, part: str, value: Any) -> None:
    draft = access.proposal.draft
    keep_state(access, part, getattr(draft.writing, part), value)
    draft.writing = Writing.model_validate({**dict(draft.writing), part: value})


def reset_draft(access: Access, revision: Revision | None) -> None:
    """What this writes over is kept among the draft's earlier states."""
    if revision:
        for part in ("details", "statement", "screening", "exceptions"):
            write_part(access, part, getattr(revision.content, part))


def _check_document(access: Access, details: Details) -> None:
    if details.document is None:
        return
    if was_removed(details.document):
        raise InputError("That PDF was removed. Choose it again.", field="document")
    upload = get_upload(access, details.document.upload_id)
    if upload.purpose != Purpose.DOCUMENT or upload.reference != details.document:
        raise InputError("The attached file is not a PDF of this proposal.", field="document")


def _redraft_exceptions(access: Access, earlier: Screening) -> None:
    """Follow the new answers, except where the team has worded a request itself."""
    proposal = access.proposal
    writing = proposal.draft.writing
    requests = dict(writing.exceptions)
    for kind in required_kinds(proposal):
        if requests.get(kind) != drafted_exception(earlier, kind):
            continue
        requests.pop(kind, None)
        if drafted := drafted_exception(writing.screening, kind):
            requests[kind] = drafted
    if requests != writing.exceptions:
        write_part(access, "exceptions", requests)
