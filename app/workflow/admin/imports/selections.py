"""Making selected proposals from the rows of the funder's table.

Each is written as `decide_on_merit` and `release` would leave it, which a test holds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import now
from app.models.content import Content, Details, TeamMember, Writing
from app.models.decisions import Decision, Disposition
from app.models.proposals import Draft, Proposal, ProposalState, Revision
from app.models.review.cycles import Cycle, CycleKind
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.models.search import SEARCH_TEXTS, search_entry
from app.services.database import db
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import insert_records
from app.workflow.core.history.events import NewEvent, record_many
from app.workflow.core.tags import Tag
from app.workflow.decisions.budget import check_budget
from app.workflow.decisions.deciding import summary_of
from app.workflow.proposals.revisions import as_stored
from app.workflow.review.cycles import cycle_terms


@dataclass(frozen=True)
class Selection:
    external_id: str
    title: str
    abstract: str
    amount: Decimal
    pi_email: str
    pi_name: str
    # None until they have an account.
    pi_id: int | None


@dataclass(frozen=True)
class Prepared:
    """All of a new proposal's rows that can be made without the lock."""

    selection: Selection
    proposal: dict[str, Any]
    writing: Writing
    revision: dict[str, str]
    search_texts: dict[str, str]


def content_of(details: Details, pi_name: str, pi_email: str) -> Content:
    """Nothing of the draft, which is the team's alone."""
    return Content(details=details, team=[TeamMember(name=pi_name, email=pi_email, is_pi=True)])


def prepare(selection: Selection) -> Prepared:
    stated: dict[str, Any] = {
        name: getattr(selection, name) for name in ("title", "abstract", "amount")
    }
    details = Details(**stated)
    texts, keys = search_entry(selection.pi_name, selection.external_id, details)
    revision = as_stored(content_of(details, selection.pi_name, selection.pi_email))
    proposal = stated | keys | {"external_id": selection.external_id}
    return Prepared(selection, proposal, Writing(details=details), revision, texts)


def add_selected(
    actor: User, round_: Round, rows: Sequence[Prepared], new_ids: Mapping[str, int]
) -> None:
    """Each owes its statement with its evidence. `new_ids` has the PIs' new accounts."""
    if not rows:
        return
    added = _add_proposals(round_, rows, new_ids)
    made = {"created_by_id": actor.id, "created_at": now()}
    revision_ids = insert_records(
        Revision,
        [made | each.revision | {"proposal_id": at, "number": 1} for at, each in added.items()],
        by="proposal_id",
    )
    selected = made | {"outcome": Outcome.SELECTED, "reasons": ""}
    decision_ids = insert_records(
        Decision,
        [selected | {"proposal_id": at, "revision_id": revision_ids[at]} for at in added],
        by="proposal_id",
    )
    released = [made | {"decision_id": each, "released": True} for each in decision_ids.values()]
    insert_records(Disposition, released)
    first = cycle_terms(round_) | {"number": 1, "kind": CycleKind.FIRST}
    insert_records(Cycle, [first | {"proposal_id": number} for number in added])

    events = []
    decided = {
        tag: summary_of(tag, Outcome.SELECTED) for tag in (Tag.DECISION_MADE, Tag.DECISION_RELEASED)
    }
    for number, each in added.items():
        imported = f"Imported it as “{each.selection.external_id}”, selected on merit elsewhere"
        steps = [(Tag.PROPOSAL_IMPORTED, imported, {"revision_id": revision_ids[number]})]
        steps += [(tag, decided[tag], {"decision_id": decision_ids[number]}) for tag in decided]
        events += [NewEvent(tag, actor.id, number, tag.audience, *told) for tag, *told in steps]
    record_many(events)
    check_budget(authorize(actor, min(added), Right.DECIDE))


def _add_proposals(
    round_: Round, rows: Sequence[Prepared], new_ids: Mapping[str, int]
) -> dict[int, Prepared]:
    """With their drafts and their entries in the search index. Returns them by number."""
    selected = {
        "round_id": round_.id,
        "state": ProposalState.SELECTED,
        "earlier_state": ProposalState.SUBMITTED,
        "submitted_at": now(),
        "revision_number": 1,
        "cycle_number": 1,
    }
    pi_ids = [each.selection.pi_id or new_ids[each.selection.pi_email] for each in rows]
    proposals = [
        selected | each.proposal | {"pi_id": pi_id}
        for each, pi_id in zip(rows, pi_ids, strict=True)
    ]
    numbers = insert_records(Proposal, proposals, by="external_id")
    added = {numbers[each.selection.external_id]: each for each in rows}
    drafts = [{"proposal_id": number, "writing": each.writing} for number, each in added.items()]
    db.session.connection().execute(sa.insert(Draft), drafts)
    texts = [{"rowid": number, **each.search_texts} for number, each in added.items()]
    db.session.connection().execute(sa.insert(SEARCH_TEXTS), texts)
    return added
