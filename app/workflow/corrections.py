"""Corrections during review. An offer moves nothing until the chair makes it a revision."""

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.content import Content
from app.models.corrections import Correction, CorrectionAnswer
from app.models.cycles import WITH_PANEL, Cycle, CycleState
from app.models.history import Audience
from app.models.proposals import Proposal, Upload
from app.services.database import db, operation
from app.workflow import transitions
from app.workflow.access import Access, Right, authorize
from app.workflow.cycles import content_gaps, put_before_panel, sending_gaps
from app.workflow.gate.gaps import Gap, refuse_gaps
from app.workflow.history import record
from app.workflow.meetings.votes import require_no_open_vote
from app.workflow.panel.anonymity import require_no_reader_named
from app.workflow.panel.carrying import carry_over
from app.workflow.panel.requirements import mark_what_is_lacking
from app.workflow.reasons import require_reason
from app.workflow.revisions import draft_content, freeze_draft, make_revision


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
    old, new = _substance(before), _substance(after)
    return [name for name in old if old[name] != new[name]]


def _substance(content: Content) -> dict[str, object]:
    evidence = {entry.artifact_id: entry.digest for entry in content.evidence}
    return {
        "the amount": content.details.amount,
        "the team": {(each.email, each.is_pi, each.has_joined) for each in content.team},
        "the commitments": {risk.key: risk.commitment for risk in content.statement.risks},
        # Exceptions stand in for evidence, and rest on the screening answers.
        "the evidence": (evidence, content.exceptions, content.screening),
    }


def offering_gaps(proposal: Proposal) -> list[Gap]:
    """A correction need not mend what the panel's revision lacks, but may break nothing more."""
    assert proposal.cycle is not None
    assert proposal.cycle.revision is not None
    current, draft = proposal.cycle.revision.content, draft_content(proposal)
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
    record(access, "correction.offered", summary, Audience.EVERYONE, correction_id=correction.id)
    return correction


@operation
def withdraw_correction(actor: User, number: int, correction_id: int) -> None:
    access = authorize(actor, number, Right.LEAD)
    correction = _waiting(transitions.cycle_in(access, *WITH_PANEL), correction_id)
    correction.answer, correction.answered_by_id = CorrectionAnswer.WITHDRAWN, actor.id
    summary = "Took back the correction"
    record(access, "correction.withdrawn", summary, Audience.EVERYONE, correction_id=correction_id)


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
        tag, summary = "panel.correction_declined", f"Declined the correction: {note}"
    else:
        made = _accept(actor, cycle, correction, is_editorial=answer == CorrectionAnswer.EDITORIAL)
        tag, summary = "panel.correction_accepted", f"Accepted the correction as revision {made}"
    correction.answer, correction.answer_note, correction.answered_by_id = answer, note, actor.id
    facts = {"correction_id": correction_id, "answer": answer, "revision_id": cycle.revision_id}
    record(access, tag, summary, Audience.EVERYONE, **facts)


def _accept(chair: User, cycle: Cycle, correction: Correction, *, is_editorial: bool) -> int:
    if cycle.state != CycleState.IN_REVIEW:
        raise Refusal(
            "The recommendation names the present revision. Send it back to review first."
        )
    require_no_open_vote(cycle)
    assert cycle.revision is not None
    if is_editorial and (
        changed := substantive_changes(cycle.revision.content, correction.content)
    ):
        message = f"It changes {' and '.join(changed)}, so the readers must confirm it."
        raise InputError(message, field="answer")
    revision = make_revision(correction.created_by, cycle.proposal, correction.content)
    if is_editorial:
        carry_over(chair, cycle, revision)
        cycle.revision, cycle.revision_id = revision, revision.id
    else:
        put_before_panel(cycle, revision)
    mark_what_is_lacking(cycle)
    return revision.number


def _waiting(cycle: Cycle, correction_id: int) -> Correction:
    correction = waiting_correction(cycle)
    if correction is None or correction.id != correction_id:
        raise Refusal("This correction has been answered, replaced or taken back. Look again.")
    return correction
