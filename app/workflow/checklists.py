"""Where a proposal stands and what it still needs, as each person may see it."""

from dataclasses import dataclass
from datetime import datetime

from app.models.cycles import CycleState
from app.models.decisions import Decision
from app.models.panel import Outcome
from app.models.proposals import ProposalState
from app.workflow.access import Access, Right
from app.workflow.cycles import sending_gaps
from app.workflow.decisions import decisions_for
from app.workflow.gate import GO_RULES, RULE_TITLES, TEAM_RULES, check_gate
from app.workflow.gate.gaps import Gap
from app.workflow.gate.statement import statement_gaps
from app.workflow.officers.deadlines import SUBMITTING, TEAMS_TURN, stands_warned, team_date
from app.workflow.places import Place
from app.workflow.proposals import answer_gaps, details_gaps, submission_gaps
from app.workflow.revisions import draft_content
from app.workflow.stages import Stage, stage_of


@dataclass(frozen=True)
class Check:
    title: str
    gaps: list[Gap]


def checklist_for(access: Access) -> list[Check]:
    proposal, cycle = access.proposal, access.proposal.cycle
    if access.on_team and proposal.state == ProposalState.DRAFT and cycle is None:
        content = draft_content(proposal)
        return [
            Check(
                "The proposal is filled in", details_gaps(content) + answer_gaps(proposal, content)
            ),
            Check(RULE_TITLES[1], statement_gaps(content.statement)),
        ]
    if cycle is None or not cycle.is_open:
        return []
    if access.on_team:
        draft = draft_content(proposal) if cycle.state in TEAMS_TURN else None
        gate, rules = check_gate(proposal, draft=draft), tuple[int, ...](TEAM_RULES)
    elif access.can(Right.SEE_GATE) and cycle.revision_id:
        decision = proposal.pending_decision
        deciding = access.actor if access.can(Right.DECIDE) else None
        officer = decision.created_by if decision and deciding else deciding
        gate, rules = check_gate(proposal, officer=officer), GO_RULES if officer else GO_RULES[:-1]
    else:
        return []
    return [Check(RULE_TITLES[rule], gate.gaps[rule]) for rule in rules]


def can_mend(access: Access, gap: Gap) -> bool:
    """Whether the page on which a gap is mended is of any use to this person now."""
    cycle = access.proposal.cycle
    match gap.place:
        case None:
            return False
        case Place.EVIDENCE:
            return True
        case Place.DETAILS | Place.STATEMENT | Place.EXCEPTIONS | Place.REPLIES:
            return access.on_team
        case Place.RULINGS | Place.RECOMMENDATION:
            return access.can(Right.CHAIR) and bool(cycle and cycle.state == CycleState.IN_REVIEW)
    return access.can(Right.CHAIR)


def can_send(access: Access) -> bool:
    """Whether it is a time at which the team submits, or sends to the panel."""
    return team_date(access.proposal) is not None


def gaps_before_sending(access: Access) -> list[Gap]:
    access.require(Right.EDIT)
    find_gaps = sending_gaps if access.proposal.cycle else submission_gaps
    return find_gaps(access.proposal, draft_content(access.proposal))


def is_prepared(access: Access) -> bool:
    """Whether all that is left of preparing is for the team to send it."""
    is_preparing = access.on_team and stage_of(access) == Stage.PREPARING
    return is_preparing and not gaps_before_sending(access)


def has_unsent_changes(access: Access) -> bool:
    revision = access.proposal.revision if access.on_team else None
    return revision is not None and revision.content != draft_content(access.proposal)


def lapses_at(access: Access) -> datetime | None:
    is_warned = access.can(Right.SEE_HISTORY) and stands_warned(access.proposal)
    return team_date(access.proposal) if is_warned else None


def outcomes_for(access: Access) -> list[Decision]:
    """The released outcomes that still bear on the proposal, newest first."""
    proposal, cycle = access.proposal, access.proposal.cycle
    if cycle is None and proposal.state in SUBMITTING:
        return []
    is_current = {
        Outcome.SELECTED: cycle is not None and cycle.number == 1 and cycle.revision_id is None,
        Outcome.LAPSED: proposal.state == ProposalState.LAPSED or bool(cycle and cycle.halted),
    }
    return [
        decision
        for decision in decisions_for(access)
        if decision.is_released and is_current.get(decision.outcome, True)
    ]
