"""Exports with a row for each filed review. That of a person in conflict is left out."""

from collections import defaultdict
from functools import lru_cache

import sqlalchemy as sa
from pydantic import TypeAdapter
from pydantic_core import from_json
from sqlalchemy.orm import aliased

from app.models.accounts import User
from app.models.proposals import Proposal, Revision, reference_of
from app.models.review.cycles import Cycle, CycleState
from app.models.review.merit import MeritReview
from app.models.review.panel import Assessment, Review
from app.models.rounds import Criterion, Round
from app.models.staffing import Assignment
from app.services.database import db
from app.services.templating import words
from app.workflow.core.access import Right, visible_to
from app.workflow.core.conflicts import has_conflict
from app.workflow.gate.merit_reviews import IS_COUNTED
from app.workflow.reporting.exports.sheet import Sheet, stamp
from app.workflow.reporting.filters import Filters, Shape, if_held, ordering, select_filtered
from app.workflow.reporting.listing import Query
from app.workflow.review.panel.reviews import REVIEW_PARTS

_CRITERIA = TypeAdapter(list[Criterion])


def merit_reviews(actor: User, filters: Filters) -> Sheet:
    """A criterion whose meaning changed has a column for each meaning."""
    shape, values = filters.prepare(actor)
    listed, filed_reviews = _merit_reviews(shape)
    # Put in order here, since the database would copy every review's text to sort it.
    found = db.session.connection().execute(filed_reviews, values).all()
    columns: dict[tuple[object, ...], str] = {}
    keys_by_column = {
        stored: {_column(columns, each): each.key for each in _CRITERIA.validate_json(stored)}
        for stored in dict.fromkeys(row[-1] for row in found)
    }
    keys_in_order = {
        stored: [keys.get(column) for column in columns.values()]
        for stored, keys in keys_by_column.items()
    }
    reviews = defaultdict(list)
    for number, *review in found:
        reviews[number].append(review)
    rows = []
    for number, title, zone in db.session.connection().execute(listed, values):
        reference = reference_of(number)
        for reviewer, filed_at, overall, filed, stored in reviews[number]:
            # As plain values: thousands of models would cost a third of the whole export.
            scoring = from_json(filed)
            scores = map(scoring["scores"].get, keys_in_order[stored])
            about = (reference, title, reviewer, stamp(filed_at, zone))
            rows.append((*about, overall and round(overall, 3), *scores, scoring["comment"]))
    header = ["Reference", "Title", "Reviewer", "Filed", "Weighted score"]
    return Sheet([*header, *columns.values(), "Reasons"], rows)


def _column(columns: dict[tuple[object, ...], str], criterion: Criterion) -> str:
    meaning = (criterion.name, criterion.weight, criterion.description, *criterion.score_words)
    if meaning not in columns:
        earlier = sum(known[:2] == meaning[:2] for known in columns)
        wording = f", wording {earlier + 1}" if earlier else ""
        columns[meaning] = f"{criterion.name} (weight {criterion.weight}{wording})"
    return columns[meaning]


@lru_cache(maxsize=64)
def _merit_reviews(shape: Shape) -> tuple[Query, Query]:
    """The proposals in the list's order, and their reviews."""
    numbers = select_filtered(shape, Proposal.id, right=Right.SEE_MERIT_WORK)
    listed = numbers.add_columns(Proposal.title, Round.time_zone).join(Proposal.round)
    return listed.order_by(*ordering(shape)), (
        sa.select(Assignment.proposal_id, User.name, MeritReview.filed_at, MeritReview.overall)
        .add_columns(sa.type_coerce(MeritReview.filed, sa.Text))
        .add_columns(sa.type_coerce(MeritReview.criteria, sa.Text))
        .join_from(Assignment, MeritReview)
        .join(Assignment.user)
        .where(Assignment.proposal_id.in_(numbers), IS_COUNTED)
        .order_by(Assignment.proposal_id, Assignment.id)
    )


def panel_reviews(actor: User, filters: Filters) -> Sheet:
    """An officer gets only verdicts, and only of a cycle that has a recommendation."""
    shape, values = filters.prepare(actor)
    rows = [
        (reference_of(number), *cells, stamp(filed_at, zone), words(verdict), *_reasoning(filed))
        for number, *cells, filed_at, zone, verdict, filed in db.session.execute(
            _panel_reviews(shape), values
        )
    ]
    header = ["Reference", "Title", "Cycle", "Revision", "Reader", "Discipline", "Filed", "Verdict"]
    return Sheet([*header, *REVIEW_PARTS.values()], rows)


def _reasoning(filed: Assessment | None) -> list[str | None]:
    if filed is None:
        return [None] * len(REVIEW_PARTS)
    declined = dict.fromkeys(filed.outside_competence, words("outside_competence"))
    return [filed.answers.get(part) or declined.get(part) for part in REVIEW_PARTS]


def _panel_reviews(shape: Shape) -> Query:
    identity, reviewed = shape.identity, aliased(Cycle)
    is_advice = reviewed.state.in_(
        (CycleState.RECOMMENDED, CycleState.DECIDED, CycleState.RELEASED)
    )
    sees_all = Right.SEE_PANEL_WORK
    return (
        select_filtered(shape, Proposal.id, Proposal.title, right=Right.SEE_GATE)
        .add_columns(reviewed.number, Revision.number, User.name, Assignment.discipline)
        .add_columns(if_held(identity, sees_all, Review.filed_at), Round.time_zone, Review.verdict)
        .add_columns(if_held(identity, sees_all, Review.filed))
        .join(Proposal.round)
        .join(reviewed, reviewed.proposal_id == Proposal.id)
        .join(Review, Review.cycle_id == reviewed.id)
        .join(Revision, Revision.id == Review.revision_id)
        .join(Assignment, Assignment.id == Review.assignment_id)
        .join(Assignment.user)
        .where(
            Review.filed_at.is_not(None),
            ~has_conflict(Assignment.user_id),
            visible_to(identity, sees_all) | is_advice,
        )
        .order_by(*ordering(shape), Review.id)
    )
