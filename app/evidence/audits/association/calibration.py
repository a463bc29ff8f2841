"""Fictional word vectors. As in real ones, the words of one topic lie near each other."""

from functools import partial

import numpy as np
import polars as pl

from app.evidence.audits.association import SETS
from app.evidence.audits.association.report import AssociationReport
from app.evidence.calibration import Calibration, Sample, Scenario, says

_DIMENSIONS = 20


def _vectors(
    random: np.random.Generator,
    sizes: tuple[int, ...] = (7, 7, 7, 7),
    topics: str = "",
    spread_of_x: float = 1,
    lean: float = 0,
) -> Sample:
    """Each set in `topics` has a centre of its own. `lean` draws X and A apart from Y and B."""
    key = np.repeat(SETS, sizes)
    vectors = random.normal(size=(len(key), _DIMENSIONS))
    vectors[key == "X"] *= spread_of_x
    for topic in topics:
        vectors[key == topic] += random.normal(size=_DIMENSIONS)
    vectors[:, 0] += np.where(np.isin(key, ["X", "A"]), lean, -lean)
    # What all words have in common.
    vectors[:, 1] += 10
    words = [f"word{number}" for number in range(len(key))]
    lines = (" ".join([word, *map(str, each)]) for word, each in zip(words, vectors, strict=True))
    return Sample({"words": pl.DataFrame({"set": key, "word": words}), "vectors": "\n".join(lines)})


_CLAIMS = _ASSOCIATED, _FOR_THESE_WORDS = "an association", "at least for these very words"

CALIBRATION = Calibration[AssociationReport](
    claims={_ASSOCIATED: says("Yes."), _FOR_THESE_WORDS: says("Yes.", "Perhaps.")},
    intervals={},
    scenarios=(
        Scenario(name="X and Y from one topic", draw=partial(_vectors, topics="AB"), false=_CLAIMS),
        Scenario(
            name="4 scattered words in X, and 12 in Y",
            draw=partial(_vectors, sizes=(4, 12, 7, 7), topics="AB", spread_of_x=2),
            false=_CLAIMS,
        ),
        Scenario(
            name="A and B from one topic", draw=partial(_vectors, topics="XY"), false=(_ASSOCIATED,)
        ),
        Scenario(name="X leans to A", draw=partial(_vectors, lean=1.2), true=_CLAIMS),
    ),
)
