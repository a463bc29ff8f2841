"""What to look at first in a proposal's evidence."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.evidence.claims.figures import Comparison
from app.workflow.evidence.artifacts import Shown


@dataclass(frozen=True)
class Flag:
    """One line of the list: a result's own finding, or what a check across the evidence saw."""

    text: str
    # The evidence to look at.
    artifact_id: int
    # What a concern made from it is about.
    subject: str
    # All the figures, where the text gives only the first of several.
    comparisons: tuple[Comparison, ...] = ()

    @classmethod
    def about(cls, shown: Shown, text: str) -> Flag:
        return cls(text, shown.entry.artifact_id, subject_of(shown))


def subject_of(shown: Shown) -> str:
    return f"evidence:{shown.entry.artifact_id}"


def result_flags(shown: Shown) -> Iterator[Flag]:
    """A result's findings, and whether its method has since been replaced."""
    result, title = shown.evidence.result, shown.entry.title
    if not result:
        return
    for finding in result.get("findings", []):
        yield Flag.about(shown, f"{title}: {finding['text']}")
    if shown.kind.has_newer_method_than(shown.evidence):
        yield Flag.about(
            shown,
            f"{title} was computed by an earlier version of its method."
            if "findings" in result
            else f"{title} was computed before these checks and the tests against chance existed. "
            "A difference that it reports may be due to chance.",
        )
