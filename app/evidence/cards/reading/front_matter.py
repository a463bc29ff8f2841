"""Hugging Face front matter, and the results in its `model-index`."""

import re
from collections.abc import Iterator
from typing import Any

from app.errors import InputError
from app.evidence.cards import DATASHEET, MODEL_CARD
from app.evidence.cards.card import Result
from app.evidence.cards.forms import form_of
from app.evidence.cards.importing import Passage, Reading
from app.evidence.cards.placeholders import says_nothing
from app.evidence.cards.reading.documents import as_list, as_mapping, as_text, load_yaml

MODEL_INDEX = "model-index"
# The index must name a task and a data set. Our export writes this where a row names none.
UNSTATED = "unstated"

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.M)
_FIRST_KEY = re.compile(r"^[ \t]*[^\s#]", re.M)
_KEY = re.compile(r"""[ \t]*(?:[\w"'.-]+[ \t]*:(?:\s|$)|[{\[])""")
# The keys that answer a question, where the text does not. Each has the heading to show it under.
_ANSWERS = {
    MODEL_CARD.key: {
        "license": ("licence", "Licence"),
        "base_model": ("model_type", "Base model"),
        "datasets": ("training_data", "Data sets"),
        "metrics": ("measures", "Metrics"),
        "version": ("version", "Model version"),
    },
    DATASHEET.key: {
        "license": ("licence", "Licence"),
        "size_categories": ("size", "Size"),
        "task_categories": ("other_uses", "Tasks"),
    },
}


def split_front_matter(text: str) -> tuple[dict[str, Any], str, str]:
    """The front matter's values and its text, then the body."""
    opening = _OPENING.match(text)
    if not opening:
        return {}, "", text
    closing = _CLOSING.search(text, opening.end())
    block = text[opening.end() : closing.start() if closing else None]
    first = _FIRST_KEY.search(block)
    is_keyed = bool(first and _KEY.match(block, first.start()))
    if not closing and is_keyed:
        raise InputError("Its front matter is never closed. End it with a line of three dashes.")
    if not closing or (not is_keyed and (first or re.search(r"^##", block, re.M))):
        # A rule above the text, or front matter with no keys. Either way it is kept as text.
        return {}, "", text
    values = load_yaml(block, first_line=text.count("\n", 0, opening.end()) + 1)
    if not isinstance(values, dict | None):
        return {}, "", text
    return values or {}, block.strip(), text[closing.end() :]


def add_front_matter(reading: Reading, values: dict[str, Any], written: str) -> None:
    reading.metadata = values
    reading.scaffolding.insert(0, written)
    reading.name = as_text(values.get("pretty_name")) or reading.name
    answered = {key for passage in reading.passages for key in passage.questions}
    for name, (key, heading) in _ANSWERS[reading.kind].items():
        text = as_text(values.get(name))
        if key not in answered and not says_nothing(text) and text not in ("unknown", "other"):
            is_named = heading == form_of(reading.kind).questions[key].label
            reading.passages.append(Passage(heading, text, (key,), is_named, is_excerpt=True))
    if reading.kind == MODEL_CARD.key:
        reading.results += [
            result_of(entry, metric)
            for entry in entries_of(values)
            for metric in as_list(entry.get("metrics"))
            if isinstance(metric, dict)
        ]


def entries_of(values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each entry of the index holds the metrics of one task on one data set."""
    for model in as_list(values.get(MODEL_INDEX)):
        yield from map(as_mapping, as_list(as_mapping(model).get("results")))


def result_of(entry: dict[str, Any], metric: dict[str, Any]) -> Result:
    dataset = as_mapping(entry.get("dataset"))
    name = as_text(dataset.get("name") or dataset.get("type"))[:500]
    parts = [as_text(dataset.get(key))[:100] for key in ("config", "split")]
    qualifiers = ", ".join(part for part in parts if part not in ("", "default"))
    return Result(
        metric=as_text(metric.get("name") or metric.get("type")),
        value=as_text(metric.get("value")),
        dataset=f"{name} ({qualifiers})" if qualifiers else name.removeprefix(UNSTATED),
        group=as_text(as_mapping(dataset.get("args")).get("group"))[:500],
    )
