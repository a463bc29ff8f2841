"""The tabs of a proposal, and the pages under each, for one person."""

from typing import NamedTuple

from flask import url_for

from app.models.proposals import ProposalState
from app.web.core.navigation import Link
from app.workflow.core.access import Access, Right

_UNDECIDED = (ProposalState.DRAFT, ProposalState.SUBMITTED, ProposalState.SELECTED)
_AWARDED = {ProposalState.AWARDED, ProposalState.CLOSED}


class _Page(NamedTuple):
    # What its template sets as `tab`.
    key: str
    label: str
    endpoint: str
    is_shown: object


def tabs_for(access: Access, current: str) -> tuple[list[Link], list[Link]]:
    """The tabs, and the pages of the open one where it has several. A tab opens its first page."""
    tabs: list[Link] = []
    within: list[Link] = []
    for name, pages in _pages_by_tab(access).items():
        links = [
            (page.label, url_for(page.endpoint, number=access.proposal.id), page.key == current)
            for page in pages
            if page.is_shown
        ]
        is_open = any(is_here for _, _, is_here in links)
        if len(links) > 1:
            tabs.append((name, links[0][1], is_open))
            within = links if is_open else within
        else:
            tabs += links
    return tabs, within


def _pages_by_tab(access: Access) -> dict[str, list[_Page]]:
    proposal, cycle, can = access.proposal, access.proposal.cycle, access.can
    may_read = can(Right.READ) or access.must_declare_for(Right.READ)
    reviews = cycle and cycle.revision_id and can(Right.REVIEW)
    on_panel = cycle and (can(Right.SEE_PANEL_WORK) or can(Right.REVIEW) or can(Right.ATTEND))
    hears_panel = cycle and can(Right.SEE_FEEDBACK)
    has_letters = can(Right.SEE_LETTERS) and proposal.state not in _UNDECIDED
    was_awarded = not _AWARDED.isdisjoint((proposal.state, proposal.earlier_state))
    has_award = was_awarded and (can(Right.SEE_PAYMENTS) or hears_panel)
    award = _Page("award", "Award", "awards.show", has_award)
    decision = _Page("decision", "Decision", "decisions.index", cycle and can(Right.SEE_GATE))
    return {
        "Overview": [_Page("overview", "Overview", "proposals.overview", True)],
        "Proposal": [_Page("proposal", "Proposal", "proposals.read", may_read)],
        "Evidence": [_Page("evidence", "Evidence", "evidence.index", can(Right.READ))],
        "Review": [
            _Page("review", "Your review", "panel.review", reviews),
            _Page("panel", "Panel", "panel.index", on_panel),
            _Page("feedback", "Feedback", "panel.feedback", hears_panel),
            _Page("discussion", "Discussion", "discussions.index", hears_panel),
            _Page("score", "Your scores", "merit.score", can(Right.SCORE)),
            _Page("merit", "Merit", "merit.index", can(Right.SEE_MERIT_WORK)),
        ],
        "Outcome": [
            *((decision, award) if cycle and cycle.is_open else (award, decision)),
            _Page("letters", "Letters", "letters.index", has_letters),
        ],
        "History": [
            _Page("history", "History", "proposals.history", can(Right.SEE_HISTORY)),
            _Page("record", "Record", "auditing.record", can(Right.AUDIT)),
        ],
    }
