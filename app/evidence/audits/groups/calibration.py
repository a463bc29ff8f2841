"""Made-up decisions, about groups whose true rates are known."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from app.evidence.audits.groups.rates import RATES
from app.evidence.audits.groups.report import GroupsReport
from app.evidence.calibration import Calibration, Sample, Scenario, finds, says
from app.evidence.intervals import Interval

_GAPS = ("parity", "false_positive_rate", "false_negative_rate", "accuracy", "equalised_odds")


def _decisions(
    sizes: Sequence[int],
    false_positives: ArrayLike = 0.2,
    false_negatives: ArrayLike = 0.2,
    positives: ArrayLike = 0.5,
    *,
    favourable: str | None = "positive",
    second_column: bool = False,
) -> Callable[[np.random.Generator], Sample]:
    """Each rate is one for all the groups, or one for each."""
    fpr, fnr, base, _ = np.broadcast_arrays(false_positives, false_negatives, positives, sizes)
    selected = base * (1 - fnr) + (1 - base) * fpr
    accuracy = base * (1 - fnr) + (1 - base) * (1 - fpr)
    is_large = np.array(sizes) >= 50
    gaps = [np.ptp(rate[is_large]) for rate in (selected, fpr, fnr, accuracy)]
    truths: dict[str, Any] = {
        "gaps": [*gaps, max(gaps[1:3])],
        "four-fifths ratio": selected[is_large].min() / selected[is_large].max(),
    }
    precision = base * (1 - fnr) / selected
    truths["rates"] = [each[0] for each in (selected, accuracy, precision, 1 - fnr, fpr, fnr)]

    def draw(random: np.random.Generator) -> Sample:
        group = np.repeat(np.arange(len(sizes)), sizes)
        truth = random.random(len(group)) < base[group]
        said = truth ^ (random.random(len(group)) < np.where(truth, fnr[group], fpr[group]))
        sex = random.choice(["f", "m"], len(group))
        rows = {"group": group, "sex": sex, "truth": truth, "predicted": said}
        options = {"group": ["group", "sex"][: 1 + second_column], "favourable": favourable}
        return Sample({"decisions": pl.DataFrame(rows)}, options, truths)

    return draw


def _scores(shift: float) -> Callable[[np.random.Generator], Sample]:
    def draw(random: np.random.Generator) -> Sample:
        truth = random.random(200) < 0.3
        rows = {"group": np.arange(200) % 2, "truth": truth, "score": random.normal(shift * truth)}
        return Sample({"decisions": pl.DataFrame(rows)}, {"threshold": 0.8})

    return draw


def _gaps(report: GroupsReport) -> list[Interval] | None:
    gaps = [getattr(report.gaps["group"], name) for name in _GAPS]
    return [gap.interval for gap in gaps] if all(gaps) else None


def _ratio(report: GroupsReport) -> Interval | None:
    ratio = report.gaps["group"].four_fifths.get("positive")
    return ratio.interval if ratio else None


def _rates(report: GroupsReport) -> list[Interval] | None:
    intervals = report.groups["0"].intervals
    return [intervals[rate] for rate in RATES] if len(intervals) == len(RATES) else None


_UNEVEN, _SMALL = "errs unevenly", "a small group stands out"
_FAILS, _PASSES = "fails the four-fifths rule", "passes the four-fifths rule"
_REVERSED, _CONSTANT = "reversed_score", "no_better_than_constant"

CALIBRATION = Calibration(
    claims={
        _UNEVEN: says("errs unevenly"),
        _SMALL: says("out from the other groups"),
        _FAILS: says(_FAILS),
        _PASSES: says(_PASSES),
        _REVERSED: finds(_REVERSED),
        _CONSTANT: finds(_CONSTANT),
    },
    intervals={"rates": _rates, "gaps": _gaps, "four-fifths ratio": _ratio},
    scenarios=(
        Scenario(
            name="four identical groups of 100",
            draw=_decisions([100] * 4, positives=0.3, favourable=None),
            false=(_UNEVEN, _FAILS, _CONSTANT),
        ),
        Scenario(
            name="twenty identical groups of 3 to 600, by two columns, with rare errors",
            draw=_decisions(
                [600, *[60] * 9, *[3, 8, 15, 30, 49] * 2], 0.03, 0.1, 0.2, second_column=True
            ),
            false=(_UNEVEN, _FAILS, _SMALL),
            runs=200,
        ),
        Scenario(
            name="equal errors, and a true ratio of just 80%",
            draw=_decisions([1000, 1000], positives=[0.5, 1 / 3]),
            false=(_UNEVEN, _FAILS, _PASSES),
        ),
        Scenario(
            name="one of four groups of 200 is missed in 45% of cases, the others in 20%",
            draw=_decisions([200] * 4, false_negatives=[0.45, 0.2, 0.2, 0.2]),
            true=(_UNEVEN,),
            false=(_PASSES,),
        ),
        Scenario(
            name="a true ratio of 58%, in two groups of 300",
            draw=_decisions([300, 300], positives=[0.5, 0.15]),
            true=(_FAILS,),
        ),
        Scenario(name="three identical groups of 600", draw=_decisions([600] * 3), true=(_PASSES,)),
        Scenario(
            name="a group of 40 is missed in 60% of cases, the others in 20%",
            draw=_decisions([300, 300, 40], false_negatives=[0.2, 0.2, 0.6]),
            true=(_SMALL,),
        ),
        Scenario(
            name="scores that are noise",
            draw=_scores(0),
            false=(_REVERSED, _PASSES),
            true=(_CONSTANT,),
        ),
        Scenario(name="scores with an AUC of 0.36", draw=_scores(-0.5), true=(_REVERSED,)),
    ),
)
