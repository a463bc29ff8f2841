"""Importing people. A person is known by their address, and an import removes nobody."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select

from app.errors import InputError
from app.models.accounts import User
from app.models.folding import folded
from app.models.rounds import Member, Round, Seat
from app.services.database import db
from app.services.templating import words
from app.workflow.accounts.bulk_invitations import open_accounts
from app.workflow.admin.imports.plans import (
    ACCOUNT_COLUMNS,
    Account,
    Effect,
    Importer,
    Line,
    Names,
    accounts_named,
    lines_for,
    require_open_account,
)
from app.workflow.admin.imports.reading import Column, Record
from app.workflow.core.history import writing_together
from app.workflow.rounds.members import place_of, seat_members

_ADDRESSES = ("email address", "mail")
COLUMNS = (
    Column("Email", "How a person is recognised.", _ADDRESSES, required=True, is_address=True),
    Column("Name", "Needed for a new account.", ("full name",)),
    Column("First name", "With the next, in place of Name.", ("given name", "forename")),
    Column("Last name", "", ("family name", "surname")),
    Column("Role", "Merit reviewer, panelist or chair. Empty for an applicant.", ("seat",)),
    Column("Discipline", "Needed for the panel.", ("field",)),
    Column("Department", "Used to suggest conflicts.", ("dept", "unit", "affiliation")),
    Column("Expertise", "Used to match them to proposals.", ("keywords",), is_prose=True),
)
_SEATS = {
    **dict.fromkeys(("merit reviewer", "reviewer", "merit"), Seat.MERIT_REVIEWER),
    **dict.fromkeys(("panelist", "panellist", "panel", "panel member"), Seat.PANELIST),
    **dict.fromkeys(("chair", "panel chair"), Seat.CHAIR),
    **dict.fromkeys(("", "applicant", "pi")),
}


class _Change(NamedTuple):
    email: str
    is_new: bool
    profile: dict[str, str]
    seat: Seat | None
    discipline: str


class _Planner:
    def __init__(self, round_: Round, records: list[Record]) -> None:
        self.accounts = accounts_named(records, "Email")
        seated = select(Member.seat, Member.discipline, *ACCOUNT_COLUMNS).join(Member.user)
        members = db.session.execute(seated.where(Member.round_id == round_.id)).all()
        self.places = {place_of(each.id, each.seat): each for each in members}
        self.chairs = [each for each in members if each.seat == Seat.CHAIR]
        self.unlisted = {
            folded(each.name): each
            for each in members
            if each.email not in self.accounts and each.is_only_invited
        }
        self.names = Names()
        self.first_rows: dict[object, Record] = {}

    def line(self, record: Record) -> Line:
        cells, email, seat = record.cells, record.cells["Email"], _seat_in(record)
        account, name = (
            self.accounts.get(email),
            self.names.agree(record.row, email, _name_in(record)),
        )
        require_open_account(account, name)
        subject = f"{name or (account and account.name)} ({email})"
        if twin := self._earlier_twin(record, email, seat):
            return Line(record.row, subject, Effect.LEFT_ALONE, f"It repeats row {twin.row}.")
        if account is None and (namesake := self.unlisted.get(folded(name))):
            raise InputError(
                f"{namesake.name} is in this round as {namesake.email}. If that address is "
                "wrong, remove it from the round first. If this is someone else, add them by hand."
            )
        profile = {"name": name, "department": cells["Department"], "expertise": cells["Expertise"]}
        profile, discipline = _news_in(profile, account), cells["Discipline"]
        seating = self._seating(account, seat, discipline)
        change = _Change(email, account is None, profile, seat if seating else None, discipline)
        if account is None:
            return Line(record.row, subject, Effect.NEW, f"A new account. {seating}", change)
        if not profile and not seating:
            return Line(record.row, subject, Effect.UNCHANGED)
        updated = f"Updates their {', '.join(profile)}." if profile else ""
        return Line(record.row, subject, Effect.CHANGED, f"{seating} {updated}", change)

    def _earlier_twin(self, record: Record, email: str, seat: Seat | None) -> Record | None:
        """Two rows may share an address only to give it a seat for merit and one on the panel."""
        first = self.first_rows.setdefault((email, seat == Seat.MERIT_REVIEWER), record)
        if first.cells != record.cells:
            raise InputError(f"Row {first.row} has this address too, with other details.")
        return None if first is record else first

    def _seating(self, account: Account | None, seat: Seat | None, discipline: str) -> str:
        """How the round's members would change, if they would."""
        member = self.places.get(place_of(account.id, seat)) if account and seat else None
        if seat is None or (member and (member.seat, member.discipline) == (seat, discipline)):
            return ""
        role = words(seat).lower() + (f" ({discipline})" if discipline else "")
        others = [each.name for each in self.chairs if each is not member]
        if seat == Seat.CHAIR and others:
            role += f", together with {' and '.join(others)}"
        elif seat == Seat.PANELIST and member in self.chairs:
            role += ", and is no longer a chair"
        return f"{'Becomes' if member else 'Joins as'} {role}."


def _carry_out(actor: User, round_: Round, changes: list[_Change]) -> None:
    new: dict[str, dict[str, str]] = defaultdict(lambda: {"department": "", "expertise": ""})
    for each in changes:
        if each.is_new:
            new[each.email] |= {"email": each.email, **each.profile}
    open_accounts(actor, list(new.values()))
    named = User.email.in_([each.email for each in changes if each.seat or not each.is_new])
    users = {user.email: user for user in db.session.scalars(select(User).where(named))}
    with writing_together():
        for each in (each for each in changes if not each.is_new):
            for part, text in each.profile.items():
                setattr(users[each.email], part, text)
        seatings = [
            (users[each.email], each.seat, each.discipline) for each in changes if each.seat
        ]
        seat_members(actor, round_, seatings)


def _name_in(record: Record) -> str:
    cells = record.cells
    first = cells["First name"] or cells["Name"]
    if cells["Name"] and (cells["First name"] or first.endswith(cells["Last name"])):
        return cells["Name"]
    return f"{first} {cells['Last name']}".strip()


def _seat_in(record: Record) -> Seat | None:
    role = record.cells["Role"]
    if folded(role) not in _SEATS:
        raise InputError(f"“{role}” is not a role. Use merit reviewer, panelist or chair.")
    seat = _SEATS[folded(role)]
    if seat in (Seat.PANELIST, Seat.CHAIR) and not record.cells["Discipline"]:
        raise InputError("A member of the panel needs a discipline.")
    return seat


def _news_in(profile: dict[str, str], account: Account | None) -> dict[str, str]:
    """What a person has said of themselves stands. Only its blanks are filled."""
    given = {part: text for part, text in profile.items() if text}
    if account is None:
        return given
    if account.is_only_invited:
        return {part: text for part, text in given.items() if getattr(account, part) != text}
    return {part: text for part, text in given.items() if not getattr(account, part)}


def _plan(_actor: User, round_: Round, records: list[Record]) -> Iterable[Line]:
    return lines_for(records, "Email", _Planner(round_, records).line)


IMPORTER = Importer(COLUMNS, _plan, _carry_out)
