"""Mail that is to be sent, or has been."""

from enum import StrEnum, auto

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Created, Id
from app.models.jobs import Job


class MailPurpose(StrEnum):
    NOTICES = auto()
    INVITATION = auto()
    TEAM_INVITATION = auto()
    REGISTRATION = auto()
    PASSWORD_RESET = auto()


class Mail(Base):
    """It holds no text and no link. Those are made as it is sent, from what is true then."""

    __tablename__ = "mail"
    __table_args__ = (Index(None, "address", "created_at"),)

    id: Mapped[Id]
    purpose: Mapped[MailPurpose]
    address: Mapped[str]
    # Whose notices it carries. Any other mail is for whoever has the address.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[Created] = mapped_column(index=True)
    # When it is first tried.
    due_at: Mapped[Created]

    job: Mapped[Job] = relationship(
        primaryjoin="and_(foreign(Mail.id) == Job.subject_id, Job.name == 'mail')", viewonly=True
    )
