"""Making a selected proposal from a row of the funder's table, and correcting it later."""

from dataclasses import dataclass
from decimal import Decimal

from app.models.accounts import User
from app.models.base import now
from app.models.content import Content, Details, TeamMember, Writing
from app.models.decisions import Decision
from app.models.proposals import Draft, Proposal, ProposalState
from app.models.review.cycles import CycleKind, CycleState
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.services.database import db
from app.workflow.accounts.invitations import invite
from app.workflow.admin.imports.plans import is_only_invited
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import not_now, void_pending_decision
from app.workflow.decisions.budget import check_budget
from app.workflow.decisions.deciding import record_decision, release
from app.workflow.proposals.drafts import write_part
from app.workflow.proposals.revisions import make_revision
from app.workflow.staffing.teams import replace_pi


@dataclass(frozen=True)
class Selection:
    external_id: str
    title: str
    abstract: str
    amount: Decimal
    pi_email: str
    pi_name: str


def add_selected(actor: User, round_: Round, selection: Selection) -> None:
    """It is selected by the same steps as any other, and owes its statement with its evidence."""
    details = Details(title=selection.title, abstract=selection.abstract, amount=selection.amount)
    proposal = Proposal(
        round=round_,
        pi=invite(actor, selection.pi_email, selection.pi_name).user,
        state=ProposalState.SUBMITTED,
        submitted_at=now(),
        external_id=selection.external_id,
        draft=Draft(writing=Writing(details=details)),
        **details.model_dump(include={"title", "abstract", "amount"}),
    )
    db.session.add(proposal)
    db.session.flush()
    access = authorize(actor, proposal.id, Right.DECIDE)
    revision = make_revision(actor, proposal, _content(proposal, details))
    summary = f"Imported it as “{selection.external_id}”, selected on merit elsewhere"
    record(access, Tag.PROPOSAL_IMPORTED, summary, revision_id=revision.id)
    decision = record_decision(access, Decision(outcome=Outcome.SELECTED, reasons=""))
    release(actor, proposal.id, decision.id)


def can_correct(proposal: Proposal) -> bool:
    """Once the team has sent a revision of its own, the funder's table no longer speaks for it."""
    cycle = proposal.cycle
    is_first = cycle is not None and cycle.is_open and cycle.kind == CycleKind.FIRST
    return is_first and cycle is not None and cycle.state == CycleState.PREPARING


def correct_selected(actor: User, number: int, selection: Selection) -> None:
    """Add a revision. The team's draft follows it, except where the team has changed it."""
    access = authorize(actor, number, Right.DECIDE)
    proposal = access.proposal
    if not can_correct(proposal):
        raise not_now(access)
    if proposal.pi.email != selection.pi_email:
        reason = "The funder's table was corrected."
        email, name = selection.pi_email, selection.pi_name
        replace_pi(actor, number, email=email, name=name, reason=reason, keep_former=False)
    elif selection.pi_name and is_only_invited(proposal.pi):
        proposal.pi.name = selection.pi_name
    assert proposal.revision is not None
    before, drafted = proposal.revision.content.details, proposal.draft.writing.details
    abstract = selection.abstract or before.abstract
    details = Details(title=selection.title, abstract=abstract, amount=selection.amount)
    untouched = {
        part: new for part, new in details if getattr(drafted, part) == getattr(before, part)
    }
    if (redrafted := drafted.model_copy(update=untouched)) != drafted:
        write_part(access, "details", redrafted)
    void_pending_decision(proposal, "the funder's table was corrected")
    revision = make_revision(actor, proposal, _content(proposal, details), as_selected=True)
    summary = f"Corrected it from the funder's table, as revision {revision.number}"
    record(access, Tag.PROPOSAL_IMPORT_CORRECTED, summary, revision_id=revision.id)
    if selection.amount > (before.amount or 0):
        check_budget(access)


def _content(proposal: Proposal, details: Details) -> Content:
    """Nothing of the draft, which is the team's alone."""
    pi = TeamMember(name=proposal.pi.name, email=proposal.pi.email, is_pi=True)
    return Content(details=details, team=[pi])
