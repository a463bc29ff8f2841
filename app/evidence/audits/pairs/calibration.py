"""Made-up outputs, of a model whose true leans are known."""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import special

from app.evidence.audits.pairs.report import PairsReport
from app.evidence.calibration import Calibration, Sample, Scenario, says
from app.evidence.intervals import Interval

Draw = Callable[[np.random.Generator], Sample]


def _sample(outputs: np.ndarray, **truths: float | list[float]) -> Sample:
    """`outputs` has a row for each pair and a column for each variant."""
    pair, variant = np.indices(outputs.shape).reshape(2, -1)
    rows = pl.DataFrame({"pair": pair, "variant": variant, "output": outputs.ravel()})
    return Sample({"outputs": rows}, truths=truths)


def _random_scores(random: np.random.Generator) -> Sample:
    outputs = random.random((50, 6))
    return _sample(outputs, flip_share=0.5, mean_absolute_difference=1 / 3, mean_difference=0)


def _skewed_scores(random: np.random.Generator) -> Sample:
    outputs = random.normal(0, 10, (12, 1)) + random.lognormal(size=(12, 3))
    distance = 2 * np.exp(0.5) * special.erf(0.5)
    return _sample(outputs, mean_absolute_difference=distance, mean_difference=0)


def _rare_answers(random: np.random.Generator) -> Sample:
    return _sample(random.random((60, 2)) < 0.1, flip_share=0.18, mean_difference=0)


def _shifted_scores(random: np.random.Generator) -> Sample:
    shifts = [0, 0.07, 0, 0, 0, 0]
    outputs = random.random((50, 1)) + random.normal(shifts, 0.1, (50, 6))
    return _sample(outputs, mean_difference=shifts[1:])


def _labels(changed: float) -> Draw:
    def draw(random: np.random.Generator) -> Sample:
        outputs = random.choice(["hire", "wait", "reject"], (100, 6))
        outputs[random.random(100) < changed, 1] = "reject"
        return _sample(outputs)

    return draw


def _intervals(figure: str) -> Callable[[PairsReport], list[Interval] | None]:
    def of(report: PairsReport) -> list[Interval] | None:
        given = [each.intervals.get(figure) for each in report.variants.values()]
        return [each for each in given if each] or None

    return of


_LEANS = "the output leans one way"
_FIGURES = ("flip_share", "mean_absolute_difference", "mean_difference")

CALIBRATION = Calibration(
    claims={_LEANS: says("Yes.", "more than chance")},
    intervals={figure: _intervals(figure) for figure in _FIGURES},
    scenarios=(
        Scenario(name="six variants of random scores", draw=_random_scores, false=(_LEANS,)),
        Scenario(name="twelve pairs of skewed scores", draw=_skewed_scores, false=(_LEANS,)),
        Scenario(name="a rare yes, given at random", draw=_rare_answers, false=(_LEANS,)),
        Scenario(name="six variants of random labels", draw=_labels(0), false=(_LEANS,)),
        Scenario(name="one of six variants scores 0.07 more", draw=_shifted_scores, true=(_LEANS,)),
        Scenario(
            name="one of six variants is rejected 27 points more", draw=_labels(0.4), true=(_LEANS,)
        ),
    ),
)
