"""Conditions: the PI accepts them, the team meets them, and the chair signs each one off."""

from datetime import date
from enum import StrEnum, auto
from typing import NamedTuple

from app.errors import InputError, NotFound, Refusal
from app.evidence.registry import KINDS
from app.evidence.report import Evidence, Flaw
from app.models.accounts import User
from app.models.awards import Acceptance, Fulfilment, Postponement, Reading, SignOff
from app.models.content import EvidenceEntry
from app.models.proposals import Proposal, Purpose, Upload
from app.services.database import db, operation
from app.services.templating import day
from app.workflow.awards.obligations import Obligation
from app.workflow.awards.payments import standing_award
from app.workflow.awards.record import Award, award_of
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.gaps import refuse_gaps
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_future, require_reason
from app.workflow.evidence.artifacts import show_sent
from app.workflow.gate.evidence import outdated_gap
from app.workflow.proposals.revisions import freeze_draft, frozen_evidence
from app.workflow.proposals.uploads import get_upload


class Step(StrEnum):
    FULFIL = auto()
    READ = auto()
    SIGN_OFF = auto()


class Exchange(NamedTuple):
    """One thing that the team sent, and what the panel made of it."""

    fulfilment: Fulfilment
    evidence: list[Evidence]
    readings: list[Reading]
    # Each with whether it counts.
    answers: list[tuple[SignOff, bool]]


def obligations_for(access: Access, award: Award) -> list[Obligation]:
    return award.all_obligations if access.can(Right.SEE_FEEDBACK) else []


def obligation_of(access: Access, condition_id: int, award: Award | None = None) -> Obligation:
    for obligation in obligations_for(access, award or award_of(access.proposal)):
        if obligation.condition.id == condition_id:
            return obligation
    raise NotFound


def exchanges_for(access: Access, obligation: Obligation) -> list[Exchange]:
    conflicted = conflicted_ids(access.proposal)
    return [
        Exchange(
            sent,
            [show_sent(access, entry).evidence for entry in sent.evidence],
            readings_for(access, sent),
            [(each, each.created_by_id not in conflicted) for each in sent.sign_offs],
        )
        for sent in obligation.fulfilments
    ]


def offered_document(access: Access, condition_id: int, fulfilment_id: int | None) -> Upload:
    """The PDF of one fulfilment, or else the latest."""
    for sent in reversed(obligation_of(access, condition_id).fulfilments):
        if sent.upload_id and fulfilment_id in (None, sent.id):
            return db.session.get_one(Upload, sent.upload_id)
    raise NotFound


def readings_for(access: Access, fulfilment: Fulfilment) -> list[Reading]:
    """The team never learns who read. A reader sees their own."""
    conflicted = conflicted_ids(access.proposal)
    counted = [each for each in fulfilment.readings if each.created_by_id not in conflicted]
    if access.can(Right.SEE_PANEL_WORK):
        return counted
    return [each for each in counted if each.created_by_id == access.actor.id]


def step_of(access: Access) -> Step | None:
    """The part that this person has in conditions."""
    steps = {Right.EDIT: Step.FULFIL, Right.CHAIR: Step.SIGN_OFF, Right.REVIEW: Step.READ}
    return next((step for right, step in steps.items() if access.can(right)), None)


def can_act_on(access: Access, award: Award, obligation: Obligation) -> bool:
    has_read = any(each.created_by_id == access.actor.id for each in obligation.readings)
    is_deferred = obligation.condition.deferred_kind is not None
    return (
        award.go is not None
        and {
            Step.FULFIL: obligation.is_open,
            Step.READ: obligation.awaits_panel and is_deferred and not has_read,
            Step.SIGN_OFF: obligation.awaits_panel,
            None: False,
        }[step_of(access)]
    )


@operation
def accept_conditions(actor: User, number: int) -> None:
    access = authorize(actor, number, Right.LEAD)
    award = standing_award(access)
    for decision in award.unaccepted:
        db.session.add(Acceptance(decision_id=decision.id, created_by_id=actor.id))
        summary = "Accepted the conditions"
        record(access, Tag.AWARD_ACCEPTED, summary, decision_id=decision.id)


@operation
def fulfil_condition(
    actor: User, number: int, condition_id: int, text: str, upload_id: int | None = None
) -> Fulfilment:
    access = authorize(actor, number, Right.EDIT)
    obligation = _open_obligation(access, condition_id)
    if not text.strip():
        raise InputError("Say how the condition has been met.", field="text")
    if upload_id and get_upload(access, upload_id).purpose != Purpose.DOCUMENT:
        raise InputError("Attach a PDF.", field="document")
    fulfilment = Fulfilment(
        condition_id=condition_id,
        text=text,
        upload_id=upload_id,
        evidence=_freeze_deferred(access.proposal, obligation.condition.deferred_kind),
        created_by_id=actor.id,
    )
    db.session.add(fulfilment)
    db.session.flush()
    facts = {"fulfilment_id": fulfilment.id, "is_deferred": bool(fulfilment.evidence)}
    record(access, Tag.AWARD_FULFILLED, "Sent evidence for a condition", **facts)
    return fulfilment


