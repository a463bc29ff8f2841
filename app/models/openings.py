"""Who has opened which revision, so that a late conflict can be weighed."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Created
from app.models.proposals import Revision


class Opening(Base):
    """The first time that someone outside the team read a revision."""

    __tablename__ = "openings"

    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    created_at: Mapped[Created]

    revision: Mapped[Revision] = relationship()
