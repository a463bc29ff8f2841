"""Opening a cycle, and the team's part in it: sending a revision to the panel."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm.attributes import set_committed_value

from app.models.accounts import User
from app.models.base import now
from app.models.content import Content
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.models.rounds import Round
from app.services.database import db, operation
from app.services.templating import counted, money
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.core.gaps import Gap, refuse_gaps
from app.workflow.core.history import record
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag
from app.workflow.gate.evidence import mark_unruled
from app.workflow.gate.rules import TEAM_RULES, check_gate
from app.workflow.proposals.revisions import draft_content, live_artifacts, make_revision
from app.workflow.review.submission import details_gaps
from app.workflow.rounds.deadlines import void_pending_lapse

# What people get when the round's own date has passed before their work could begin.
_TIME_ALLOWED = timedelta(days=14)


def open_cycle(proposal: Proposal, kind: CycleKind, reason: str = "") -> Cycle:
    cycle = add_cycle(proposal, kind, reason)
    db.session.flush()
    return cycle


def add_cycle(proposal: Proposal, kind: CycleKind, reason: str = "") -> Cycle:
    """It has no id until the next flush."""
    number, terms = (proposal.cycle_number or 0) + 1, cycle_terms(proposal.round)
    cycle = Cycle(proposal=proposal, number=number, kind=kind, reason=reason, **terms)
    db.session.add(cycle)
    proposal.cycle_number = number
    set_committed_value(proposal, "cycle", cycle)
    return cycle


def cycle_terms(round_: Round) -> dict[str, Any]:
    """What a cycle that opens now takes from its round."""
    return {
        "team_due_at": _unless_passed(round_.evidence_due_at),
        "readers_due_at": round_.reviews_due_at,
        "required_kinds": list(round_.policy.required_artifacts),
        "quorum_readers": round_.policy.quorum_readers,
        "quorum_disciplines": round_.policy.quorum_disciplines,
    }


def content_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    """What the content lacks. A ruling is the chair's to make, so it holds nothing up."""
    gate = check_gate(proposal, draft=content)
    gaps = [gap for rule in TEAM_RULES for gap in gate.gaps[rule] if gap.page != Page.RULINGS]
    return details_gaps(content) + _amount_gaps(proposal, content) + gaps


def sending_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    """What the team must still do."""
    gaps = content_gaps(proposal, content)
    gaps += [
        Gap(f"{artifact.title} is still being computed.", Page.EVIDENCE)
        for artifact in live_artifacts(proposal)
        if artifact.is_being_computed
    ]
    assert proposal.cycle is not None
    required = [point for point in proposal.cycle.points_to_answer if point.required]
    if unanswered := sum(not content.replies.get(point.id, "").strip() for point in required):
        text = f"{counted(unanswered, 'required concern needs', 'required concerns need')} a reply."
        gaps.append(Gap(text, Page.REPLIES))
    return gaps


def _amount_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    """Only an amendment can ask for more than was selected on merit."""
    if proposal.cycle and proposal.cycle.kind == CycleKind.AMENDMENT:
        return []
    earlier = select(Revision).filter_by(proposal_id=proposal.id).order_by(Revision.number.desc())
    selected = db.session.scalar(earlier.filter_by(cycle_number=None).limit(1))
    granted = [each.amount for each in proposal.decisions if each.is_released and each.amount]
    limit = granted[-1] if granted else selected and selected.content.details.amount
    if limit and (content.details.amount or 0) > limit:
        text = f"The amount cannot rise above {money(limit, proposal.round.currency)}."
        return [Gap(text, Page.DETAILS)]
    return []


@operation
def send_to_panel(actor: User, number: int) -> Revision:
    """Send the proposal to the panel, for the first time in a cycle or after feedback."""
    access = authorize(actor, number, Right.LEAD)
    proposal = access.proposal
    cycle = transitions.cycle_in(access, CycleState.PREPARING, CycleState.REVISING)
    refuse_gaps("It was not sent.", sending_gaps(proposal, draft_content(proposal)))
    revision = make_revision(actor, proposal)
    put_before_panel(cycle, revision)
    void_pending_lapse(proposal, "the team sent it to the panel")
    transitions.take(access, transitions.SEND_TO_PANEL)
    summary = f"Sent revision {revision.number} to the panel"
    record(access, Tag.CYCLE_SENT, summary, revision_id=revision.id)
    return revision


def put_before_panel(cycle: Cycle, revision: Revision) -> None:
    cycle.revision, cycle.revision_id = revision, revision.id
    cycle.readers_due_at = _unless_passed(cycle.readers_due_at)
    mark_unruled(cycle)


def _unless_passed(due_at: datetime) -> datetime:
    return due_at if due_at > now() else now() + _TIME_ALLOWED


def has_appealed(proposal: Proposal, until: int | None = None) -> bool:
    """An appeal that was given up before it reached the panel does not use up the one allowed."""
    appeals = select(Cycle.id).filter_by(proposal_id=proposal.id, kind=CycleKind.APPEAL)
    appeals = appeals.where(Cycle.number <= until) if until else appeals
    return bool(db.session.scalar(appeals.where(Cycle.revision_id.is_not(None) | ~Cycle.halted)))
