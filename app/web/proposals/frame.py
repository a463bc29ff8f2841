"""What the pages of a proposal share: their tabs, and the links in their checklists."""

from app.models.proposals import ProposalState
from app.web.proposals.routes import blueprint
from app.workflow.core.access import Access, Right
from app.workflow.review.checklists import can_mend

_UNDECIDED = (ProposalState.DRAFT, ProposalState.SUBMITTED, ProposalState.SELECTED)
_AWARDED = {ProposalState.AWARDED, ProposalState.CLOSED}

blueprint.add_app_template_global(can_mend)


@blueprint.app_template_global()
def proposal_tabs(access: Access, current: str) -> list[tuple[str, str, str]]:
    """The key, label and endpoint of each tab that this person has."""
    proposal, cycle, can = access.proposal, access.proposal.cycle, access.can
    may_read = can(Right.READ) or access.must_declare_for(Right.READ)
    on_panel = can(Right.SEE_PANEL_WORK) or can(Right.REVIEW) or can(Right.ATTEND)
    hears_panel = can(Right.SEE_FEEDBACK)
    has_letters = can(Right.SEE_LETTERS) and proposal.state not in _UNDECIDED
    was_awarded = not _AWARDED.isdisjoint((proposal.state, proposal.earlier_state))
    tabs = [
        ("overview", "Overview", "proposals.overview", True),
        ("proposal", "Proposal", "proposals.read", may_read),
        ("evidence", "Evidence", "evidence.index", can(Right.READ)),
        ("score", "Your scores", "merit.score", can(Right.SCORE)),
        ("merit", "Merit", "merit.index", can(Right.SEE_MERIT_WORK)),
        (
            "review",
            "Your review",
            "panel.review",
            cycle and cycle.revision_id and can(Right.REVIEW),
        ),
        ("panel", "Panel", "panel.index", cycle and on_panel),
        ("feedback", "Feedback", "panel.feedback", cycle and hears_panel),
        ("discussion", "Discussion", "discussions.index", cycle and hears_panel),
        ("decision", "Decision", "decisions.index", cycle and can(Right.SEE_GATE)),
        ("letters", "Letters", "letters.index", has_letters),
        ("award", "Award", "awards.show", was_awarded and (can(Right.SEE_PAYMENTS) or hears_panel)),
        ("history", "History", "proposals.history", can(Right.SEE_HISTORY)),
        ("conflicts", "Conflicts", "conflicts.index", current == "conflicts"),
        ("record", "Record", "auditing.record", can(Right.AUDIT)),
    ]
    return [(key, label, endpoint) for key, label, endpoint, is_shown in tabs if is_shown]
