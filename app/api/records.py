"""Decisions, their letters, and events."""

from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

from flask import Response, send_file
from pydantic import AwareDatetime, BeforeValidator, Field

from app.api.routes import actor, call
from app.api.shapes import Answer, Request
from app.models.accounts import Scope
from app.models.decisions import Decision
from app.models.review.panel import Outcome
from app.services import files
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import history_of
from app.workflow.core.history.institution import record_download
from app.workflow.decisions.letters import letter_for
from app.workflow.reporting import feeds

Moment = Annotated[
    AwareDatetime,
    Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
    # Pydantic would take “2027” for a number of seconds.
    BeforeValidator(lambda given: datetime.fromisoformat(str(given))),
]


class FeedQuery(Request):
    after: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """The `next_after` of the page before."""
    limit: Annotated[int, Field(ge=1, le=500)] = 100
    since: Moment | None = None
    """Only what happened at this moment or later. Give its zone, as in 2027-03-01T00:00:00Z."""

    def window(self) -> feeds.Window:
        return feeds.Window(self.after, self.limit, self.since)

    def next_after(self, ids: list[int]) -> int | None:
        return ids[-1] if len(ids) == self.limit else None


class ConditionAnswer(Answer):
    text: str
    due_on: date
    holds_payment: bool


class LetterAnswer(Answer):
    id: int
    digest: str
    """The SHA-256 of the PDF."""
    dated_on: date
    is_signed: bool


class Reasoning(Answer):
    reasons: str
    conditions: list[ConditionAnswer]
    letter: LetterAnswer | None
    """The latest, once it is written."""


class DecisionAnswer(Answer):
    id: int
    proposal: int
    outcome: Outcome
    amount: Decimal | None
    currency: str
    released_at: datetime | None
    reasoning: Reasoning | None
    """Null for those who may not read the letter."""


class DecisionPage(Answer):
    items: list[DecisionAnswer]
    next_after: int | None


class Happening(Answer):
    tag: str
    summary: str
    by: str | None
    at: datetime


class History(Answer):
    items: list[Happening]


class EventAnswer(Happening):
    id: int
    proposal: int | None


class EventPage(Answer):
    items: list[EventAnswer]
    next_after: int | None


def describe_decision(access: Access, decision: Decision) -> DecisionAnswer:
    return DecisionAnswer(
        id=decision.id,
        proposal=decision.proposal_id,
        outcome=decision.outcome,
        amount=decision.amount,
        currency=access.proposal.round.currency,
        released_at=decision.disposition.created_at if decision.disposition else None,
        reasoning=Reasoning.model_validate(decision) if access.can(Right.SEE_LETTERS) else None,
    )


@call("GET /decisions", Scope.READ, answer=DecisionPage)
def list_decisions(query: FeedQuery) -> DecisionPage:
    """Page through decisions, oldest first. For officers, finance and auditors."""
    items = [describe_decision(*each) for each in feeds.decisions_in(actor(), query.window())]
    return DecisionPage(items=items, next_after=query.next_after([each.id for each in items]))


@call("GET /events", Scope.READ, answer=EventPage)
def list_events(query: FeedQuery) -> EventPage:
    """Page through the events of all proposals, oldest first. For officers and auditors."""
    items = [
        EventAnswer(
            id=event.id,
            proposal=event.proposal_id,
            tag=event.tag,
            summary=event.summary,
            by=event.actor.name if event.actor else None,
            at=event.created_at,
        )
        for event in feeds.events_in(actor(), query.window())
    ]
    return EventPage(items=items, next_after=query.next_after([each.id for each in items]))


@call("GET /proposals/<int:number>/events", Scope.READ, answer=History)
def get_history(number: int) -> History:
    """One proposal's history, oldest first, as its page shows it to the caller."""
    history = history_of(authorize(actor(), number, Right.SEE_HISTORY))
    return History(
        items=[
            Happening(
                tag=event.tag,
                summary=event.summary,
                by=author if event.actor else None,
                at=event.created_at,
            )
            for event, author in reversed(history)
        ]
    )


@call("GET /proposals/<int:number>/letters/<int:letter_id>.pdf", Scope.READ)
def get_letter(number: int, letter_id: int) -> Response:
    """A letter, as application/pdf."""
    access = authorize(actor(), number, Right.SEE_LETTERS)
    path = files.path_of(letter_for(access, letter_id).digest)
    name = f"{access.proposal.reference} letter.pdf"
    record_download(actor(), name, number)
    response = send_file(path, "application/pdf", download_name=name, conditional=False)
    # Spectree reads every answer whole.
    response.make_sequence()
    return response