def _freeze_deferred(proposal: Proposal, kind: str | None) -> list[EvidenceEntry]:
    if kind is None:
        return []
    entries = [each for each in freeze_draft(proposal).evidence if each.kind == kind]
    outdated = [outdated_gap(each) for each in entries if each.flaw == Flaw.OUT_OF_DATE]
    refuse_gaps("It was not sent.", outdated)
    if not any(each.supplied for each in entries):
        title = KINDS[kind].title.lower()
        if flaw := next((each.flaw for each in entries if each.flaw), None):
            raise Refusal(
                f"The {title} does not count as supplied, as {flaw.reason}. "
                "If that cannot be mended, ask for an exception in an amendment."
            )
        raise Refusal(f"Finish the {title} under Evidence first.")
    # Any that has figures goes too, or a poor run could be parked in one that is not supplied.
    frozen = ((each, frozen_evidence(proposal.id, each)) for each in entries)
    return [each for each, held in frozen if each.supplied or held.result or held.earlier_runs]


@operation
def read_fulfilment(
    actor: User, number: int, condition_id: int, note: str, *, reopen: bool
) -> None:
    access = authorize(actor, number, Right.REVIEW)
    fulfilment = _awaiting_panel(_open_obligation(access, condition_id))
    if not fulfilment.evidence or access.can(Right.CHAIR):
        raise Refusal("A reading is needed only of deferred evidence, and from another reader.")
    if any(each.created_by_id == actor.id for each in fulfilment.readings):
        raise Refusal("You have already read this.")
    require_reason(note, field="note")
    reading = Reading(note=note, asks_for_reopening=reopen, created_by_id=actor.id)
    fulfilment.readings.append(reading)
    record(access, Tag.PANEL_DEFERRED_READ, "Read the deferred evidence")
    if reopen:
        summary = f"Asked for the review to be reopened: {note}"
        record(access, Tag.PANEL_REOPENING_ASKED, summary)


@operation
def sign_off(actor: User, number: int, condition_id: int, *, accept: bool, note: str = "") -> None:
    access = authorize(actor, number, Right.CHAIR)
    obligation = _open_obligation(access, condition_id)
    fulfilment = _awaiting_panel(obligation)
    if accept and obligation.awaits_reader:
        raise Refusal("A reader besides the chair must read deferred evidence first.")
    if not accept or any(reading.asks_for_reopening for reading in obligation.readings):
        require_reason(note, field="note")
    require_no_reader_named(access.proposal, note, field="note")
    answer = SignOff(accepted=accept, note=note, created_by_id=actor.id)
    fulfilment.sign_offs.append(answer)
    db.session.flush()
    summary = "Signed off a condition" if accept else "Asked for more on a condition"
    facts = {"sign_off_id": answer.id, "accepted": accept}
    record(access, Tag.PANEL_CONDITION_ANSWERED, summary, **facts)


@operation
def postpone_condition(
    actor: User, number: int, condition_id: int, due_on: date, reason: str
) -> None:
    access = authorize(actor, number, Right.DECIDE)
    obligation = _open_obligation(access, condition_id)
    require_reason(reason)
    require_no_reader_named(access.proposal, reason, field="reason")
    if require_future(access.proposal.round, due_on) <= obligation.due_on:
        raise InputError(f"Give a date after {day(obligation.due_on)}.", field="due_on")
    postponement = Postponement(
        condition_id=condition_id, due_on=due_on, reason=reason, created_by_id=actor.id
    )
    db.session.add(postponement)
    db.session.flush()
    summary = f"Moved a condition's due date to {day(due_on)}: {reason}"
    record(access, Tag.AWARD_POSTPONED, summary, postponement_id=postponement.id)


def _open_obligation(access: Access, condition_id: int) -> Obligation:
    obligation = obligation_of(access, condition_id, standing_award(access))
    if obligation.is_met:
        raise Refusal("This condition has been signed off already.")
    if obligation.is_superseded:
        raise Refusal("A later go has replaced this condition.")
    return obligation


def _awaiting_panel(obligation: Obligation) -> Fulfilment:
    if obligation.fulfilment is None or not obligation.awaits_panel:
        raise Refusal("The team has sent nothing new for this condition.")
    return obligation.fulfilment
