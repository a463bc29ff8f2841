"""Where a proposal stands and what it still needs, as each person may see it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from app.models.proposals import ProposalState
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import Verdict
from app.services.templating import words
from app.workflow.core.access import Access, Right
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page
from app.workflow.core.stages import Stage, stage_of
from app.workflow.gate.panel import awaited_readers, counted_reviews, support_gaps
from app.workflow.gate.rules import GO_RULES, RULE_TITLES, TEAM_RULES, check_gate
from app.workflow.gate.statement import statement_gaps
from app.workflow.proposals.revisions import draft_content
from app.workflow.review.cycles import sending_gaps
from app.workflow.review.submission import answer_gaps, details_gaps, submission_gaps
from app.workflow.rounds.deadlines import WITH_TEAM, is_past_submitting, stands_warned, team_date


@dataclass(frozen=True)
class Check:
    title: str
    gaps: list[Gap]
    # Shown with "Met", where that alone could mislead.
    note: str = ""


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
        draft = draft_content(proposal) if cycle.state in WITH_TEAM else None
        gate = check_gate(proposal, draft=draft)
        return [Check(RULE_TITLES[rule], gate.gaps[rule]) for rule in TEAM_RULES]
    return _panel_checks(access, cycle) if access.can(Right.SEE_GATE) and cycle.revision_id else []


def _panel_checks(access: Access, cycle: Cycle) -> list[Check]:
    decision = access.proposal.pending_decision
    deciding = access.actor if access.can(Right.DECIDE) else None
    officer = decision.created_by if decision and deciding else deciding
    gaps, notes = check_gate(access.proposal, officer=officer).gaps, {}
    if not gaps[4] and (gaps[3] or (awaited_readers(cycle) and not cycle.recommendation)):
        gaps[4] = [Gap("None is open so far, but reviews are still to come.")]
    # An officer learns what the readers said only with the recommendation.
    if cycle.recommendation or access.can(Right.SEE_PANEL_WORK):
        verdicts = Counter(words(review.verdict or "") for review in counted_reviews(cycle))
        given = ", ".join(f"{count} “{verdict}”" for verdict, count in verdicts.items())
        notes[3] = given and f"This counts verdicts, whatever they say: {given}."
        if words(Verdict.NO_GO) in verdicts:
            notes[5] = "A verdict of no-go does not bar a go by itself. A vote against does."
        if not cycle.recommendation and not gaps[3]:
            gaps[5] = gaps[5] + support_gaps(cycle)
    rules = GO_RULES if officer else GO_RULES[:-1]
    return [Check(RULE_TITLES[rule], gaps[rule], notes.get(rule, "")) for rule in rules]


def checklist_to_recommend(access: Access, cycle: Cycle) -> list[Check]:
    """For the chair, with rule 5 less the recommendation that they are writing."""
    *checks, fifth = _panel_checks(access, cycle)[:5]
    return [*checks, Check("A verdict or a vote supports a go", support_gaps(cycle), fifth.note)]


def can_mend(access: Access, gap: Gap) -> bool:
    """Whether the page on which a gap is mended is of any use to this person now."""
    cycle = access.proposal.cycle
    match gap.page:
        case None:
            return False
        case Page.EVIDENCE:
            return True
        case Page.DETAILS | Page.STATEMENT | Page.EXCEPTIONS | Page.REPLIES:
            return access.on_team
        case Page.RULINGS | Page.RECOMMENDATION:
            return access.can(Right.CHAIR) and bool(cycle and cycle.state == CycleState.IN_REVIEW)
    return access.can(Right.CHAIR)


def can_send(access: Access) -> bool:
    """Whether it is a time at which the team submits, or sends to the panel."""
    return team_date(access.proposal) is not None and not is_past_submitting(access.proposal)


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
