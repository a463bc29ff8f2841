"""The funder's own details, and the checklist that meets a new installation."""

from dataclasses import dataclass
from io import BytesIO
from typing import IO, Any

from sqlalchemy import exists, func, select

from app.models.accounts import Institution, Office, User
from app.models.rounds import Member, Round, Seat
from app.services import files
from app.services.database import db, operation
from app.services.logos import printable_logo
from app.services.pdf import data_url
from app.workflow.core.access import require_office
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag


@dataclass(frozen=True)
class SetUp:
    has_institution: bool
    has_colleagues: bool
    first_round_id: int | None
    has_panel: bool

    @property
    def is_done(self) -> bool:
        return all(vars(self).values())


def get_institution() -> Institution:
    blank = Institution(id=1, name="", signatory="", signatory_title="", contact_email="")
    return db.session.get(Institution, 1) or blank


@operation
def update_institution(actor: User, **details: Any) -> None:
    require_office(actor, Office.ADMIN, Office.OFFICER)
    institution = get_institution()
    for name, value in details.items():
        setattr(institution, name, value)
    db.session.add(institution)
    record_event(actor, None, Tag.INSTITUTION_CHANGED, "Changed the institution's details")


def store_logo(actor: User, upload: IO[bytes]) -> str:
    """Call this outside any transaction, and give `update_institution` the digest."""
    require_office(actor, Office.ADMIN, Office.OFFICER)
    return files.store(BytesIO(printable_logo(upload))).digest


def logo_url(digest: str | None) -> str | None:
    """As the address of an image, for a page or a PDF."""
    return data_url(files.path_of(digest).read_bytes(), "image/jpeg") if digest else None


def set_up_progress(actor: User) -> SetUp | None:
    if not (actor.is_admin or actor.is_officer):
        return None
    facts = select(
        exists().where(Institution.name != ""),
        select(func.count(User.id) > 1).scalar_subquery(),
        select(func.min(Round.id)).scalar_subquery(),
        exists().where(Member.seat == Seat.CHAIR),
    )
    return SetUp(*db.session.execute(facts).one())
