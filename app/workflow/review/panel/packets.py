"""All that the panel has on one proposal: on its page, and on paper for a meeting."""

from dataclasses import dataclass

from app.errors import NotFound
from app.models.accounts import User
from app.models.base import now
from app.models.review.cycles import Cycle
from app.models.review.discussions import Thread
from app.models.review.meetings import AgendaItem, Meeting
from app.models.review.panel import Concern, Dissent, Review
from app.services.application import current_settings
from app.services.pdf import Document, render_html
from app.workflow.core.access import Access, Right, authorize
from app.workflow.evidence.overview import EvidenceOverview, evidence_overview
from app.workflow.gate.panel import counted_concerns, every_verdict, filed_reviews, open_concerns
from app.workflow.proposals.revisions import revision_for
from app.workflow.proposals.themes import THEMES
from app.workflow.review.discussions import threads_for
from app.workflow.review.meetings.items import sees_record
from app.workflow.review.meetings.lookup import Panel, items_about, items_of
from app.workflow.review.meetings.votes import Tally, tallies_of, void_votes_at
from app.workflow.review.panel.dissent import counted_dissents
from app.workflow.review.panel.reviews import (
    REVIEW_PARTS,
    owes_review,
    sees_panel_work,
    subjects_in,
)


@dataclass(frozen=True)
class PanelWork:
    reviews: list[Review]
    # Those of the cycle's earlier revisions.
    earlier_reviews: list[Review]
    concerns: list[Concern]
    open_concerns: list[Concern]
    # The team's replies by point, and the name of each thing that a concern can be about.
    replies: dict[int, str]
    subjects: dict[str, str]
    tallies: list[Tally]
    dissents: list[Dissent]

    parts = REVIEW_PARTS


def panel_work(access: Access, cycle: Cycle) -> PanelWork | None:
    """None for someone who may not see it, or before there is a revision to work on."""
    if cycle.revision is None or not sees_panel_work(access):
        return None
    content = revision_for(access, cycle.revision.number).content
    reviews, votes, dissents = filed_reviews(cycle), cycle.votes, counted_dissents(cycle)
    if sat_out := _items_sat_out(access, cycle):
        votes = [vote for vote in votes if vote.item_id not in sat_out]
        dissents = [each for each in dissents if each.user_id == access.actor.id]
    return PanelWork(
        reviews=reviews,
        earlier_reviews=[each for each in every_verdict(cycle) if each not in reviews],
        concerns=counted_concerns(cycle),
        open_concerns=open_concerns(cycle),
        replies=content.replies,
        subjects=subjects_in(content),
        tallies=tallies_of(cycle, votes),
        dissents=dissents,
    )


def _items_sat_out(access: Access, cycle: Cycle) -> set[int]:
    """A recused reader keeps the reviews, but not the meeting's ballots or anyone's dissent."""
    if access.can(Right.SEE_PANEL_WORK):
        return set()
    items = (item for item in items_about(access) if item.cycle is cycle)
    return {item.id for item in items if access.actor.id in item.recused_ids}


@dataclass(frozen=True)
class Packet:
    cycle: Cycle
    work: PanelWork
    overview: EvidenceOverview
    # Each item whose minutes this person may read, with its votes that had no result.
    minuted: list[tuple[AgendaItem, list[str]]]
    conversations: list[Thread]


def packet_of(access: Access, *, with_evidence: bool = False) -> Document:
    """The evidence is given by its findings, and on request in full as an appendix."""
    if (packet := _packet_for(access)) is None:
        raise NotFound
    template = "review/panel/packet.html"
    return _printed(access.actor, template, packet=packet, with_evidence=with_evidence)


def has_meeting_packet(actor: User, meeting: Meeting) -> bool:
    rights = (Right.SEE_PANEL_WORK, Right.ATTEND, Right.REVIEW)
    return any(items_of(actor, meeting, right) for right in rights)


def meeting_packet_of(panel: Panel, meeting: Meeting) -> Document:
    """The packet of each item that this person may read, after the agenda as they see it."""
    actor = panel.actor
    if not has_meeting_packet(actor, meeting):
        raise NotFound
    entries = []
    for item in items_of(actor, meeting, Right.SEE_AGENDA):
        access = authorize(actor, item.cycle.proposal_id, Right.SEE_AGENDA)
        packet = _packet_for(access) if item.cycle is access.proposal.cycle else None
        entries.append((access.proposal, packet, "" if packet else _why_left_out(access, item)))
    template = "review/meetings/packet.html"
    return _printed(actor, template, round=panel.round, meeting=meeting, entries=entries)


def _why_left_out(access: Access, item: AgendaItem) -> str:
    if access.must_declare_for(Right.READ):
        return "first say, on its page, whether you have a conflict with it"
    if item.cycle is access.proposal.cycle and owes_review(access):
        return "first file your own review of it"
    if access.actor.id in item.recused_ids:
        return "you are recused from it"
    return "its item is closed" if item.closed_at else "it is not open to you"


def _packet_for(access: Access) -> Packet | None:
    cycle = access.proposal.cycle
    if cycle is None or (work := panel_work(access, cycle)) is None:
        return None
    items = (item for item in items_about(access) if item.cycle is cycle)
    threads = (thread for thread in threads_for(access) if thread.cycle_id == cycle.id)
    return Packet(
        cycle,
        work,
        evidence_overview(access),
        minuted=[(item, void_votes_at(item)) for item in items if sees_record(access, item)],
        conversations=[thread for thread in threads if thread.conversation_on],
    )


def _printed(actor: User, template: str, **context: object) -> Document:
    is_demo = current_settings().is_demo
    return Document(
        render_html(
            template, themes=THEMES, printed_for=actor, printed_at=now(), is_demo=is_demo, **context
        )
    )
