"""Answering a card's questions, and filling in its results."""

from collections.abc import Mapping
from itertools import count, takewhile

from app.errors import InputError
from app.evidence.cards.card import MAX_ANSWER_LENGTH, Answer, Result
from app.models.accounts import User
from app.models.evidence import Artifact
from app.services.database import operation
from app.services.digests import digest_of
from app.workflow.core.history import record_writing
from app.workflow.core.tags import Tag
from app.workflow.evidence.cards.working_copy import WorkingCopy, card_in, open_card

_ROW_KEYS = "result_keys"


@operation
def save_answers(actor: User, number: int, artifact_id: int, answers: Mapping[str, Answer]) -> None:
    """Save some answers, however unfinished, and leave the others."""
    copy = open_card(actor, number, artifact_id)
    card, questions = copy.card, copy.card.form.questions
    for key, answer in answers.items():
        if key not in questions:
            raise InputError(f"“{key}” is not one of the questions.")
        if answer.choice not in (None, *questions[key].choices):
            raise InputError(f"“{answer.choice}” is not a choice for “{key}”.")
        if len(answer.text) > MAX_ANSWER_LENGTH:
            raise InputError(f"An answer can have at most {MAX_ANSWER_LENGTH:,} characters.")
    changes = {key: answer for key, answer in answers.items() if answer != card.answer(key)}
    if changes:
        merged = {key: each for key, each in (card.answers | changes).items() if not each.is_blank}
        copy.store(card.model_copy(update={"answers": merged}))
        _record(copy)


def results_by_key(artifact: Artifact) -> dict[str, Result]:
    """A row's key holds while others come and go, until the table is changed in another way."""
    results = card_in(artifact).results
    digest = digest_of(repr(results))
    keys = artifact.workings.get(_ROW_KEYS, {}).get(digest)
    return dict(zip(keys or (f"{digest[:8]}{at}" for at in count()), results, strict=False))


@operation
def save_results(actor: User, number: int, artifact_id: int, rows: Mapping[str, Result]) -> None:
    """Save some rows by their keys, and leave the others. A blank one is removed."""
    copy = open_card(actor, number, artifact_id)
    saved = results_by_key(copy.artifact)
    order = [*takewhile(lambda key: key not in rows, saved), *rows, *saved]
    latest = {**saved, **rows}
    merged = {key: latest[key] for key in order if not latest[key].is_blank}
    if merged != saved:
        results = list(merged.values())
        copy.store(copy.card.model_copy(update={"results": results}))
        keys = {digest_of(repr(results)): list(merged)}
        copy.artifact.workings = copy.artifact.workings | {_ROW_KEYS: keys}
        _record(copy)


def _record(copy: WorkingCopy) -> None:
    record_writing(copy.access, Tag.CARD_SAVED, f"Worked on {copy.artifact.title}")
