"""Finding the items of an agenda, under the rule of visibility."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import contains_eager

from app.errors import NotFound, Refusal
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.meetings import AgendaItem, Meeting
from app.models.rounds import Member, Round, Seat
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import Access, Right, authorize_round, visible


def items_of(actor: User, meeting: Meeting, right: Right) -> list[AgendaItem]:
    """In order, the items for whose proposals the actor holds a right."""
    return list(
        db.session.scalars(
            select(AgendaItem)
            .join(AgendaItem.cycle)
            .join(Cycle.proposal)
            .where(AgendaItem.meeting_id == meeting.id, visible(actor, right))
            .options(contains_eager(AgendaItem.cycle).contains_eager(Cycle.proposal))
            .order_by(AgendaItem.position)
        )
    )


def items_about(access: Access) -> list[AgendaItem]:
    """Every time that a meeting took up this proposal."""
    access.require(Right.SEE_AGENDA)
    items = select(AgendaItem).join(AgendaItem.cycle).filter_by(proposal_id=access.proposal.id)
    return list(db.session.scalars(items.order_by(AgendaItem.id)))


def item_of(access: Access, meeting_id: int) -> AgendaItem:
    for item in items_about(access):
        if item.meeting_id == meeting_id:
            return item
    raise NotFound


def item_in_session(access: Access, meeting_id: int) -> AgendaItem:
    item = item_of(access, meeting_id)
    if item.closed_at:
        raise Refusal("This item is closed.")
    return item


@dataclass(frozen=True)
class Panel:
    """A round's panel, with what one person is to it."""

    actor: User
    round: Round
    is_chair: bool
    # Everyone else who stands in as the chair of one of its proposals.
    stand_in_ids: frozenset[int]

    @property
    def can_call(self) -> bool:
        return self.is_chair or self.actor.id in self.stand_in_ids

    def runs(self, meeting: Meeting) -> bool:
        """A stand-in runs the meetings that they called, and the round's chairs all others."""
        if meeting.created_by_id in self.stand_in_ids:
            return meeting.created_by_id == self.actor.id
        return self.is_chair


def panel_of(actor: User, round_id: int) -> Panel:
    """For the round's panel with its guests and stand-ins, and for officers and auditors."""
    round_ = authorize_round(actor, round_id, Right.SEE_AGENDA)
    seated = select(Member.user_id).filter_by(round_id=round_id, seat=Seat.CHAIR)
    chair_ids = frozenset(db.session.scalars(seated))
    stand_ins = (
        select(Assignment.user_id)
        .filter_by(duty=Duty.CHAIR, ended_at=None)
        .join(Assignment.proposal)
        .join(Assignment.user)
        .where(Proposal.round_id == round_id, User.active)
    )
    stand_in_ids = frozenset(db.session.scalars(stand_ins)) - chair_ids
    return Panel(actor, round_, actor.id in chair_ids, stand_in_ids)
