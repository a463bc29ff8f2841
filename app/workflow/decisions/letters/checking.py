"""What anyone who holds a letter may learn of it."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, exists, func, select

from app.models.core import Event
from app.models.decisions import Decision, Letter
from app.models.proposals import reference_of
from app.models.review.cycles import Cycle, CycleKind
from app.models.review.panel import Outcome
from app.services.database import db
from app.workflow.core.tags import Tag
from app.workflow.decisions.letters.codes import tidy_code
from app.workflow.decisions.letters.wording import heading_of, kind_of


@dataclass(frozen=True)
class Attestation:
    number: int
    dated_on: date
    outcome: str
    stands: bool
    code: str
    digest: str

    @property
    def reference(self) -> str:
        return reference_of(self.number)


def letter_with_code(code: str) -> Attestation | None:
    return _attest(Letter.code == tidy_code(code))


def letter_with_digest(digest: str) -> Attestation | None:
    return _attest(Letter.digest == digest)


def _attest(which: ColumnElement[bool]) -> Attestation | None:
    """A letter that was never released is answered for as one that does not exist."""
    letter = db.session.scalar(select(Letter).where(which))
    if letter is None or not letter.was_released:
        return None
    decision = letter.decision
    return Attestation(
        number=decision.proposal_id,
        dated_on=letter.dated_on,
        outcome=heading_of(decision),
        stands=still_stands(letter),
        code=letter.code,
        digest=letter.digest,
    )


def still_stands(letter: Letter) -> bool:
    decision = letter.decision
    if not letter.was_released or letter is not decision.letter:
        return False
    later = (each for each in decision.proposal.decisions if each.id > decision.id)
    if any(each.is_released and _changes_award(each) for each in later):
        return False
    return decision.outcome != Outcome.LAPSED or not _was_reinstated(decision)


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
