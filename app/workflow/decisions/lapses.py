"""A team that has gone silent: its warning, and then its lapse."""

from datetime import UTC, datetime

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.decisions import Decision, Grounds
from app.models.proposals import Proposal
from app.models.review.cycles import CycleKind, CycleState
from app.models.review.panel import Outcome
from app.services.database import operation
from app.services.templating import counted, moment
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag
from app.workflow.decisions.deciding import pending_obstacle, record_decision
from app.workflow.gate.rules import TEAM_RULES, check_gate
from app.workflow.rounds.deadlines import is_overdue, move_team_date, require_later, stands_warned

USUAL_NOTICE_DAYS = 7


def warning_obstacle(proposal: Proposal) -> str | None:
    if not is_overdue(proposal):
        return "The team is not past its date."
    if proposal.cycle and proposal.cycle.kind == CycleKind.REOPENING:
        # Otherwise silence would end the reopening, and free the payments that it holds.
        return "A reopening cannot lapse. It holds every payment until it is settled."
    return pending_obstacle(proposal)


def lapse_obstacle(proposal: Proposal) -> str | None:
    unwarned = None if stands_warned(proposal) else "The team has not been warned."
    return warning_obstacle(proposal) or unwarned


def can_warn(access: Access) -> bool:
    return access.can(Right.DECIDE) and not warning_obstacle(access.proposal)


def can_lapse(access: Access) -> bool:
    return access.can(Right.DECIDE) and not lapse_obstacle(access.proposal)


@operation
def warn(actor: User, number: int, until: datetime, message: str = "") -> None:
    warn_team(authorize(actor, number, Right.DECIDE), until, message)


def warn_team(access: Access, until: datetime, message: str) -> None:
    """Give the team a last date, after which the proposal can lapse."""
    proposal = access.proposal
    if obstacle := warning_obstacle(proposal):
        raise Refusal(obstacle)
    require_later(proposal.round, until, now())
    require_no_reader_named(proposal, message, field="message")
    move_team_date(proposal, until)
    proposal.warned_at = now()
    last_date = moment(until, proposal.round.zone)
    summary = f"Warned that it will lapse unless it is sent by {last_date}. {message}".strip()
    due_at = until.astimezone(UTC).isoformat()
    record(access, Tag.LAPSE_WARNED, summary, due_at=due_at, message=message)


@operation
def lapse(actor: User, number: int, reasons: str = "") -> Decision:
    """Like any decision, it has a letter and takes effect on release."""
    access = authorize(actor, number, Right.DECIDE)
    return record_decision(access, lapse_decision(access.proposal, reasons))


def lapse_decision(proposal: Proposal, reasons: str) -> Decision:
    if obstacle := lapse_obstacle(proposal):
        raise Refusal(obstacle)
    require_no_reader_named(proposal, reasons, field="reasons")
    grounds = Grounds(missing=what_is_missing(proposal))
    return Decision(cycle=proposal.cycle, outcome=Outcome.LAPSED, reasons=reasons, grounds=grounds)


def what_is_missing(proposal: Proposal) -> list[str]:
    """Judged on what was last sent, since the officer must learn nothing of the draft."""
    cycle = proposal.cycle
    if cycle is None:
        return ["The proposal was returned to the team, and was not submitted again."]
    assert proposal.revision is not None
    gate = check_gate(proposal, draft=proposal.revision.content)
    gaps = [gap for rule in TEAM_RULES for gap in gate.gaps[rule] if gap.page != Page.RULINGS]
    if cycle.state == CycleState.PREPARING:
        unsent = "The proposal was not sent to the panel."
    else:
        unsent = "No revision was sent in answer to the panel's feedback."
    missing = [unsent, *(gap.text for gap in gaps)]
    if required := sum(point.required for point in cycle.points_to_answer):
        missing.append(
            f"{counted(required, 'required concern has', 'required concerns have')} no reply."
        )
    return missing
