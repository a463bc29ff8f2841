"""The list of proposals that a person may see."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.cycles import Cycle
from app.models.proposals import Proposal, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.workflow.access import Clause, Right, visible
from app.workflow.stages import Stage, stage_from

PAGE_SIZE = 50


@dataclass(frozen=True)
class Row:
    number: int
    title: str
    pi: str
    round: str
    stage: Stage
    amount: Decimal | None
    currency: str

    @property
    def reference(self) -> str:
        return reference_of(self.number)


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    counts: Counter[Stage]


def list_proposals(actor: User, search: str = "", page: int = 1) -> Listing:
    conditions = [visible(actor), *(_matching(actor, word) for word in search.split()[:10])]
    staging = (
        Proposal.state,
        Cycle.state,
        Cycle.halted,
        visible(actor, Right.SEE_GATE).label("gate"),
    )
    counts: Counter[Stage] = Counter()
    for *facts, count in db.session.execute(
        _select(*staging, sa.func.count()).where(*conditions).group_by(*staging)
    ):
        counts[stage_from(*facts)] += count
    amount = sa.case((visible(actor, Right.SEE_AMOUNT), Proposal.amount))
    found = db.session.execute(
        _select(
            Proposal.id, Proposal.title, User.name, Round.name, amount, Round.currency, *staging
        )
        .join(Proposal.round)
        .where(*conditions)
        .order_by(Proposal.id.desc())
        .limit(PAGE_SIZE)
        .offset((page - 1) * PAGE_SIZE)
    )
    return Listing([Row(*row[:4], stage_from(*row[6:]), *row[4:6]) for row in found], counts)


def _select(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).select_from(Proposal).join(Proposal.pi).outerjoin(Proposal.cycle)


def _matching(actor: User, word: str) -> Clause:
    in_abstract = Proposal.abstract.icontains(word, autoescape=True)
    return (
        Proposal.title.icontains(word, autoescape=True)
        | User.name.icontains(word, autoescape=True)
        | in_abstract & visible(actor, Right.SEE_ABSTRACT)
    )
