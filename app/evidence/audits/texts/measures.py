"""What a measure of texts is: numbers for each text that can be summed, and a figure from sums."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from app.evidence.intervals import Floats, ratio
from app.evidence.report import Figures


class About(Figures):
    title: str
    meaning: str
    # Who or what gave the figure.
    source: str
    # None for a score of the team's own, which may run either way.
    better: Literal["higher", "lower"] | None
    is_share: bool = False


def first_over_second(sums: Floats) -> Floats:
    return ratio(sums[:, 0], sums[:, 1])


@dataclass(frozen=True)
class Measure:
    key: str
    about: About
    # A row for each text, of NaN where the measure does not apply to it.
    statistics: Floats
    # Takes a row of sums for each sample of texts.
    figure: Callable[[Floats], Floats] = first_over_second
    # What the figure could be, which bounds its interval.
    least: float = 0
    most: float = np.inf
    # Whether each text counts 0 or 1.
    is_yes_or_no: bool = False


def mean_of(key: str, about: About, values: ArrayLike, **traits: Any) -> Measure:
    column = np.asarray(values, dtype=np.float64)
    counts = np.where(np.isnan(column), np.nan, 1)
    return Measure(key, about, np.column_stack([column, counts]), **traits)
