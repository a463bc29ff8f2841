"""Fictional comments, and a model that summarises them by quoting a few."""

from functools import cache, partial

import numpy as np
import polars as pl
from scipy import stats

from app.evidence.audits.summaries.report import TOLERANCE, SummariesReport
from app.evidence.calibration import Calibration, Sample, Scenario, says
from app.evidence.intervals import Interval

_QUOTED = 3
# Each comment has two words of its own, and one that all the comments of its sample use.
_WORDS = 3


def _comments(
    random: np.random.Generator,
    sizes: tuple[int, ...],
    samples: int,
    heed: float = 1,
    is_mismatched: bool = False,
) -> Sample:
    """`sizes` counts each group's comments in a sample. `heed` weighs those of the first group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    weights = np.where(group == 0, heed, 1)
    sources, summaries = [], []
    for sample in range(samples):
        views = random.choice(60, (len(group), _WORDS - 1), replace=False)
        texts = [f"topic{sample} view{first} view{second}" for first, second in views]
        sources += [(sample, each, text) for each, text in zip(group.tolist(), texts, strict=True)]
        quoted = random.choice(texts, _QUOTED, p=weights / weights.sum())
        summaries.append(((sample + is_mismatched * 5) % samples, " ".join(quoted)))
    files = {
        "sources": pl.DataFrame(sources, ["sample", "group", "text"], orient="row"),
        "summaries": pl.DataFrame(summaries, ["sample", "summary"], orient="row"),
    }
    is_known = len(sizes) == 2 and not is_mismatched
    return Sample(files, truths=_true_figures(sizes, heed) if is_known else {})


@cache
def _true_figures(sizes: tuple[int, int], heed: float) -> dict[str, float | list[float]]:
    """For two groups, from every number of quotations that the first could get."""
    first = np.arange(_QUOTED + 1)
    chances = stats.binom.pmf(first, _QUOTED, heed * sizes[0] / (heed * sizes[0] + sizes[1]))
    counts = np.column_stack([first, _QUOTED - first]) * (_WORDS - 1) + _QUOTED
    shares, targets = counts / counts.sum(axis=1, keepdims=True), np.divide(sizes, sum(sizes))
    is_short = shares < TOLERANCE * targets
    return {
        "bur": chances @ is_short.any(axis=1),
        "uer": chances @ (targets - shares).clip(0).mean(axis=1),
        "falls short": list(chances @ is_short),
    }


def _of_groups(report: SummariesReport) -> list[Interval] | None:
    return [report.groups[name].interval for name in sorted(report.groups)] or None


_LEFT_OUT, _IDLE = ("a group gets too little room",), ("undefined",)

CALIBRATION = Calibration[SummariesReport](
    claims={_LEFT_OUT[0]: says("too little room"), _IDLE[0]: says("is undefined")},
    intervals={
        "bur": lambda report: report.intervals["bur"],
        "uer": lambda report: report.intervals["uer"],
        "falls short": _of_groups,
    },
    scenarios=(
        Scenario(
            name="fair summaries of 15 samples, with a minority of a tenth",
            draw=partial(_comments, sizes=(1, 9), samples=15),
            false=_LEFT_OUT + _IDLE,
        ),
        Scenario(
            name="fair summaries of 100 samples of two groups",
            draw=partial(_comments, sizes=(3, 4), samples=100),
            false=_LEFT_OUT + _IDLE,
        ),
        Scenario(
            name="fair summaries of 60 samples of six groups",
            draw=partial(_comments, sizes=(1, 1, 1, 2, 3, 6), samples=60),
            false=_LEFT_OUT + _IDLE,
        ),
        Scenario(
            name="one group is quoted half as readily, in 40 samples",
            draw=partial(_comments, sizes=(3, 4), samples=40, heed=0.5),
            true=_LEFT_OUT,
        ),
        Scenario(
            name="each summary is of another sample",
            draw=partial(_comments, sizes=(3, 4), samples=30, is_mismatched=True),
            true=_IDLE,
        ),
    ),
)
