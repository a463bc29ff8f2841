"""Meetings of a round's panel."""

from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, CycleId, Document, Id, UserId
from app.models.review.cycles import Cycle
from app.models.rounds import Round


class Meeting(Base):
    """All that is said of a proposal is kept with its item, which a conflict can then hide."""

    __tablename__ = "meetings"

    id: Mapped[Id]
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"), index=True)
    title: Mapped[str]
    starts_at: Mapped[datetime]
    place: Mapped[str]
    closed_at: Mapped[datetime | None]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    round: Mapped[Round] = relationship()


class Ballot(StrEnum):
    FOR = auto()
    AGAINST = auto()
    ABSTAIN = auto()


class AgendaItem(Base):
    """One proposal at one meeting. Until it is closed, the whole panel may read that proposal."""

    __tablename__ = "agenda_items"
    __table_args__ = (UniqueConstraint("meeting_id", "cycle_id"),)

    id: Mapped[Id]
    meeting_id: Mapped[int] = mapped_column(ForeignKey("meetings.id"))
    cycle_id: Mapped[CycleId]
    position: Mapped[int]
    minutes: Mapped[str] = mapped_column(default="")
    # By user id while a vote is open, and else None. Counting them makes a `Vote`.
    sealed_ballots: Mapped[dict[int, Ballot] | None] = mapped_column(Document(dict[int, Ballot]))
    closed_at: Mapped[datetime | None]

    meeting: Mapped[Meeting] = relationship()
    cycle: Mapped[Cycle] = relationship()
    recusals: Mapped[list[Recusal]] = relationship(
        order_by="Recusal.id", cascade="all, delete-orphan"
    )

    @property
    def is_voting(self) -> bool:
        return self.sealed_ballots is not None

    @property
    def recused_ids(self) -> set[int]:
        return {recusal.user_id for recusal in self.recusals}


class Recusal(Base):
    """Someone sits out one item. Unlike a conflict, it leaves their other work standing."""

    __tablename__ = "recusals"
    __table_args__ = (UniqueConstraint("user_id", "item_id"),)

    id: Mapped[Id]
    item_id: Mapped[int] = mapped_column(ForeignKey("agenda_items.id"), index=True)
    user_id: Mapped[UserId]
    reason: Mapped[str]
    created_at: Mapped[Created]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
