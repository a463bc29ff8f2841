"""The checklist on a proposal's page, as each person may see it."""

from dataclasses import dataclass

from app.models.cycles import CycleState
from app.models.proposals import ProposalState
from app.workflow.access import Access, Right
from app.workflow.cycles import sending_gaps
from app.workflow.gate import GO_RULES, RULE_TITLES, TEAM_RULES, check_gate
from app.workflow.gate.gaps import Gap
from app.workflow.gate.statement import statement_gaps
from app.workflow.proposals import details_gaps, submission_gaps
from app.workflow.revisions import draft_content

_TEAMS_TURN = (CycleState.PREPARING, CycleState.REVISING)


@dataclass(frozen=True)
class Check:
    title: str
    gaps: list[Gap]


def checklist_for(access: Access) -> list[Check]:
    proposal, cycle = access.proposal, access.proposal.cycle
    if access.on_team and proposal.state == ProposalState.DRAFT and cycle is None:
        content = draft_content(proposal)
        return [
            Check("The proposal has a title, an abstract and an amount", details_gaps(content)),
            Check(RULE_TITLES[1], statement_gaps(content.statement)),
        ]
    if cycle is None or not cycle.is_open:
        return []
    if access.on_team:
        draft = draft_content(proposal) if cycle.state in _TEAMS_TURN else None
        gate, rules = check_gate(proposal, draft=draft), tuple[int, ...](TEAM_RULES)
    elif access.can(Right.SEE_GATE) and cycle.revision_id:
        decision = proposal.pending_decision
        deciding = access.actor if access.can(Right.DECIDE) else None
        officer = decision.created_by if decision and deciding else deciding
        gate, rules = check_gate(proposal, officer=officer), GO_RULES if officer else GO_RULES[:-1]
    else:
        return []
    return [Check(RULE_TITLES[rule], gate.gaps[rule]) for rule in rules]


def can_send(access: Access) -> bool:
    """Whether it is a time at which the team submits, or sends to the panel."""
    proposal, cycle = access.proposal, access.proposal.cycle
    if cycle:
        return cycle.is_open and cycle.state in _TEAMS_TURN
    return proposal.state in (ProposalState.DRAFT, ProposalState.SUBMITTED)


def gaps_before_sending(access: Access) -> list[Gap]:
    access.require(Right.EDIT)
    find_gaps = sending_gaps if access.proposal.cycle else submission_gaps
    return find_gaps(access.proposal, draft_content(access.proposal))


def has_unsent_changes(access: Access) -> bool:
    revision = access.proposal.revision if access.on_team else None
    return revision is not None and revision.content != draft_content(access.proposal)
