"""What stands in the way of a step, and where it is mended."""

from dataclasses import dataclass
from enum import StrEnum, auto

from app.errors import Refusal


class Place(StrEnum):
    DETAILS = auto()
    STATEMENT = auto()
    EVIDENCE = auto()
    EXCEPTIONS = auto()
    REPLIES = auto()
    RULINGS = auto()
    READERS = auto()
    CONCERNS = auto()
    RECOMMENDATION = auto()
    NONE = auto()


@dataclass(frozen=True)
class Gap:
    text: str
    place: Place


def refuse_gaps(heading: str, gaps: list[Gap]) -> None:
    if gaps:
        raise Refusal(" ".join([heading, *(gap.text for gap in gaps)]))
