"""The chair's triage: a round's proposals side by side, by how much is at risk in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import case, func, select
from sqlalchemy.orm import contains_eager, joinedload

from app.models.accounts import User
from app.models.content import Content, Reach
from app.models.proposals import Proposal
from app.models.review.cycles import OPEN_STATES, Cycle, RiskLevel
from app.models.rounds import Round
from app.models.staffing import Assignment, Duty
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize, authorize_round, visible
from app.workflow.core.history import record
from app.workflow.core.stages import Stage
from app.workflow.core.tags import Tag
from app.workflow.proposals.themes import THEMES, Theme

PAGE_SIZE = 100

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
        Proposal.round_id == round_id,
        Cycle.state.in_(OPEN_STATES),
        ~Cycle.halted,
        visible(actor, Right.CHAIR),
    )
    readers = select(func.count()).where(
        Assignment.proposal_id == Proposal.id,
        Assignment.duty == Duty.READER,
        Assignment.cycle_number == Cycle.number,
        Assignment.ended_at.is_(None),
    )
    ranks = {level.value: rank for rank, level in enumerate(reversed(RiskLevel), start=1)}
    query = (
        select(Proposal, Cycle, readers.correlate(Proposal, Cycle).scalar_subquery())
        .join(Proposal.cycle)
        .where(*chaired)
        .options(contains_eager(Proposal.cycle), joinedload(Proposal.revision))
        .order_by(case(ranks, value=Cycle.risk_level, else_=0), Proposal.id)
        .limit(PAGE_SIZE + 1)
    )
    query = (
        query.where(Proposal.id.in_(only[:PAGE_SIZE]))
        if only
        else query.offset((page - 1) * PAGE_SIZE)
    )
    rows = db.session.execute(query).all()
    levels = select(Cycle.risk_level, func.count()).select_from(Proposal).join(Proposal.cycle)
    counts = dict(db.session.execute(levels.where(*chaired).group_by(Cycle.risk_level)).all())
    glances = [Glance(*row) for row in rows[:PAGE_SIZE]]
    return Triage(round_, glances, len(rows) > PAGE_SIZE, counts)


@operation
def rate_risks(actor: User, levels: Mapping[int, RiskLevel]) -> None:
    """Rate any number of proposals, by their numbers."""
    for number, level in sorted(levels.items()):
        access = authorize(actor, number, Right.CHAIR)
        cycle = transitions.cycle_in(access, *OPEN_STATES)
        if cycle.risk_level != level:
            cycle.risk_level = level
            record(access, Tag.PANEL_TRIAGED, f"Rated its risk {level}", level=level)
