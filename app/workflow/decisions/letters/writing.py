"""Rendering a decision's letter, again after a failure, and anew in place of a wrong one."""

from dataclasses import dataclass
from datetime import date
from io import BytesIO
from typing import Any

from app.errors import NotFound, Refusal
from app.models.accounts import User
from app.models.decisions import Decision, Letter, Supersession
from app.services import files, locks, queue
from app.services.application import current_settings
from app.services.database import db, operation, transaction
from app.services.pdf import Document, qr_code, render_html
from app.services.printing.lanes import TYPESET, kept_child
from app.services.processes import Limits
from app.services.signing import load_signer
from app.workflow.accounts.institution import get_institution, logo_url
from app.workflow.core.access import Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record, record_event
from app.workflow.core.history.chain import latest_link
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason, today_in
from app.workflow.decisions.letters import wording
from app.workflow.decisions.letters.codes import new_code
from app.workflow.decisions.letters.reading import awaits_letter, letter_failure, letter_for

_SIGN = "app.services.signing:sign_pdf"
_LIMITS = Limits(seconds=120, megabytes=1024, advice="Tell the admin if it happens again.")


@dataclass(frozen=True)
class _Occasion:
    """What a letter's wording rests on, and can change while it is being rendered."""

    earlier: Letter | None
    # Only a letter that the team has had is mentioned by the one that replaces it.
    replaced: Letter | None

    @classmethod
    def of(cls, decision: Decision) -> _Occasion:
        return cls(decision.letter, decision.letter if decision.is_released else None)


def write_letter(decision_id: int) -> None:
    """Render the letter that a decision awaits, if it awaits one. A job may run twice."""
    decision = db.session.get_one(Decision, decision_id)
    while awaits_letter(decision):
        occasion = _Occasion.of(decision)
        letter = _stored_letter(decision, occasion.replaced)
        with transaction(locks.on_proposal(decision.proposal_id)):
            if _Occasion.of(decision) == occasion:
                decision.letters.append(letter)
                _record_letter(decision, letter, occasion.replaced)


def _stored_letter(decision: Decision, replaced: Letter | None) -> Letter:
    settings, round_ = current_settings(), decision.proposal.round
    dated_on = today_in(round_) if replaced else decision.created_at.astimezone(round_.zone).date()
    code = new_code()
    context = letter_context(decision, code, dated_on, replaced)
    document = Document(render_html("decisions/letters/letter.html", **context))
    pdf = kept_child.run(TYPESET, document, limits=_LIMITS)
    if certificate := settings.signing_certificate:
        # Tried here first, since a child cannot tell why a certificate is of no use.
        load_signer(certificate, settings.signing_passphrase)
        pdf = kept_child.run(_SIGN, pdf, certificate, settings.signing_passphrase, limits=_LIMITS)
    return Letter(
        digest=files.store(BytesIO(pdf)).digest,
        code=code,
        dated_on=dated_on,
        is_signed=settings.signing_certificate is not None,
    )


def letter_context(
    decision: Decision, code: str, dated_on: date, replaced: Letter | None = None
) -> dict[str, Any]:
    settings, institution = current_settings(), get_institution()
    # A letter is kept for good, so it never prints an address that works on one machine only.
    link = None if settings.is_local else settings.link(f"/verify/{code}")
    return {
        "decision": decision,
        "wording": wording,
        "institution": institution,
        "logo": logo_url(institution.logo_digest),
        "dated_on": dated_on,
        "replaced": replaced,
        "code": code,
        "link": link,
        "qr_code": link and qr_code(link),
        "head": latest_link(decision.proposal_id),
        "is_demo": settings.is_demo,
    }


def _record_letter(decision: Decision, letter: Letter, replaced: Letter | None) -> None:
    tag, summary = Tag.LETTER_WRITTEN, "Wrote the letter"
    if replaced:
        tag, summary = Tag.LETTER_REPLACED, "Issued a corrected letter"
    facts = {"decision_id": decision.id, "digest": letter.digest}
    record_event(None, decision.proposal, tag, summary, **facts)


@operation
def record_failure(decision_id: int) -> None:
    """For the worker, once its last attempt has failed."""
    proposal = db.session.get_one(Decision, decision_id).proposal
    summary = "Could not write the letter"
    record_event(None, proposal, Tag.LETTER_FAILED, summary, decision_id=decision_id)


@operation
def retry_letter(actor: User, number: int) -> None:
    access = authorize(actor, number, Right.DECIDE)
    decisions = access.proposal.decisions
    failed = [each for each in decisions if awaits_letter(each) and letter_failure(each)]
    if not failed:
        raise Refusal("There is no failed letter to write again.")
    for decision in failed:
        queue.enqueue("letters", decision.id)
    record(access, Tag.LETTER_RETRIED, "Asked for the letter again")


@operation
def supersede_letter(actor: User, number: int, letter_id: int, reason: str) -> None:
    """Have the same decision written again, with the names and wording as they are now."""
    access = authorize(actor, number, Right.DECIDE)
    letter = letter_for(access, letter_id)
    if letter.decision.disposition and not letter.decision.is_released:
        raise NotFound
    if letter.supersession:
        raise Refusal("This letter has been superseded already.")
    require_reason(reason)
    require_no_reader_named(access.proposal, reason, field="reason")
    letter.supersession = Supersession(reason=reason, created_by_id=actor.id)
    queue.enqueue("letters", letter.decision_id)
    summary = f"Asked for a new letter: {reason}"
    record(access, Tag.LETTER_SUPERSEDED, summary, letter_id=letter_id)
