"""What the panel's work waits for, as SQL over a proposal's current cycle."""

from datetime import datetime

import sqlalchemy as sa

from app.models.corrections import Correction
from app.models.cycles import WITH_PANEL, Cycle
from app.models.meetings import AgendaItem, Meeting
from app.models.panel import Requirement
from app.workflow.access import Clause

_WITH_PANEL = sa.or_(*(Cycle.state == state for state in WITH_PANEL)) & ~Cycle.halted


def correction_waits() -> Clause:
    offered = sa.exists().where(
        Correction.cycle_id == Cycle.id,
        Correction.revision_id == Cycle.revision_id,
        Correction.answer.is_(None),
    )
    return _WITH_PANEL & offered.correlate(Cycle)


def evidence_is_asked() -> Clause:
    """The chair asked for more while the panel had this revision, and the team has sent nothing."""
    asked = sa.exists().where(
        Requirement.cycle_id == Cycle.id, Requirement.revision_id == Cycle.revision_id
    )
    return _WITH_PANEL & asked.correlate(Cycle) & ~correction_waits()


def meeting_starts_at() -> sa.ScalarSelect[datetime]:
    """When the meeting starts that has the proposal as an open item."""
    starts = sa.select(Meeting.starts_at).join_from(AgendaItem, Meeting)
    is_open = (AgendaItem.cycle_id == Cycle.id, AgendaItem.closed_at.is_(None))
    return starts.where(*is_open).correlate(Cycle).scalar_subquery()
