"""Corrections during review. An offer moves nothing until the chair makes it a revision."""

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.content import Content
from app.models.proposals import Proposal, Revision, Upload
from app.models.review.corrections import Correction, CorrectionAnswer
from app.models.review.cycles import WITH_PANEL, Cycle, CycleState
from app.models.review.panel import Review, Vote
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.gaps import Gap, refuse_gaps
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason
from app.workflow.gate.evidence import mark_unruled
from app.workflow.gate.panel import filed_reviews
from app.workflow.gate.votes import latest_vote
from app.workflow.proposals.revisions import draft_content, freeze_draft, make_revision
from app.workflow.review.cycles import content_gaps, put_before_panel, sending_gaps
from app.workflow.review.meetings.votes import require_no_open_vote
from app.workflow.review.panel.requirements import mark_what_is_lacking


def cycle_for(access: Access) -> Cycle:
    """An offer is between the team and the chair. Readers meet only what is accepted."""
    cycle = access.proposal.cycle
    if cycle is None or not (access.on_team or access.can(Right.SEE_PANEL_WORK)):
        raise NotFound
    return cycle


def waiting_correction(cycle: Cycle) -> Correction | None:
    """An offer that has no answer ends when the panel asks for a revision, or at the release."""
    latest = cycle.corrections[-1] if cycle.is_with_panel and cycle.corrections else None
    if latest and latest.answer is None and latest.revision_id == cycle.revision_id:
        return latest
    return None


def offered_document(access: Access) -> Upload:
    """The PDF in the waiting correction, which no revision holds yet."""
    correction = waiting_correction(cycle_for(access))
    if correction is None or (document := correction.content.details.document) is None:
        raise NotFound
    return db.session.get_one(Upload, document.upload_id)


def substantive_changes(before: Content, after: Content) -> list[str]:
    """Which of the parts that an editorial correction must leave alone have changed."""
    old, new = before.substance(), after.substance()
    return [name for name in old if old[name] != new[name]]


def offering_gaps(proposal: Proposal) -> list[Gap]:
    """A correction need not mend what the panel's revision lacks, but may break nothing more."""
    assert proposal.cycle is not None
    current, draft = proposal.cycle.content, draft_content(proposal)
    if draft == current:
        return [Gap("Your draft is the same as the revision that the panel has.")]
    known = content_gaps(proposal, current)
    return [gap for gap in sending_gaps(proposal, draft) if gap not in known]


@operation
def offer_correction(actor: User, number: int, note: str) -> Correction:
    """Offer the draft as it stands, in place of any earlier offer."""
    access = authorize(actor, number, Right.LEAD)
    cycle = transitions.cycle_in(access, *WITH_PANEL)
    if not note.strip():
        raise InputError("Say what you changed, and why.", field="note")
    refuse_gaps("It was not offered.", offering_gaps(access.proposal))
    if earlier := waiting_correction(cycle):
        earlier.answer, earlier.answered_by_id = CorrectionAnswer.WITHDRAWN, actor.id
    correction = Correction(
        revision_id=cycle.revision_id,
        content=freeze_draft(access.proposal),
        note=note,
        created_by_id=actor.id,
    )
    cycle.corrections.append(correction)
    db.session.flush()
    summary = f"Offered a correction: {note}"
    record(access, Tag.CORRECTION_OFFERED, summary, correction_id=correction.id)
    return correction


@operation
def withdraw_correction(actor: User, number: int, correction_id: int) -> None:
    access = authorize(actor, number, Right.LEAD)
    correction = _waiting(transitions.cycle_in(access, *WITH_PANEL), correction_id)
    correction.answer, correction.answered_by_id = CorrectionAnswer.WITHDRAWN, actor.id
    summary = "Took back the correction"
    record(access, Tag.CORRECTION_WITHDRAWN, summary, correction_id=correction_id)


@operation
def answer_correction(
    actor: User, number: int, correction_id: int, answer: CorrectionAnswer, note: str = ""
) -> None:
    """Accept it as editorial, accept it for the readers to confirm, or decline it."""
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *WITH_PANEL)
    correction = _waiting(cycle, correction_id)
    require_no_reader_named(access.proposal, note, field="note")
    if answer == CorrectionAnswer.WITHDRAWN:
        raise InputError("Only the PI can take a correction back.", field="answer")
    if answer == CorrectionAnswer.DECLINED:
        require_reason(note, field="note")
        tag, summary = Tag.PANEL_CORRECTION_DECLINED, f"Declined the correction: {note}"
    else:
        made = _accept(actor, cycle, correction, is_editorial=answer == CorrectionAnswer.EDITORIAL)
        tag, summary = Tag.PANEL_CORRECTION_ACCEPTED, f"Accepted the correction as revision {made}"
    correction.answer, correction.answer_note, correction.answered_by_id = answer, note, actor.id
    facts = {"correction_id": correction_id, "answer": answer, "revision_id": cycle.revision_id}
    record(access, tag, summary, **facts)


def _accept(chair: User, cycle: Cycle, correction: Correction, *, is_editorial: bool) -> int:
    if cycle.state != CycleState.IN_REVIEW:
        raise Refusal(
            "The recommendation names the present revision. Send it back to review first."
        )
    require_no_open_vote(cycle)
    if is_editorial and (changed := substantive_changes(cycle.content, correction.content)):
        message = f"It changes {' and '.join(changed)}, so the readers must confirm it."
        raise InputError(message, field="answer")
    revision = make_revision(correction.created_by, cycle.proposal, correction.content)
    if is_editorial:
        _carry_over(chair, cycle, revision)
        cycle.revision, cycle.revision_id = revision, revision.id
        mark_unruled(cycle)
    else:
        put_before_panel(cycle, revision)
    mark_what_is_lacking(cycle)
    return revision.number


def _waiting(cycle: Cycle, correction_id: int) -> Correction:
    correction = waiting_correction(cycle)
    if correction is None or correction.id != correction_id:
        raise Refusal("This correction has been answered, replaced or taken back. Look again.")
    return correction


def _carry_over(chair: User, cycle: Cycle, revision: Revision) -> None:
    """Copy what counts for the cycle's revision to the next. The originals stay with theirs."""
    carried = {"revision_id": revision.id, "carried_by_id": chair.id}
    cycle.reviews.extend(
        Review(
            assignment_id=review.assignment_id,
            draft=review.draft,
            filed=review.filed,
            verdict=review.verdict,
            filed_at=review.filed_at,
            **carried,
        )
        for review in filed_reviews(cycle)
    )
    if vote := latest_vote(cycle):
        copy = Vote(
            ballots=vote.ballots,
            disciplines=vote.voter_disciplines,
            abstained_ids=vote.abstained_ids,
            item_id=vote.item_id,
            created_by_id=vote.created_by_id,
            **carried,
        )
        cycle.votes.append(copy)
