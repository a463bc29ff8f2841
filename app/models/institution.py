"""The funder, as letters name it."""

from sqlalchemy import CheckConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Id


class Institution(Base):
    __tablename__ = "institution"
    __table_args__ = (CheckConstraint("id = 1", name="single_row"),)

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(default="")
    signatory: Mapped[str] = mapped_column(default="")
    signatory_title: Mapped[str] = mapped_column(default="")
    contact_email: Mapped[str] = mapped_column(default="")
    # Of a stored JPEG.
    logo_digest: Mapped[str | None]
