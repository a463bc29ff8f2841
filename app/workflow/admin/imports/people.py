"""Importing people. A person is known by their address, and an import removes nobody."""

from collections.abc import Iterable
from functools import partial

from app.errors import InputError
from app.models.accounts import User
from app.models.folding import folded
from app.models.rounds import Round, Seat
from app.services.templating import words
from app.workflow.accounts.invitations import invite
from app.workflow.admin.imports.plans import (
    Effect,
    Importer,
    Line,
    accounts_named,
    address_in,
    is_only_invited,
    lines_for,
    require_open_account,
)
from app.workflow.admin.imports.reading import Column, Record
from app.workflow.rounds.members import add_member, member_for

COLUMNS = (
    Column("Email", "How a person is recognised.", ("email address", "mail"), required=True),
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


class _Planner:
    def __init__(self, actor: User, round_: Round, records: list[Record]) -> None:
        self.actor, self.round = actor, round_
        self.accounts = accounts_named(records, "Email")
        self.unlisted = {
            folded(member.user.name): member.user
            for member in round_.members
            if member.user.email not in self.accounts and is_only_invited(member.user)
        }
        self.first_rows: dict[object, Record] = {}

    def line(self, record: Record) -> Line:
        cells = record.cells
        email, seat, name = address_in(cells["Email"]), _seat_in(record), _name_in(record)
        user = self.accounts.get(email)
        require_open_account(user, name)
        subject = f"{name or (user and user.name)} ({email})"
        if twin := self._earlier_twin(record, email, seat):
            return Line(record.row, subject, Effect.LEFT_ALONE, f"It repeats row {twin.row}.")
        if user is None and (namesake := self.unlisted.get(folded(name))):
            raise InputError(
                f"{namesake.name} is in this round as {namesake.email}. If that address is "
                "wrong, remove it from the round first. If this is someone else, add them by hand."
            )
        profile = {"name": name, "department": cells["Department"], "expertise": cells["Expertise"]}
        profile = _news_in(profile, user)
        seating = self._seating(user, seat, cells["Discipline"])
        carry_out = partial(
            self._add, email, profile, seat if seating else None, cells["Discipline"]
        )
        if user is None:
            return Line(record.row, subject, Effect.NEW, f"A new account. {seating}", carry_out)
        if not profile and not seating:
            return Line(record.row, subject, Effect.UNCHANGED)
        updated = f"Updates their {', '.join(profile)}." if profile else ""
        return Line(record.row, subject, Effect.CHANGED, f"{seating} {updated}", carry_out)

    def _earlier_twin(self, record: Record, email: str, seat: Seat | None) -> Record | None:
        """Two rows may share an address only to give it a seat for merit and one on the panel."""
        person = self.first_rows.setdefault(email, record)
        if len({folded(_name_in(each)) for each in (person, record)} - {""}) > 1:
            raise InputError(f"Row {person.row} has this address too, with another name.")
        first = self.first_rows.setdefault((email, seat == Seat.MERIT_REVIEWER), record)
        if first is not record and first.cells | {"Email": ""} != record.cells | {"Email": ""}:
            raise InputError(f"Row {first.row} has this address too, with other details.")
        if first is not record:
            return first
        if seat == Seat.CHAIR and self.first_rows.setdefault(seat, record) is not record:
            raise InputError(
                f"A round has one chair, and row {self.first_rows[seat].row} names one."
            )
        return None

    def _seating(self, user: User | None, seat: Seat | None, discipline: str) -> str:
        """How the round's members would change, if they would."""
        member = member_for(self.round, user, seat) if user and seat else None
        if seat is None or (member and (member.seat, member.discipline) == (seat, discipline)):
            return ""
        role = words(seat).lower() + (f" ({discipline})" if discipline else "")
        chairs = (each.user for each in self.round.members if each.seat == Seat.CHAIR == seat)
        replaced = next((f", in place of {each.name}" for each in chairs if each is not user), "")
        return f"{'Becomes' if member else 'Joins as'} {role}{replaced}."

    def _add(self, email: str, profile: dict[str, str], seat: Seat | None, discipline: str) -> None:
        user = invite(self.actor, email, profile.get("name", "")).user
        for part, text in profile.items():
            setattr(user, part, text)
        if seat:
            add_member(
                self.actor, self.round.id, email=email, name="", seat=seat, discipline=discipline
            )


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


def _news_in(profile: dict[str, str], user: User | None) -> dict[str, str]:
    """What a person has said of themselves stands. Only its blanks are filled."""
    given = {part: text for part, text in profile.items() if text}
    if user is None:
        return given
    if is_only_invited(user):
        return {part: text for part, text in given.items() if getattr(user, part) != text}
    return {part: text for part, text in given.items() if not getattr(user, part)}


def _plan(actor: User, round_: Round, records: list[Record]) -> Iterable[Line]:
    return lines_for(records, "Email", _Planner(actor, round_, records).line)


IMPORTER = Importer(COLUMNS, _plan)
