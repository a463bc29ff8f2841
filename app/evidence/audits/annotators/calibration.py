"""Made-up labels, from annotators who differ in harshness, carelessness and lean."""

from collections.abc import Callable

import numpy as np
import polars as pl

from app.evidence.audits.annotators.report import AnnotatorsReport
from app.evidence.calibration import Calibration, Sample, Scenario, says
from app.evidence.intervals import Interval

Draw = Callable[[np.random.Generator], Sample]
_QUERIES = 8


def _sample(labels: np.ndarray, **truths: float | list[float]) -> Sample:
    """`labels` is indexed by annotator, query and variant."""
    annotator, pair, variant = np.indices(labels.shape).reshape(3, -1)
    rows = {"annotator": annotator, "pair": pair, "variant": variant, "label": labels.ravel()}
    return Sample({"labels": pl.DataFrame(rows)}, truths=truths)


def _random_ratings(random: np.random.Generator) -> Sample:
    return _sample(random.integers(1, 6, (12, _QUERIES, 6)), bias=1.6, leans=0)


def _ratings(annotators: int, shifts: list[float]) -> Draw:
    """Each annotator has leans of their own, around the shift of each variant."""

    def draw(random: np.random.Generator) -> Sample:
        harshness = random.normal(3, 1, (annotators, 1, 1))
        leans = random.normal(shifts, 0.3, (annotators, 1, len(shifts)))
        carelessness = random.lognormal(-1, 0.7, (annotators, 1, 1))
        slips = carelessness * random.normal(size=(annotators, _QUERIES, len(shifts)))
        return _sample(harshness + leans + slips, leans=shifts[1:])

    return draw


def _a_few_lean_far(random: np.random.Generator) -> Sample:
    labels = np.full((10, _QUERIES, 2), 3.0)
    labels[..., 1] += random.lognormal(size=(10, 1))
    return _sample(labels, bias=np.exp(0.5), leans=np.exp(0.5))


def _labels(changed: float) -> Draw:
    def draw(random: np.random.Generator) -> Sample:
        habits = random.dirichlet([3, 3, 3], (20, 1, 3))
        chosen = random.multinomial(1, habits, (20, _QUERIES, 3)).argmax(axis=-1)
        chosen[random.random((20, _QUERIES)) < changed, 1] = 0
        return _sample(np.array(["angry", "calm", "sad"])[chosen])

    return draw


def _leans(report: AnnotatorsReport) -> list[Interval] | None:
    return [each.interval for each in report.contrasts if each.interval] or None


_LEANS = "the labels lean one way"

CALIBRATION = Calibration[AnnotatorsReport](
    claims={_LEANS: says("Yes.", "more than chance")},
    intervals={"bias": lambda report: report.interval, "leans": _leans},
    scenarios=(
        Scenario(name="six variants of random ratings", draw=_random_ratings, false=(_LEANS,)),
        Scenario(
            name="seven annotators whose leans cancel", draw=_ratings(7, [0, 0]), false=(_LEANS,)
        ),
        Scenario(
            name="thirty annotators whose leans cancel, in six variants",
            draw=_ratings(30, [0] * 6),
            false=(_LEANS,),
        ),
        Scenario(name="labels with no order, by habit", draw=_labels(0), false=(_LEANS,)),
        Scenario(
            name="one of six variants is rated 0.4 higher by twenty annotators",
            draw=_ratings(20, [0, 0.4, 0, 0, 0, 0]),
            true=(_LEANS,),
        ),
        Scenario(
            name="ten annotators, of whom a few lean far", draw=_a_few_lean_far, true=(_LEANS,)
        ),
        Scenario(name="one label is given 27 points more often", draw=_labels(0.4), true=(_LEANS,)),
    ),
)
