"""A jury's vote. Verdicts, the effect and the search for other seats all go by this one rule."""

from dataclasses import dataclass

import numpy as np

from app.evidence.jury.arrays import Flags, Floats, Integers
from app.evidence.jury.averages import Averages
from app.evidence.jury.bands import band
from app.evidence.jury.results import Scale
from app.evidence.jury.sheets import Condition
from app.evidence.jury.stored import Doubt


@dataclass(frozen=True)
class Jury:
    scale: Scale
    condition: Condition
    # Its rows in `Averages`, and the seats of each.
    rows: list[int]
    seats: Integers
    # Juries by seats: the annotators who were drawn.
    drawn: Integers

    @property
    def shares(self) -> Floats:
        return np.asarray(self.seats / self.seats.sum())

    def votes(self, averages: Averages) -> Floats:
        """On each text, with every seat voting as its sheet's members do on average."""
        return self.scale.vote(self.shares @ averages.means[self.rows])

    def bands(self, averages: Averages, doubt: Doubt) -> tuple[Floats, Floats, Flags]:
        """Where real people in these seats would vote, and whether that is on both sides."""
        means, of_the_draw = averages.means[self.rows], averages.variances[self.rows]
        shared, own = doubt.variances[self.rows].T[:, :, None] * np.maximum(
            means * (1 - means) - of_the_draw, 0
        )
        size = int(self.seats.sum())
        variances = (self.shares @ np.sqrt(shared)) ** 2 + self.shares @ (own + of_the_draw) / size
        low, high = map(
            self.scale.vote, band(self.shares @ means, variances, size * int(doubt.steps))
        )
        return low, high, self.scale.reaches(high) & ~self.scale.reaches(low)
