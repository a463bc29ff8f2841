"""What every host must know to let someone in, or keep them out."""

from datetime import datetime

from sqlalchemy import CheckConstraint, Double, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Id, now


class SignInPolicy(Base):
    __tablename__ = "sign_in_policy"
    __table_args__ = (CheckConstraint("id = 1", name="single_row"),)

    id: Mapped[Id]
    staff_need_authenticator: Mapped[bool]


class FailedSignIn(Base):
    """A wrong password or code, kept for as long as it counts against the limit."""

    __tablename__ = "failed_sign_ins"

    id: Mapped[Id]
    # Keyed, since people sometimes type their password where the address belongs.
    target_digest: Mapped[str] = mapped_column(index=True)
    failed_at: Mapped[datetime] = mapped_column(default=now, index=True)


class SignOut(Base):
    """A session that was ended early, so that a copy of its cookie is of no use."""

    __tablename__ = "sign_outs"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    # In seconds since the epoch, exactly as the cookie has it.
    began_at: Mapped[float] = mapped_column(Double, primary_key=True)
