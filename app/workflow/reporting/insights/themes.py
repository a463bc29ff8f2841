"""The themes that teams raised themselves, beside those that the panel raised."""

from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel

from app.models.accounts import User
from app.models.content import Statement
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern, Feedback, Point
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.core.access import Clause, Right, visible
from app.workflow.core.conflicts import has_conflict
from app.workflow.proposals.themes import THEMES


@dataclass(frozen=True)
class ThemeCount:
    """Each figure is a number of proposals."""

    title: str
    by_team: int
    by_panel: int
    by_panel_alone: int


@dataclass(frozen=True)
class Themes:
    proposals: int
    counts: list[ThemeCount]


class _Stated(BaseModel):
    """The one part of a revision that is read here."""

    statement: Statement


def themes_in(actor: User, seen: Clause) -> Themes:
    """A team's themes are those of the first revision that it sent, before any feedback."""
    firsts = sa.select(sa.func.min(Revision.id)).filter_by(cycle_number=1)
    statements = db.session.execute(
        sa.select(Proposal.id, Revision.text)
        .join_from(Proposal, Revision)
        .where(seen, Revision.id.in_(firsts.group_by(Revision.proposal_id).correlate(None)))
    ).all()
    by_team, by_panel = defaultdict(set), defaultdict(set)
    for number, text in statements:
        for theme in _themes_of(text).values():
            by_team[theme].add(number)
    sees_concerns = visible(actor, Right.SEE_PANEL_WORK)
    for number, theme in _in_concerns(seen & sees_concerns) + _in_feedback(seen & ~sees_concerns):
        by_panel[theme].add(number)
    counts = [
        ThemeCount(
            theme.title, len(by_team[key]), len(by_panel[key]), len(by_panel[key] - by_team[key])
        )
        for key, theme in THEMES.items()
        if by_team[key] or by_panel[key]
    ]
    return Themes(len(statements), sorted(counts, key=lambda each: -each.by_team - each.by_panel))


def _in_concerns(condition: Clause) -> list[tuple[int, str]]:
    rows = db.session.execute(
        sa.select(Proposal.id, Concern.theme)
        .join_from(Concern, Assignment)
        .join(Assignment.proposal)
        .where(condition, Assignment.cycle_number == 1, ~has_conflict(Assignment.user_id))
    )
    return [(number, theme) for number, theme in rows]


def _in_feedback(condition: Clause) -> list[tuple[int, str]]:
    """An officer sees no concerns, only what the team was told about each of its risks."""
    rows = db.session.execute(
        sa.select(Proposal.id, Point.subject, Revision.text)
        .join_from(Point, Feedback)
        .join(Revision, Revision.id == Feedback.revision_id)
        .join(Cycle, Cycle.id == Feedback.cycle_id)
        .join(Proposal, Proposal.id == Cycle.proposal_id)
        .where(condition, Cycle.number == 1, Point.subject.startswith("risk:"))
    )
    return [(number, _themes_of(text).get(subject, "")) for number, subject, text in rows]


def _themes_of(text: str) -> dict[str, str]:
    risks = _Stated.model_validate_json(text).statement.risks
    return {f"risk:{risk.key}": risk.theme for risk in risks}
