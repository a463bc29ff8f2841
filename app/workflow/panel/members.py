"""Who sits on the panel: for one proposal, and in a round."""

from dataclasses import dataclass

from sqlalchemy import exists, select

from app.errors import Forbidden
from app.models.accounts import User
from app.models.assignments import Assignment, Duty
from app.models.cycles import Cycle
from app.models.rounds import Member, Round, Seat
from app.services.database import db
from app.workflow.access import Right, authorize_round

_PANEL_SEATS = (Seat.PANELIST, Seat.CHAIR)


@dataclass(frozen=True)
class Panel:
    """A round's panel, with what one person is to it."""

    actor: User
    round: Round
    is_chair: bool

    def require_chair(self) -> None:
        if not self.is_chair:
            raise Forbidden("Only the round's chair can do this.")


def panel_of(actor: User, round_id: int) -> Panel:
    """For the round's panel with its guests and stand-ins, and for officers and auditors."""
    round_ = authorize_round(actor, round_id, Right.SEE_AGENDA)
    chairs = exists().where(
        Member.round_id == round_id, Member.user_id == actor.id, Member.seat == Seat.CHAIR
    )
    return Panel(actor, round_, is_chair=bool(db.session.scalar(select(chairs))))


def panelists_on(cycle: Cycle) -> dict[int, Member | Assignment]:
    """By user id, those free of conflict: the round's panel, any guest, and a stand-in chair."""
    proposal = cycle.proposal
    guests = (
        each
        for each in proposal.assignments
        if not each.ended_at and (each.duty == Duty.CHAIR or each.cycle_number == cycle.number)
    )
    seated = (member for member in proposal.round.members if member.seat in _PANEL_SEATS)
    everyone: list[Member | Assignment] = [*guests, *seated]
    conflicted = proposal.conflicted_ids
    return {
        each.user_id: each
        for each in everyone
        if each.user.active and each.user_id not in conflicted
    }
