"""What the matcher is given. Proposals, reviewers and disciplines are known by their positions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Problem:
    # By proposal and reviewer.
    fit: Integers
    allowed: Flags
    # By proposal: its open places, and how many of them are kept for disciplines that it lacks.
    places: Integers
    reserved: Integers
    # By proposal and discipline.
    lacks: Flags
    # By reviewer: their discipline, what they hold already, and how much more they may be given.
    discipline: Integers
    load: Integers
    room: Integers
