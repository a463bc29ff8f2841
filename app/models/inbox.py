"""What a person is told."""

from datetime import datetime
from secrets import token_hex
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Created, Id, UserId


class Notice(Base):
    __tablename__ = "notices"
    __table_args__ = (Index(None, "user_id", "read_at"), UniqueConstraint("user_id", "occasion"))

    id: Mapped[Id]
    # Links name this, since gaps between ids would show how much others have been told.
    key: Mapped[str] = mapped_column(default=lambda: token_hex(8))
    user_id: Mapped[UserId]
    proposal_id: Mapped[int | None] = mapped_column(
        ForeignKey("proposals.id", ondelete="CASCADE"), index=True
    )
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))
    # The right or the circle for which they were told. The notice is hidden once they lose it.
    recipients: Mapped[str]
    # Always the app's own words, never anything that a person typed.
    words: Mapped[str]
    detail: Mapped[str]
    # A time that follows the detail, such as a due date.
    instant: Mapped[datetime | None]
    # The page that it leads to.
    endpoint: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    # What a reminder is for, so that it is given once.
    occasion: Mapped[str | None]
    # Home shows it already, so it is only mailed, and is stored as read.
    is_task: Mapped[bool] = mapped_column(server_default=false())
    created_at: Mapped[Created]
    read_at: Mapped[datetime | None]
    is_for_mail: Mapped[bool]
    # The mail that has taken it, and is sending it or has sent it.
    mail_id: Mapped[int | None] = mapped_column(ForeignKey("mail.id"))

    @property
    def is_reminder(self) -> bool:
        return self.occasion is not None
