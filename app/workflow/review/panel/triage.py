"""The chair's triage: a round's proposals side by side, by how much is at risk in each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import contains_eager, joinedload

from app.models.accounts import User
from app.models.content import Content, Reach
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import OPEN_STATES, Cycle, RiskLevel
from app.models.rounds import Round
from app.models.staffing import Assignment, Duty
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize, authorize_round, visible
from app.workflow.core.history import record
from app.workflow.core.stages import Stage
from app.workflow.core.tags import Tag
from app.workflow.evidence.findings import findings_in
from app.workflow.proposals.reads import record_first_reads, was_read_by
from app.workflow.proposals.themes import THEMES, Theme

PAGE_SIZE = 30

_NARROWEST_FIRST = (None, Reach.GROUP, Reach.SOCIETY, Reach.GLOBAL)
_SIGNALS = {
    "judges_people": "Scores or decides about people",
    "generates_content": "Generates content",
    "about_people": "Data about people",
}


@dataclass(frozen=True)
class Glance:
    """What the chair needs of one proposal to rate it."""

    proposal: Proposal
    cycle: Cycle
    readers: int
    findings: list[str]

    @property
    def stage(self) -> Stage:
        return Stage(str(self.cycle.state))

    @property
    def content(self) -> Content:
        return self.proposal.revision.content if self.proposal.revision else Content()

    @property
    def themes(self) -> dict[Theme, Reach | None]:
        """Each theme of the statement, with the widest reach that the team gave it."""
        risks = sorted(
            self.content.statement.risks, key=lambda risk: _NARROWEST_FIRST.index(risk.reach)
        )
        widest = {THEMES.get(risk.theme, THEMES["other"]): risk.reach for risk in risks}
        return dict(sorted(widest.items(), key=lambda each: -_NARROWEST_FIRST.index(each[1])))

    @property
    def signals(self) -> list[str]:
        """The screening answers that call for a closer look."""
        return [text for key, text in _SIGNALS.items() if getattr(self.content.screening, key)]


@dataclass(frozen=True)
class Triage:
    round: Round
    glances: list[Glance]
    has_more: bool
    # How many proposals have each level, with None for those not rated yet.
    counts: dict[RiskLevel | None, int]


def triage_of(actor: User, round_id: int, page: int = 1, only: Sequence[int] = ()) -> Triage:
    """The open cycles that the actor chairs: those not rated yet, then the riskiest.

    With `only`, the proposals of those numbers stand in place of a page.
    """
    round_ = authorize_round(actor, round_id, Right.CHAIR)
    chaired = (
        select(Proposal.id, Cycle.risk_level)
        .join(Proposal.cycle)
        .where(Proposal.round_id == round_id, Cycle.state.in_(OPEN_STATES), ~Cycle.halted)
        .where(visible(actor, Right.CHAIR))
    )
    levels = dict(db.session.execute(chaired).all())
    order = (None, *reversed(RiskLevel))
    numbers = sorted(levels, key=lambda number: (order.index(levels[number]), number))
    numbers = (
        [each for each in numbers if each in only] if only else numbers[(page - 1) * PAGE_SIZE :]
    )
    glances = _glances(actor, round_, numbers[:PAGE_SIZE])
    return Triage(round_, glances, len(numbers) > PAGE_SIZE, Counter(levels.values()))


def _glances(actor: User, round_: Round, numbers: list[int]) -> list[Glance]:
    revisions = db.session.execute(
        select(Revision.id, Revision.proposal_id, Revision.digest, was_read_by(actor))
        .join_from(Proposal, Proposal.revision)
        .where(Proposal.id.in_(numbers))
    ).all()
    # Before the rows are loaded, since a write has them read again.
    if unread := [each.id for each in revisions if not each.was_read]:
        record_first_reads(actor, unread)
    findings = findings_in(actor, round_, {each.proposal_id: each.digest for each in revisions})
    readers = select(func.count()).where(
        Assignment.proposal_id == Proposal.id,
        Assignment.duty == Duty.READER,
        Assignment.cycle_number == Cycle.number,
        Assignment.ended_at.is_(None),
    )
    rows = db.session.execute(
        select(Proposal, Cycle, readers.correlate(Proposal, Cycle).scalar_subquery())
        .join(Proposal.cycle)
        .where(Proposal.id.in_(numbers))
        .options(contains_eager(Proposal.cycle), joinedload(Proposal.revision))
    )
    glances = [Glance(each, cycle, count, findings.get(each.id, [])) for each, cycle, count in rows]
    return sorted(glances, key=lambda glance: numbers.index(glance.proposal.id))


@operation
def rate_risks(actor: User, levels: Mapping[int, RiskLevel]) -> None:
    """Rate any number of proposals, by their numbers."""
    for number, level in sorted(levels.items()):
        access = authorize(actor, number, Right.CHAIR)
        cycle = transitions.cycle_in(access, *OPEN_STATES)
        if cycle.risk_level != level:
            cycle.risk_level = level
            record(access, Tag.PANEL_TRIAGED, f"Rated its risk {level}", level=level)
