"""What stands in the way of a step, and where it is mended."""

from dataclasses import dataclass

from app.errors import Refusal
from app.workflow.core.pages import Page


@dataclass(frozen=True)
class Gap:
    text: str
    page: Page | None = None


def refuse_gaps(heading: str, gaps: list[Gap]) -> None:
    if gaps:
        raise Refusal(" ".join([heading, *(gap.text for gap in gaps)]))
