"""Answering a card's questions, and filling in its results."""

from collections.abc import Mapping, Sequence

from app.errors import InputError, Stale
from app.evidence.cards.card import MAX_ANSWER_LENGTH, Answer, Result
from app.models.accounts import User
from app.models.history import Audience
from app.services.database import operation
from app.workflow.artifacts.cards.working_copy import TABLE, WorkingCopy, open_card
from app.workflow.history import record_writing


@operation
def save_answers(
    actor: User, number: int, artifact_id: int, answers: Mapping[str, Answer], version: int
) -> int:
    """Save some answers, however unfinished, and return their new version."""
    copy = open_card(actor, number, artifact_id)
    _write(copy, answers, version)
    return copy.version_of(answers)


@operation
def fill_gaps(
    actor: User,
    number: int,
    artifact_id: int,
    answers: Mapping[str, Answer],
    version: int,
    page: str,
) -> int:
    """Save a page of unanswered questions, any of which someone else may be answering too.

    A question that the page leaves blank is left alone, unless the page itself had answered it.
    """
    copy = open_card(actor, number, artifact_id)
    written = {
        key: answer
        for key, answer in answers.items()
        if not answer.is_blank or copy.page_that_wrote(key) == page
    }
    _write(copy, written, version, page)
    has_seen_all = all(copy.card.answer(key) == answer for key, answer in answers.items())
    return copy.version_of(answers) if has_seen_all else version


def _write(copy: WorkingCopy, answers: Mapping[str, Answer], version: int, page: str = "") -> None:
    card, questions = copy.card, copy.card.form.questions
    for key, answer in answers.items():
        if key not in questions:
            raise InputError(f"“{key}” is not one of the questions.")
        if len(answer.text) > MAX_ANSWER_LENGTH:
            raise InputError(f"An answer can have at most {MAX_ANSWER_LENGTH:,} characters.")
    changes = {key: answer for key, answer in answers.items() if answer != card.answer(key)}
    unseen = {
        questions[key].label: str(card.answer(key))
        for key in changes
        if copy.version_of([key]) > version and not (page and copy.page_that_wrote(key) == page)
    }
    if unseen:
        raise Stale(copy.artifact.version, unseen)
    if changes:
        merged = {key: each for key, each in (card.answers | changes).items() if not each.is_blank}
        copy.store(card.model_copy(update={"answers": merged}), page)
        _record(copy)


@operation
def save_results(
    actor: User, number: int, artifact_id: int, rows: Sequence[Result], version: int, start: int = 0
) -> int:
    """Save the rows from `start` on, leaving those after them, and return the table's version."""
    copy = open_card(actor, number, artifact_id)
    saved, end = copy.card.results, start + len(rows)
    results = [*saved[:start], *[Result()] * (start - len(saved)), *rows, *saved[end:]]
    while results and results[-1].is_blank:
        results.pop()
    if results != saved:
        if copy.version_of([TABLE]) > version:
            raise Stale(copy.artifact.version, {"row": saved[start:end]})
        copy.store(copy.card.model_copy(update={"results": results}))
        _record(copy)
    return copy.version_of([TABLE])


def _record(copy: WorkingCopy) -> None:
    record_writing(copy.access, "card.saved", f"Worked on {copy.artifact.title}", Audience.TEAM)
