"""What anyone who holds a letter may learn of it."""

from dataclasses import dataclass
from datetime import date
from enum import Enum

from sqlalchemy import ColumnElement, exists, func, select

from app.evidence.registry import KINDS
from app.models.core import Event
from app.models.decisions import Decision, Letter
from app.models.proposals import reference_of
from app.models.review.cycles import Cycle, CycleKind
from app.models.review.panel import Outcome
from app.services.database import db
from app.workflow.awards.record import award_of
from app.workflow.core.tags import Tag
from app.workflow.decisions.letters.codes import tidy_code
from app.workflow.decisions.letters.wording import heading_of, kind_of, outcome_of


class LetterStatus(Enum):
    """What became of a released letter. Anyone may read these, so they quote nothing of it."""

    STANDS = "Stands", "It still stands."
    CONDITIONS_BIND = (
        "Its conditions still bind",
        "Its conditions still bind, unless they have been met or judged afresh. "
        "A later letter states the award as it now is.",
    )
    CORRECTED = "Superseded", "It no longer stands. A corrected letter has taken its place."
    OVERTAKEN = "No longer stands", "It no longer stands. A later decision has taken its place."
    REVOKED = "Revoked", "It no longer stands. The go was revoked."
    REINSTATED = "Undone", "It no longer stands. The lapse was undone."

    def __init__(self, label: str, sentence: str) -> None:
        self.label, self.sentence = label, sentence


@dataclass(frozen=True)
class Attestation:
    number: int
    dated_on: date
    heading: str
    outcome: str
    status: LetterStatus
    digest: str
    revision_number: int
    revision_digest: str
    # The kind and digest of each piece of evidence in that revision. Its title is the team's.
    evidence: list[tuple[str, str]]

    @property
    def reference(self) -> str:
        return reference_of(self.number)

    @property
    def stands(self) -> bool:
        return self.status == LetterStatus.STANDS


def letter_with_code(code: str) -> Attestation | None:
    return _attest(Letter.code == tidy_code(code))


def letter_with_digest(digest: str) -> Attestation | None:
    return _attest(Letter.digest == digest)


def _attest(which: ColumnElement[bool]) -> Attestation | None:
    """A letter that was never released is answered for as one that does not exist."""
    letter = db.session.scalar(select(Letter).where(which))
    if letter is None or not letter.was_released:
        return None
    decision, revision = letter.decision, letter.decision.revision
    return Attestation(
        number=decision.proposal_id,
        dated_on=letter.dated_on,
        heading=heading_of(decision),
        outcome=outcome_of(decision),
        status=status_of(letter),
        digest=letter.digest,
        revision_number=revision.number,
        revision_digest=revision.digest,
        evidence=[(KINDS[each.kind].title, each.digest) for each in revision.content.evidence],
    )


def status_of(letter: Letter) -> LetterStatus:
    """For a letter that was released."""
    decision = letter.decision
    if decision.outcome == Outcome.LAPSED and _was_reinstated(decision):
        return LetterStatus.REINSTATED
    award = award_of(decision.proposal)
    if decision.outcome.is_go and award.go is None:
        return LetterStatus.REVOKED
    if letter is not decision.letter:
        return LetterStatus.CORRECTED
    if not any(each.id > decision.id and _changes_award(each) for each in award.released):
        return LetterStatus.STANDS
    binds = any(each.condition.decision_id == decision.id for each in award.obligations)
    return LetterStatus.CONDITIONS_BIND if binds else LetterStatus.OVERTAKEN


def _changes_award(decision: Decision) -> bool:
    """A refused or lapsed amendment or appeal leaves everything as it was."""
    revokes = decision.outcome == Outcome.NO_GO and kind_of(decision) == CycleKind.REOPENING
    return decision.outcome.is_go or revokes


def _was_reinstated(lapse: Decision) -> bool:
    assert lapse.disposition is not None
    reinstated = exists().where(
        Event.proposal_id == lapse.proposal_id,
        Event.tag == Tag.PROPOSAL_REINSTATED,
        Event.created_at > lapse.disposition.created_at,
    )
    # Once another cycle has opened, whatever is reinstated is that one.
    next_opened_at = db.session.scalar(
        select(func.min(Cycle.created_at)).where(
            Cycle.proposal_id == lapse.proposal_id, Cycle.created_at > lapse.created_at
        )
    )
    if next_opened_at:
        reinstated = reinstated.where(Event.created_at < next_opened_at)
    return bool(db.session.scalar(select(reinstated)))
