"""Importing proposals that were selected on merit elsewhere. Each is known by the funder's id."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.errors import InputError
from app.models.accounts import User
from app.models.folding import folded
from app.models.proposals import Proposal
from app.models.rounds import Round
from app.services.database import db
from app.services.templating import money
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
from app.workflow.admin.imports.selections import (
    Selection,
    add_selected,
    can_correct,
    correct_selected,
)
from app.workflow.core.access import Right, authorize_all
from app.workflow.core.amounts import read_amount, require_currency

_IDS = ("proposal id", "application id", "reference", "ref", "application number", "number")
_AMOUNTS = ("amount requested", "requested amount", "requested", "budget", "award")
_ADDRESSES = ("pi email address", "applicant email", "email", "email address")
_NAMES = ("pi", "principal investigator", "applicant", "applicant name", "name")
COLUMNS = (
    Column("ID", "Your own id for it, by which it is recognised later.", _IDS, required=True),
    Column("Title", "", ("project title", "proposal title", "project"), required=True),
    Column("Amount", "In the round's currency.", _AMOUNTS, required=True),
    Column("PI email", "", _ADDRESSES, required=True),
    Column("PI name", "Needed if the PI has no account.", _NAMES),
    Column("Abstract", "Without one, the team writes it.", ("summary",), is_prose=True),
    Column("Currency", "If given, it must be the round's."),
)


class _Planner:
    def __init__(self, actor: User, round_: Round, records: list[Record]) -> None:
        self.actor, self.round = actor, round_
        self.accounts = accounts_named(records, "PI email")
        in_round = Proposal.round_id == round_.id
        self.taken_ids = set(db.session.scalars(select(Proposal.external_id).where(in_round)))
        found = authorize_all(actor, Right.DECIDE, in_round, load=[joinedload(Proposal.pi)])
        proposals = [access.proposal for access in found]
        self.by_id = {each.external_id: each for each in proposals}
        self.by_work = {(each.pi.email, folded(each.title)): each for each in proposals}
        self.first_rows: dict[object, Record] = {}

    def line(self, record: Record) -> Line:
        cells = record.cells
        selection = Selection(
            external_id=cells["ID"],
            title=cells["Title"],
            abstract=cells["Abstract"],
            amount=_amount_in(record, self.round.currency),
            pi_email=address_in(cells["PI email"]),
            pi_name=cells["PI name"],
        )
        line = partial(Line, record.row, f"{selection.external_id}: {selection.title}")
        work = (selection.pi_email, folded(selection.title))
        for key, shared in ((selection.external_id, "id"), (work, "title and PI")):
            first = self.first_rows.setdefault(key, record)
            if first.cells != cells:
                raise InputError(f"Row {first.row} has the same {shared}, with other details.")
            if first is not record:
                return line(Effect.LEFT_ALONE, f"It repeats row {first.row}.")
        proposal = self.by_id.get(selection.external_id)
        is_hidden = proposal is None and selection.external_id in self.taken_ids
        if is_hidden or selection.pi_email == self.actor.email:
            return line(
                Effect.LEFT_ALONE, "You have a stake in it. Another officer must import it."
            )
        pi = self.accounts.get(selection.pi_email)
        require_open_account(pi, selection.pi_name)
        if proposal:
            return self._correction(line, proposal, selection)
        if twin := self.by_work.get(work):
            known_as = f", imported as “{twin.external_id}”" if twin.external_id else ""
            raise InputError(f"{twin.reference}{known_as} already has this title and PI.")
        who = pi.name if pi else f"{selection.pi_name}, who gets a new account"
        detail = f"{money(selection.amount, self.round.currency)}. The PI is {who}."
        carry_out = partial(add_selected, self.actor, self.round, selection)
        return line(Effect.NEW, detail, carry_out, selection.amount)

    def _correction(
        self, line: Callable[..., Line], proposal: Proposal, selection: Selection
    ) -> Line:
        if not can_correct(proposal):
            return line(Effect.LEFT_ALONE, f"{proposal.reference} is past preparing its evidence.")
        pi, currency = proposal.pi, self.round.currency
        is_same_pi = pi.email == selection.pi_email
        is_renamed = is_same_pi and is_only_invited(pi) and selection.pi_name not in ("", pi.name)
        amounts = (money(each, currency) for each in (proposal.amount, selection.amount))
        differences = {
            "a new title": proposal.title != selection.title,
            "a new abstract": selection.abstract not in ("", proposal.abstract),
            " becomes ".join(amounts): proposal.amount != selection.amount,
            f"{selection.pi_email} replaces {pi.email} as PI": not is_same_pi,
            f"the PI's name becomes {selection.pi_name}": is_renamed,
        }
        changes = [change for change, applies in differences.items() if applies]
        if not changes:
            return line(Effect.UNCHANGED, proposal.reference)
        carry_out = partial(correct_selected, self.actor, proposal.id, selection)
        cost = selection.amount - (proposal.amount or 0)
        return line(Effect.CHANGED, f"{proposal.reference}: {'; '.join(changes)}.", carry_out, cost)


def _amount_in(record: Record, currency: str) -> Decimal:
    typed, stated = record.cells["Amount"], record.cells["Currency"]
    if stated.isalpha() and stated.upper() != currency:
        raise InputError(f"“{stated} {typed}” is not in this round's {currency}.")
    if not (amount := read_amount(typed)):
        raise InputError("The amount must be more than nothing.")
    require_currency(f"{stated} {typed}", currency)
    return amount


def _plan(actor: User, round_: Round, records: list[Record]) -> Iterable[Line]:
    return lines_for(records, "ID", _Planner(actor, round_, records).line)


IMPORTER = Importer(COLUMNS, _plan)
