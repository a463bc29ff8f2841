"""People, their ways in, and the institution that they belong to."""

from datetime import datetime
from enum import StrEnum, auto
from uuid import uuid4

from sqlalchemy import CheckConstraint, Double, ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship, validates

from app.models.base import Base, Created, Id, UserId, now
from app.models.folding import folded

# In place of a hash, for someone who has joined but has no password here.
NO_PASSWORD = "none"


class Office(StrEnum):
    """A role of the institution, as opposed to one of a round or a proposal."""

    ADMIN = auto()
    OFFICER = auto()
    FINANCE = auto()
    AUDITOR = auto()


class User(Base):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("oidc_issuer", "oidc_subject"),)

    id: Mapped[Id]
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    # For searching and sorting. The default serves rows that are inserted in bulk.
    folded_name: Mapped[str] = mapped_column(
        index=True, default=lambda insert: folded(insert.get_current_parameters()["name"])
    )
    department: Mapped[str] = mapped_column(default="")
    expertise: Mapped[str] = mapped_column(default="")
    # None until the person accepts their invitation.
    password: Mapped[str | None]
    active: Mapped[bool] = mapped_column(default=True)
    # Sessions name this and not the id, so changing it ends them all.
    session_key: Mapped[str] = mapped_column(
        "fs_uniquifier", unique=True, default=lambda: uuid4().hex
    )
    # Who they are to the provider of single sign-on. Unlike an address, this is never reused.
    oidc_issuer: Mapped[str | None]
    oidc_subject: Mapped[str | None]
    # Their authenticator's secret, encrypted, and the time step of the last code that it gave.
    totp_secret: Mapped[str | None]
    totp_counter: Mapped[int | None]
    recovery_digests: Mapped[list[str]] = mapped_column(default=list)
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_officer: Mapped[bool] = mapped_column(default=False)
    is_finance: Mapped[bool] = mapped_column(default=False)
    is_auditor: Mapped[bool] = mapped_column(default=False)
    wants_daily_mail: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Whom their invitation names. None if they registered, or the server's operator invited them.
    inviter_id: Mapped[int | None]
    created_at: Mapped[Created]

    @validates("name")
    def _fold_name(self, _key: str, name: str) -> str:
        self.folded_name = folded(name)
        return name

    # Flask-Login asks for these. Its mixin has no types, and would hide every mistake from mypy.
    def get_id(self) -> str:
        return self.session_key

    @property
    def is_active(self) -> bool:
        return self.active

    is_authenticated = is_active

    @property
    def uses_single_sign_on(self) -> bool:
        return self.oidc_subject is not None

    @property
    def way_in(self) -> str:
        if not self.active:
            return "deactivated"
        if self.uses_single_sign_on:
            return "single sign-on"
        if self.password in (None, NO_PASSWORD):
            return "no password yet"
        return "password and authenticator" if self.totp_secret else "password"

    @property
    def offices(self) -> frozenset[Office]:
        return frozenset(office for office in Office if getattr(self, f"is_{office}"))

    @offices.setter
    def offices(self, offices: frozenset[Office]) -> None:
        for office in Office:
            setattr(self, f"is_{office}", office in offices)


class Invitation(Base):
    """A one-time link with which someone chooses a password."""

    __tablename__ = "invitations"

    id: Mapped[Id]
    token_digest: Mapped[str] = mapped_column(unique=True)
    # None for the link that makes the first account.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    # For someone who registers, and so has no account yet.
    email: Mapped[str | None]
    expires_at: Mapped[datetime]

    user: Mapped[User | None] = relationship()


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


class Scope(StrEnum):
    """A part of its owner's rights that a token may use. It never adds to them."""

    READ = auto()
    EVIDENCE = auto()
    PAYMENTS = auto()
    RELEASES = auto()


class Token(Base):
    __tablename__ = "tokens"

    id: Mapped[Id]
    user_id: Mapped[UserId] = mapped_column(index=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    scopes: Mapped[list[str]]
    created_at: Mapped[Created]
    expires_at: Mapped[datetime]
    used_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]

    user: Mapped[User] = relationship()

    @property
    def is_valid(self) -> bool:
        return self.revoked_at is None and self.expires_at > now()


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
