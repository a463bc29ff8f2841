"""The officer's tasks, from a recommendation to its release."""

from collections.abc import Iterator

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from app.models.core import Job, JobState
from app.models.decisions import IS_PENDING, IS_READY, Decision, Disposition
from app.models.proposals import Collaborator, Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.models.rounds import Round
from app.workflow.core.access import PERSON, Clause, Right
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.stages import is_decision_pending
from app.workflow.core.tasks import TaskRule, cycle_is
from app.workflow.decisions.surveys import is_newly_asked
from app.workflow.gate.independence import nobody_can_decide, took_part
from app.workflow.rounds.deadlines import TEAM_IS_OVERDUE, WITH_TEAM
from app.workflow.staffing.stand_ins import lacks_chair


def decision_rules() -> Iterator[TaskRule]:
    recommended = cycle_is(CycleState.RECOMMENDED)
    yield TaskRule("Decide", Page.DECISION, Right.DECIDE, recommended & ~took_part(PERSON))
    undecidable = recommended & nobody_can_decide()
    yield TaskRule("Name a stand-in to decide", Page.CONFLICTS, Right.DECIDE, undecidable)
    yield TaskRule("Write the failed letter again", Page.LETTERS, Right.DECIDE, _letter_failed())
    ready = Proposal.id.in_(sa.select(Decision.proposal_id).where(IS_PENDING, IS_READY))
    yield TaskRule(
        "Release the outcome", Page.DECISION, Right.DECIDE, ready, round_page=RoundPage.RELEASE
    )
    yield TaskRule("Name a stand-in for the chair", Page.CONFLICTS, Right.DECIDE, lacks_chair())
    overdue = (
        TEAM_IS_OVERDUE & Cycle.kind.is_distinct_from(CycleKind.REOPENING) & ~is_decision_pending()
    )
    due = sa.func.coalesce(Cycle.team_due_at, Proposal.extended_until, Round.proposals_due_at)
    # With a rule for each, the database finds both states by their indexes.
    for with_team in (Proposal.state == ProposalState.DRAFT, cycle_is(*WITH_TEAM)):
        label = "Follow up with the overdue team"
        yield TaskRule(label, Page.OVERVIEW, Right.DECIDE, with_team & overdue, due)
    asked = is_newly_asked()
    yield TaskRule(
        "Answer two questions about the review", Page.SURVEY, Right.LEAD, asked, can_wait=True
    )
    waiting = sa.select(Collaborator.proposal_id).where(
        Collaborator.user_id.is_not(None), Collaborator.joined_at.is_(None)
    )
    joining = Proposal.id.in_(waiting)
    yield TaskRule("Answer a request to join the team", Page.TEAM, Right.DECIDE, joining)


def _letter_failed() -> Clause:
    later = aliased(Job)
    retried = sa.exists().where(
        later.name == Job.name, later.subject_id == Job.subject_id, later.id > Job.id
    )
    taken_back = sa.exists().where(Disposition.decision_id == Decision.id, ~Disposition.released)
    failed = (Job.name == "letters", Job.state == JobState.FAILED, ~retried, ~taken_back)
    decisions = sa.select(Decision.proposal_id).join(Job, Job.subject_id == Decision.id)
    return Proposal.id.in_(decisions.where(*failed))
