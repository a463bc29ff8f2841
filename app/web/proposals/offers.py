"""The further steps that a proposal's overview offers to one person."""

from app.workflow import deadlines, lapses, later_cycles, proposals, transitions
from app.workflow.access import Access, Right


def offers_for(access: Access) -> list[tuple[str, str]]:
    """The label and the endpoint of each."""
    is_officer = access.can(Right.DECIDE)
    can_return = transitions.can_take(access, transitions.RETURN_TO_DRAFT)
    can_extend = is_officer and deadlines.team_date(access.proposal) is not None
    can_go_on = later_cycles.can_go_on_without_team(access)
    steps = (
        ("Edit the proposal", "proposals.edit_details", access.on_team),
        ("Edit the statement", "proposals.edit_statement", access.on_team),
        ("Manage the team", "proposals.team", access.on_team),
        ("Ask for an amendment", "later_cycles.amend", later_cycles.can_amend(access)),
        ("Appeal", "later_cycles.appeal", later_cycles.can_appeal(access)),
        ("Withdraw", "proposals.withdraw", proposals.can_withdraw(access)),
        ("Extend the deadline", "lapses.extend", can_extend),
        ("Return it to the team", "proposals.return_to_draft", can_return),
        ("Warn of a lapse", "lapses.warn", lapses.can_warn(access)),
        ("Let it lapse", "lapses.lapse", lapses.can_lapse(access)),
        ("Reinstate", "proposals.reinstate", proposals.can_reinstate(access)),
        ("Replace the PI", "proposals.replace_pi", is_officer),
        ("Reopen the review", "later_cycles.reopen", later_cycles.can_reopen(access)),
        ("Go on without the team's revision", "later_cycles.go_on", can_go_on),
        ("Declare a conflict", "proposals.declare_conflict", access.can(Right.DECLARE_CONFLICT)),
    )
    return [(label, endpoint) for label, endpoint, is_offered in steps if is_offered]
