"""What the readers of JSON formats share: taking values out by path, and keeping what is left."""

import re
from typing import Any

from app.evidence.cards.card import NOT_APPLICABLE
from app.evidence.cards.importing import Passage, Reading
from app.evidence.cards.placeholders import says_nothing
from app.evidence.cards.reading.documents import as_text
from app.evidence.cards.reading.headings import matcher_for

_PICTURE = re.compile(r"(?:data:[\w/+;-]+,)?[A-Za-z0-9+/=\r\n]{500,}")
# Keys that say only that their value is the text, and need not be shown.
_PLAIN_KEYS = {
    "description",
    "reference",
    "citation",
    "custom_text",
    "identifier",
    "@value",
    "name",
}


def take(document: Any, path: str) -> Any:
    """Remove and return the value at a path such as `version.date`."""
    *parents, last = path.split(".")
    for key in parents:
        document = document.get(key) if isinstance(document, dict) else None
    return document.pop(last, None) if isinstance(document, dict) else None


def add(reading: Reading, heading: str, value: Any, *questions: str) -> None:
    text = as_markdown(value)
    if says_nothing(text) and not (questions and NOT_APPLICABLE.fullmatch(text)):
        reading.scaffolding += [f"{heading}: {text}"] if text else []
    else:
        # The name of a field is worth keeping only where the question does not say as much.
        match = matcher_for(reading.kind).match(heading)
        is_named = bool(match and match.is_whole and match.questions == questions)
        reading.passages.append(Passage(heading, text, questions, is_named))


def add_fields(reading: Reading, document: Any, fields: dict[str, str]) -> None:
    """`fields` gives the questions, parted by spaces, that the value at each path answers."""
    for path, questions in fields.items():
        add(reading, in_words(path.rpartition(".")[2]), take(document, path), *questions.split())


def add_rest(reading: Reading, document: dict[str, Any]) -> None:
    single = {key: each for key, each in document.items() if not isinstance(each, dict | list)}
    for key, value in document.items():
        if key not in single:
            add(reading, in_words(key), value)
    add(reading, "Other fields", single)


def in_words(key: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key.lstrip("@$"))
    return spaced.capitalize()


def as_markdown(value: Any) -> str:
    """Any value as text, with nested lists for its structure."""
    if isinstance(value, dict):
        texts = {key: text for key, each in value.items() if (text := as_markdown(each))}
        if len(texts) == 1 and texts.keys() <= _PLAIN_KEYS:
            return texts.popitem()[1]
        return "\n".join(_item(text, f"{in_words(key)}:") for key, text in texts.items())
    if isinstance(value, list):
        items = [text for each in value if (text := as_markdown(each))]
        if len(items) == 1:
            return items[0]
        return "\n".join(_item(text.removeprefix("- ")) for text in items)
    text = as_text(value)
    return "(A picture, which is in the original file.)" if _PICTURE.fullmatch(text) else text


def _item(text: str, label: str = "") -> str:
    joint = "\n" if text.startswith("- ") else " "
    return "- " + f"{label}{joint}{text}".strip().replace("\n", "\n  ")
