"""An item of a meeting, as one person takes part in it."""

from dataclasses import dataclass

from app.models.content import Content
from app.models.proposals import Proposal
from app.models.review.meetings import AgendaItem, Ballot
from app.models.rounds import Seat
from app.workflow.core.access import Access, Right
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.evidence.overview import EvidenceOverview, evidence_overview
from app.workflow.gate.panel import panelists_on
from app.workflow.proposals.revisions import revision_for
from app.workflow.review.meetings.items import sees_record
from app.workflow.review.meetings.lookup import items_of
from app.workflow.review.meetings.votes import (
    Tally,
    ballots_cast,
    can_open_vote,
    tallies_of,
    void_votes_at,
    votes_at,
)
from app.workflow.review.panel.dissent import can_dissent
from app.workflow.review.panel.packets import PanelWork, panel_work


@dataclass(frozen=True)
class Attendance:
    # The proposal and the panel's work on it, for those who may see them now.
    content: Content | None
    overview: EvidenceOverview | None
    work: PanelWork | None
    sees_record: bool
    tallies: list[Tally]
    void_votes: list[str]
    # Panelists in conflict are named to the chair alone, who must see that they leave the room.
    conflicted: list[str]
    is_chair: bool
    can_recuse: bool
    is_recused: bool
    can_vote: bool
    must_declare: bool
    can_open_vote: bool
    can_dissent: bool
    own_ballot: Ballot | None
    turnout: int
    voters: int
    next_proposal: Proposal | None


def attendance_of(access: Access, item: AgendaItem) -> Attendance:
    actor, cycle, proposal = access.actor, item.cycle, access.proposal
    attends = access.can(Right.ATTEND) and not item.closed_at
    oversees = access.can(Right.SEE_PANEL_WORK)
    is_shown = (attends or oversees) and cycle is proposal.cycle
    panel, cast = panelists_on(cycle), ballots_cast(item)
    voters, is_chair = panel.keys() - item.recused_ids, access.can(Right.CHAIR)
    sees = sees_record(access, item)
    # A reader who owes a review sees no minutes, but may vote, and then learns the result.
    votes = [
        vote for vote in votes_at(item) if sees or actor.id in (*vote.ballots, *vote.abstained_ids)
    ]
    agenda = items_of(actor, item.meeting, Right.SEE_AGENDA)
    following = agenda[agenda.index(item) + 1 :]
    absent = {
        member.user.name
        for member in proposal.round.members
        if oversees
        and member.seat != Seat.MERIT_REVIEWER
        and member.user_id in conflicted_ids(proposal)
    }
    return Attendance(
        content=revision_for(access).content if is_shown else None,
        overview=evidence_overview(access) if is_shown else None,
        work=panel_work(access, cycle) if is_shown else None,
        sees_record=sees,
        tallies=tallies_of(cycle, votes),
        void_votes=void_votes_at(item) if sees or actor.id in voters else [],
        conflicted=sorted(absent),
        is_chair=is_chair,
        can_recuse=actor.id in voters and not (is_chair or item.closed_at),
        is_recused=actor.id in item.recused_ids,
        can_vote=attends and item.is_voting and cycle.is_open,
        must_declare=not access.has_declared,
        can_open_vote=is_chair and can_open_vote(item),
        can_dissent=is_shown and can_dissent(access, cycle),
        own_ballot=cast.get(actor.id),
        turnout=len(cast),
        voters=len(voters),
        next_proposal=following[0].cycle.proposal if following else None,
    )
