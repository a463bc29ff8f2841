"""Answering a card's questions, and filling in its results."""

from collections.abc import Mapping, Sequence

from app.errors import InputError
from app.evidence.cards.card import MAX_ANSWER_LENGTH, Answer, Result
from app.models.accounts import User
from app.models.history import Audience
from app.services.database import operation
from app.workflow.artifacts.cards.working_copy import WorkingCopy, open_card
from app.workflow.history import record_writing


@operation
def save_answers(actor: User, number: int, artifact_id: int, answers: Mapping[str, Answer]) -> None:
    """Save some answers, however unfinished, and leave the others."""
    copy = open_card(actor, number, artifact_id)
    card, questions = copy.card, copy.card.form.questions
    for key, answer in answers.items():
        if key not in questions:
            raise InputError(f"“{key}” is not one of the questions.")
        if len(answer.text) > MAX_ANSWER_LENGTH:
            raise InputError(f"An answer can have at most {MAX_ANSWER_LENGTH:,} characters.")
    changes = {key: answer for key, answer in answers.items() if answer != card.answer(key)}
    if changes:
        merged = {key: each for key, each in (card.answers | changes).items() if not each.is_blank}
        copy.store(card.model_copy(update={"answers": merged}))
        _record(copy)


@operation
def save_results(
    actor: User, number: int, artifact_id: int, rows: Sequence[Result], start: int = 0
) -> None:
    """Save the rows from `start` on, leaving those after them."""
    copy = open_card(actor, number, artifact_id)
    saved, end = copy.card.results, start + len(rows)
    results = [*saved[:start], *[Result()] * (start - len(saved)), *rows, *saved[end:]]
    while results and results[-1].is_blank:
        results.pop()
    if results != saved:
        copy.store(copy.card.model_copy(update={"results": results}))
        _record(copy)


def _record(copy: WorkingCopy) -> None:
    record_writing(copy.access, "card.saved", f"Worked on {copy.artifact.title}", Audience.TEAM)
