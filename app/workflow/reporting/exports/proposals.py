"""Exports with a row for each proposal."""

from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from app.models.accounts import User
from app.models.content import Details
from app.models.proposals import Proposal, Revision, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.workflow.core.access import Right
from app.workflow.core.stages import Stage, stage_seen_by
from app.workflow.decisions.ranking import Ranking
from app.workflow.reporting.exports.sheet import Sheet, stamp
from app.workflow.reporting.filters import Filters, Shape, if_held, ordering, select_filtered

_LABELS = {stage.value: stage.label for stage in Stage}
_TITLE, _ABSTRACT, _AMOUNT = (
    Details.FIELDS[name].label for name in ("title", "abstract", "amount")
)
_HEADER = [
    "Reference",
    _TITLE,
    "PI",
    "PI email",
    "Round",
    _AMOUNT,
    "Currency",
    "Imported as",
    "Stage",
    "Received",
]


class _DetailsAlone(BaseModel):
    details: Details


def summaries(actor: User, filters: Filters) -> Sheet:
    shape, values = filters.prepare(actor)
    return Sheet(_HEADER, [_summary(*row) for row in db.session.execute(_summaries(shape), values)])


def with_text(actor: User, filters: Filters) -> Sheet:
    """Each wording of a question has a column of its own."""
    shape, values = filters.prepare(actor)
    query = _summaries(shape).outerjoin(Proposal.revision)
    query = query.add_columns(
        if_held(shape.identity, Right.SEE_ABSTRACT, Proposal.abstract),
        # Anyone else reads a revision on its own page, where that is recorded.
        if_held(shape.identity, Right.SEE_HISTORY, Revision.text),
    )
    found, questions = [], dict[str, None]()
    for *summary, abstract, text in db.session.execute(query, values):
        given = _DetailsAlone.model_validate_json(text).details.answers if text else []
        answers = {answer.question: answer.text for answer in given}
        questions.update(dict.fromkeys(answers))
        found.append(([*_summary(*summary), abstract], answers))
    rows = [[*cells, *map(answers.get, questions)] for cells, answers in found]
    return Sheet([*_HEADER, _ABSTRACT, *questions], rows)


def ranked(ranking: Ranking) -> Sheet:
    header = ["Rank", "Reference", _TITLE, "PI", "Mean", "Lowest", "Highest", "Reviews"]
    currency = ranking.budget.round.currency
    total = "Running total" if ranking.budget.is_whole else "Running total of those you can see"
    rows = [
        [
            *(each.rank, each.reference, each.title, each.pi),
            *(score and round(score, 3) for score in (each.mean, each.lowest, each.highest)),
            *(each.reviews, each.amount, each.running_total, currency, each.standing),
        ]
        for each in ranking.placings
    ]
    return Sheet([*header, _AMOUNT, total, "Currency", "Standing"], rows)


def _summary(*row: Any) -> tuple[object, ...]:
    number, *cells, stage, submitted_at, time_zone = row
    return (reference_of(number), *cells, _LABELS[stage], stamp(submitted_at, time_zone))


@lru_cache(maxsize=64)
def _summaries(shape: Shape) -> sa.Select[*tuple[Any, ...]]:
    identity = shape.identity
    return (
        select_filtered(
            shape,
            Proposal.id,
            Proposal.title,
            User.name,
            if_held(identity, Right.SEE_LETTERS, User.email),
            Round.name,
            if_held(identity, Right.SEE_AMOUNT, Proposal.amount),
            Round.currency,
            Proposal.external_id,
            stage_seen_by(identity),
            Proposal.submitted_at,
            Round.time_zone,
        )
        .join(Proposal.pi)
        .join(Proposal.round)
        .order_by(*ordering(shape))
    )
