"""Making selected proposals from the rows of the funder's table.

Each is written as `decide_on_merit` and `release` would leave it, which a test holds.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from app.models.accounts import User
from app.models.base import now
from app.models.content import Content, Details, TeamMember, Writing
from app.models.decisions import Decision, Disposition
from app.models.proposals import Draft, Proposal, ProposalState, Revision
from app.models.review.cycles import Cycle, CycleKind
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.models.search import SEARCH_TEXTS, search_entry
from app.services.inserting import insert_rows
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import insert_records
from app.workflow.core.history.events import NewEvent, record_many
from app.workflow.core.tags import Tag
from app.workflow.decisions.budget import check_budget
from app.workflow.decisions.deciding import summary_of
from app.workflow.proposals.revisions import as_stored
from app.workflow.review.cycles import cycle_terms

_OUTCOME = Outcome.SELECTED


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
    # For a correction, the proposal that was imported earlier.
    number: int | None = None
    renames_pi: bool = False


@dataclass(frozen=True)
class Prepared:
    """All of a proposal's rows that can be made without the lock."""

    selection: Selection
    content: Content
    proposal: dict[str, Any]
    writing: Writing
    revision: dict[str, str]
    search_texts: dict[str, str]


def prepare(selection: Selection) -> Prepared:
    details = Details(title=selection.title, abstract=selection.abstract, amount=selection.amount)
    # A revision takes nothing from the draft, which is the team's alone.
    pi = TeamMember(name=selection.pi_name, email=selection.pi_email, is_pi=True)
    content = Content(details=details, team=[pi])
    texts, keys = search_entry(selection.pi_name, selection.external_id, details)
    stated = ("external_id", "title", "abstract", "amount")
    proposal = {name: getattr(selection, name) for name in stated} | keys
    writing = Writing(details=details)
    return Prepared(selection, content, proposal, writing, as_stored(content), texts)


def add_selected(
    actor: User, round_: Round, rows: Sequence[Prepared], new_ids: Mapping[str, int]
) -> None:
    """Each owes its statement with its evidence. `new_ids` has the PIs' new accounts."""
    if not rows:
        return
    numbers = _add_proposals(round_, rows, new_ids)
    made = {"created_by_id": actor.id, "created_at": now()}
    revisions = [
        made | each.revision | {"proposal_id": number, "number": 1}
        for number, each in zip(numbers, rows, strict=True)
    ]
    revision_ids = insert_records(Revision, revisions)
    decisions = [
        made | {"proposal_id": number, "revision_id": each, "outcome": _OUTCOME, "reasons": ""}
        for number, each in zip(numbers, revision_ids, strict=True)
    ]
    decision_ids = insert_records(Decision, decisions)
    released = [made | {"decision_id": each, "released": True} for each in decision_ids]
    insert_records(Disposition, released)
    first = cycle_terms(round_) | {"number": 1, "kind": CycleKind.FIRST}
    insert_records(Cycle, [first | {"proposal_id": number} for number in numbers])
    ids = zip(rows, numbers, revision_ids, decision_ids, strict=True)
    record_many([event for each in ids for event in _events(actor.id, *each)])
    check_budget(authorize(actor, numbers[0], Right.DECIDE))


def _events(
    actor_id: int, row: Prepared, number: int, revision_id: int, decision_id: int
) -> Iterator[NewEvent]:
    tag = Tag.PROPOSAL_IMPORTED
    summary = f"Imported it as “{row.selection.external_id}”, selected on merit elsewhere"
    yield NewEvent(tag, actor_id, number, tag.audience, summary, {"revision_id": revision_id})
    facts = {"decision_id": decision_id}
    for tag in (Tag.DECISION_MADE, Tag.DECISION_RELEASED):
        yield NewEvent(tag, actor_id, number, tag.audience, summary_of(tag, _OUTCOME), facts)


def _add_proposals(
    round_: Round, rows: Sequence[Prepared], new_ids: Mapping[str, int]
) -> Sequence[int]:
    """With their drafts and their entries in the search index. Returns their numbers."""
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
    numbers = insert_records(Proposal, proposals)
    added = list(zip(numbers, rows, strict=True))
    drafts = [{"proposal_id": number, "writing": each.writing} for number, each in added]
    insert_rows(Draft.__table__, drafts)
    insert_rows(SEARCH_TEXTS, [{"rowid": number, **each.search_texts} for number, each in added])
    return numbers
