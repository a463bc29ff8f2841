"""A step carries the facts that its page showed, and is refused if they have changed."""

from collections.abc import Mapping
from dataclasses import dataclass

from app.errors import Refusal
from app.workflow.proposals.comparisons.words import Differ, Piece

# Texts by their labels. The person can read them all, so they hold only what that person may see.
Facts = Mapping[str, str]


@dataclass(frozen=True)
class Change:
    label: str
    pieces: list[Piece]


class Changed(Refusal):
    def __init__(self, changes: list[Change]) -> None:
        super().__init__(
            "Nothing was done, because this changed after you opened the page. Look it over, "
            "then try again."
        )
        self.changes = changes


def changes_between(before: Facts | None, now: Facts, *, only_shared: bool = False) -> list[Change]:
    before, differ = before or {}, Differ()
    labels = [each for each in now if each in before] if only_shared else {**now, **before}
    return [
        Change(label, pieces)
        for label in labels
        if before.get(label) != now.get(label)
        and (pieces := differ.compare(before.get(label, ""), now.get(label, "")))
    ]
