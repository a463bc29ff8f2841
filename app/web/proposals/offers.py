"""The further steps that a proposal's menu offers to one person."""

from collections.abc import Iterator

from app.models.staffing import Duty
from app.workflow.awards import later_cycles
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right
from app.workflow.decisions import lapses, surveys
from app.workflow.proposals import deletions
from app.workflow.review import withdrawals
from app.workflow.rounds import deadlines
from app.workflow.staffing.assignments import is_staffable

# A label and an endpoint.
Offer = tuple[str, str]
# With whether it is offered.
_Steps = Iterator[tuple[str, str, bool]]


def offers_for(access: Access) -> dict[str, list[Offer]]:
    """Under each heading that has any."""
    groups = {
        "Your draft": _draft(access),
        "Deadline": _deadline(access),
        "People": _people(access),
        "Other steps": _others(access),
    }
    return {
        heading: offered
        for heading, steps in groups.items()
        if (offered := [(label, endpoint) for label, endpoint, is_offered in steps if is_offered])
    }


def _draft(access: Access) -> _Steps:
    cycle, on_team = access.proposal.cycle, access.on_team
    yield "Edit the proposal", "proposals.edit_details", on_team
    yield "Edit the statement", "proposals.edit_statement", on_team
    yield "Go back to an earlier state", "proposals.earlier_states", on_team
    yield "Uploaded files", "uploads.index", on_team
    yield "See what changed", "comparisons.show", on_team and bool(access.proposal.revision_number)
    yield "Offer a correction", "corrections.offer", on_team and bool(cycle and cycle.is_with_panel)


def _deadline(access: Access) -> _Steps:
    can_extend = access.can(Right.DECIDE) and deadlines.team_date(access.proposal) is not None
    yield "Extend the deadline", "lapses.extend", can_extend
    yield "Warn of a lapse", "lapses.warn", lapses.can_warn(access)
    yield "Let it lapse", "lapses.lapse", lapses.can_lapse(access)
    can_go_on = later_cycles.can_go_on_without_team(access)
    yield "Go on without the team's revision", "later_cycles.go_on", can_go_on


def _people(access: Access) -> _Steps:
    can_invite = access.can(Right.OVERSEE) and is_staffable(access.proposal, Duty.READER)
    yield "Manage the team", "proposals.team", access.on_team
    yield "Conflicts and stand-ins", "conflicts.index", access.can(Right.SEE_GATE)
    yield "Invite a guest panelist", "assignments.invite_guest", can_invite
    yield "Replace the PI", "proposals.replace_pi", access.can(Right.DECIDE)
    yield "Declare a conflict", "proposals.declare_conflict", access.can(Right.DECLARE_CONFLICT)


def _others(access: Access) -> _Steps:
    can_return = transitions.can_take(access, transitions.RETURN_TO_DRAFT)
    yield "Answer two questions about the review", "surveys.answer", surveys.is_asked(access)
    yield "Ask for an amendment", "later_cycles.amend", later_cycles.can_amend(access)
    yield "Appeal", "later_cycles.appeal", later_cycles.can_appeal(access)
    yield "Return it to the team", "proposals.return_to_draft", can_return
    yield "Reinstate", "proposals.reinstate", withdrawals.can_reinstate(access)
    yield "Reopen the review", "later_cycles.reopen", later_cycles.can_reopen(access)
    what = withdrawals.under_review(access.proposal)
    yield f"Withdraw the {what}", "proposals.withdraw", withdrawals.can_withdraw(access)
    yield "Delete the draft", "deletions.delete", deletions.can_delete(access)
