"""Importing proposals that were selected on merit elsewhere. Each is known by the funder's id."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

from sqlalchemy import Row, select

from app.errors import InputError
from app.models.accounts import User
from app.models.folding import folded
from app.models.proposals import Proposal, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.services.templating import money
from app.workflow.accounts.bulk_invitations import open_accounts
from app.workflow.admin.imports.corrections import CAN_CORRECT, MOST_NEW_PIS, correct_selected
from app.workflow.admin.imports.plans import (
    Effect,
    Importer,
    Line,
    Names,
    accounts_named,
    lines_for,
    require_open_account,
)
from app.workflow.admin.imports.reading import Column, Record
from app.workflow.admin.imports.selections import Prepared, Selection, add_selected, prepare
from app.workflow.core.access import Right, visible
from app.workflow.core.amounts import read_amount, require_currency

_IDS = ("proposal id", "application id", "reference", "ref", "application number", "number")
_AMOUNTS = ("amount requested", "requested amount", "requested", "budget", "award")
_ADDRESSES = ("pi email address", "applicant email", "email", "email address")
_NAMES = ("pi", "principal investigator", "applicant", "applicant name", "name")
COLUMNS = (
    Column("ID", "Your own id for it, by which it is recognised later.", _IDS, required=True),
    Column("Title", "", ("project title", "proposal title", "project"), required=True),
    Column("Amount", "In the round's currency.", _AMOUNTS, required=True),
    Column("PI email", "", _ADDRESSES, required=True, is_address=True),
    Column("PI name", "Needed if the PI has no account.", _NAMES),
    Column("Abstract", "Without one, the team writes it.", ("summary",), is_prose=True),
    Column("Currency", "If given, it must be the round's."),
)


_PROPOSALS = (
    select(Proposal.id, Proposal.external_id, Proposal.title, Proposal.abstract, Proposal.amount)
    .add_columns(User.email.label("pi_email"), CAN_CORRECT.label("can_correct"))
    .join(Proposal.pi)
    .outerjoin(Proposal.cycle)
)


class _Planner:
    def __init__(self, actor: User, round_: Round, records: list[Record]) -> None:
        self.own_email, self.currency = actor.email, round_.currency
        self.accounts = accounts_named(records, "PI email")
        in_round = Proposal.round_id == round_.id
        self.taken_ids = set(db.session.scalars(select(Proposal.external_id).where(in_round)))
        found = db.session.execute(_PROPOSALS.where(in_round, visible(actor, Right.DECIDE))).all()
        self.by_id = {each.external_id: each for each in found}
        self.by_work = {(each.pi_email, folded(each.title)): each for each in found}
        self.names = Names()
        self.first_rows: dict[object, Record] = {}
        self.new_pis = 0

    def line(self, record: Record) -> Line:
        cells = record.cells
        external_id, title, email = cells["ID"], cells["Title"], cells["PI email"]
        amount = _amount_in(record, self.currency)
        line = partial(Line, record.row, f"{external_id}: {title}")
        work = (email, folded(title))
        for key, shared in ((external_id, "id"), (work, "title and PI")):
            first = self.first_rows.setdefault(key, record)
            if first.cells != cells:
                raise InputError(f"Row {first.row} has the same {shared}, with other details.")
            if first is not record:
                return line(Effect.LEFT_ALONE, f"It repeats row {first.row}.")
        proposal = self.by_id.get(external_id)
        is_hidden = proposal is None and external_id in self.taken_ids
        if is_hidden or email == self.own_email:
            return line(
                Effect.LEFT_ALONE, "You have a stake in it. Another officer must import it."
            )
        pi, name = self.accounts.get(email), ""
        if pi is None or pi.is_only_invited:
            name = self.names.agree(record.row, email, cells["PI name"])
        require_open_account(pi, name)
        selection = Selection(
            external_id=external_id,
            title=title,
            abstract=cells["Abstract"],
            amount=amount,
            pi_email=email,
            pi_name=pi.name if pi else name,
            pi_id=pi.id if pi else None,
        )
        if proposal:
            return self._correction(line, proposal, selection, name)
        if twin := self.by_work.get(work):
            known_as = f", imported as “{twin.external_id}”" if twin.external_id else ""
            raise InputError(f"{reference_of(twin.id)}{known_as} already has this title and PI.")
        who = pi.name if pi else f"{name}, who gets a new account"
        detail = f"{money(amount, self.currency)}. The PI is {who}."
        return line(Effect.NEW, detail, selection, cost=amount)

    def _correction(
        self,
        line: Callable[..., Line],
        proposal: Row[*tuple[Any, ...]],
        selection: Selection,
        name: str,
    ) -> Line:
        """`name` is what the table calls a PI whose name is still an import's to give."""
        reference = reference_of(proposal.id)
        if not proposal.can_correct:
            return line(Effect.LEFT_ALONE, f"{reference} is past preparing its evidence.")
        is_same_pi = proposal.pi_email == selection.pi_email
        is_renamed = selection.pi_id is not None and name not in ("", selection.pi_name)
        amounts = (money(each, self.currency) for each in (proposal.amount, selection.amount))
        differences = {
            "a new title": proposal.title != selection.title,
            "a new abstract": selection.abstract not in ("", proposal.abstract),
            " becomes ".join(amounts): proposal.amount != selection.amount,
            f"{selection.pi_email} replaces {proposal.pi_email} as PI": not is_same_pi,
            f"the PI's name becomes {name}": is_renamed,
        }
        changes = [change for change, applies in differences.items() if applies]
        if not changes:
            return line(Effect.UNCHANGED, reference)
        self.new_pis += not is_same_pi
        if not is_same_pi and self.new_pis > MOST_NEW_PIS:
            raise InputError(
                f"One import can replace {MOST_NEW_PIS} PIs. Import the rows above this one first."
            )
        correction = replace(
            selection,
            abstract=selection.abstract or proposal.abstract,
            pi_name=name or selection.pi_name,
            number=proposal.id,
            renames_pi=is_renamed,
        )
        detail = f"{reference}: {'; '.join(changes)}."
        cost = selection.amount - (proposal.amount or 0)
        return line(Effect.CHANGED, detail, correction, proposal.id, cost)


def _carry_out(actor: User, round_: Round, changes: list[Prepared]) -> None:
    selections = (each.selection for each in changes)
    names = {each.pi_email: each.pi_name for each in selections if each.pi_id is None}
    new_ids = open_accounts(actor, [{"email": each, "name": names[each]} for each in names])
    add_selected(actor, round_, [each for each in changes if not each.selection.number], new_ids)
    correct_selected(actor, [each for each in changes if each.selection.number])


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


IMPORTER = Importer(COLUMNS, _plan, _carry_out, prepare)
