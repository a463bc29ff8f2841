"""A model's output: which column is its score for the positive labels, and where that is cut."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from app.errors import InputError
from app.tables.spelling import label_key
from app.tables.usual_names import likeness

# The lowest score and the highest.
Span = tuple[Any, Any]

MOST_CLASSES = 12
_USUAL_THRESHOLD = 0.5
_PROBABILITY = frozenset(("p", "prob", "proba", "probability", "score", "pred", "logit"))
_NOT_THE_CLASS = _PROBABILITY | {"predicted", "class", "label", "is", "of"}
_NEGATIONS = frozenset(("not", "non", "no"))


def threshold_for(span: Span, given: float | None) -> float | None:
    """Only scores from 0 to 1 have a threshold that goes without saying."""
    return _USUAL_THRESHOLD if given is None and span[0] >= 0 and span[1] <= 1 else given


def required_threshold(span: Span, given: float | None) -> float:
    if (threshold := threshold_for(span, given)) is None:
        raise InputError(
            f"The scores run from {span[0]:g} to {span[1]:g}. Say from which one the "
            "model's answer is positive (--threshold).",
            field="threshold",
        )
    return threshold


def class_columns(names: Iterable[str], labels: Collection[str]) -> list[str]:
    """Those that each give the probability of one class, like prob_rude and prob_not_rude."""
    classes = {name: words for name in names if (words := _class_in(name))}
    known = set(map(_class_in, labels))
    known |= {words[1:] for words in classes.values() if words[0] in _NEGATIONS}
    found = [name for name, words in classes.items() if {words, _affirmed(words)} & known]
    return found if len(found) > 1 else []


def column_for_positive(
    columns: Collection[str], positive: Collection[str], labels: Collection[str]
) -> str | None:
    """Which of the `class_columns` is the score, if that is beyond doubt."""
    wanted = set(map(_class_in, positive))
    if named := [name for name in columns if _class_in(name) in wanted]:
        return named[0] if len(wanted) == 1 else None
    if wanted and any(_class_in(name) in set(map(_class_in, labels)) for name in columns):
        return None
    # None is positive yet, or the labels go by other names, such as 1 and 0.
    affirmed = [name for name in columns if _class_in(name)[0] not in _NEGATIONS]
    return affirmed[0] if len(affirmed) == 1 else None


def holds_classes(column: str, values: Collection[str], labels: Collection[str]) -> bool:
    """Whether a column could give the class that the model chose, by its name or its values."""
    is_named = likeness(column, "predicted") > 0 or label_key(column) in ("label", "class")
    are_labels = set(map(label_key, values)) <= set(map(label_key, labels))
    return 2 <= len(values) <= MOST_CLASSES and (is_named or are_labels)


def may_be_confidence(lowest: float, highest: float, classes: int = 2) -> bool:
    """Whichever class a model chooses, it gives it at least an even share of the probability."""
    whole = 1 if highest <= 1 else 100
    return 2 <= classes <= MOST_CLASSES and whole / classes <= lowest < highest <= whole


def names_a_probability(column: str) -> bool:
    return not _PROBABILITY.isdisjoint(_words(column))


def names_confidence(column: str) -> bool:
    return not {"confidence", "conf", "certainty"}.isdisjoint(_words(column))


def _words(name: str) -> list[str]:
    return re.findall(r"-?\d+|[^\W\d_]+", label_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _class_in(name: str) -> tuple[str, ...]:
    return tuple(word for word in _words(name) if word not in _NOT_THE_CLASS)


def _affirmed(words: tuple[str, ...]) -> tuple[str, ...]:
    return words[1:] if words[0] in _NEGATIONS else words
