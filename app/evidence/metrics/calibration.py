"""The metric report's claims and intervals, on fictional annotators whose truth is known."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from app.evidence.calibration import Calibration, Sample, Scenario, finds, says
from app.evidence.intervals import Interval
from app.evidence.metrics.result import METRIC_NAMES, VIEWS, MetricReport
from app.evidence.metrics.scoring import Task, Views
from app.evidence.metrics.votes import count_votes

Random = np.random.Generator
Change = Callable[[pl.DataFrame], pl.DataFrame]

_GROUPS = {"a": 0.5, "b": 0.3, "c": 0.2}
_ITEMS_FOR_TRUTH = 200_000


@dataclass(frozen=True)
class _Study:
    """Items differ in how clear they are, and annotators in how strict and how careful."""

    items: int = 200
    annotators: int = 30
    labels_per_item: int = 4
    item_spread: float = 2.0
    annotator_spread: float = 0.8
    model_error: float = 1.2
    flip_rate: float = 0.08
    repeated: float = 0.1
    # How much of what the model sees is lost on the smallest group.
    gap: float = 0.0
    # Whether every sample has the same annotators.
    is_panel: bool = False

    def labels(self, random: Random) -> pl.DataFrame:
        people = np.random.default_rng(0) if self.is_panel else random
        leaning = people.normal(0, self.annotator_spread, self.annotators)
        care = people.uniform(0.5, 1.5, self.annotators)
        ends = np.cumsum(list(_GROUPS.values())) * self.annotators
        group = np.searchsorted(ends.round(), np.arange(self.annotators), side="right")
        seen = care * (1 - self.gap * (group == len(_GROUPS) - 1))

        truth = random.normal(-0.2, 1, self.items) * self.item_spread
        score = expit(random.normal(truth, self.model_error)).round(3)
        # Each item goes to the next few of a shuffled line of annotators.
        item = np.arange(self.items).repeat(self.labels_per_item)
        place = (
            random.integers(self.annotators, size=self.items)[item]
            + np.arange(len(item)) % self.labels_per_item
        )
        who = random.permutation(self.annotators)[place % self.annotators]
        opinion = random.logistic(seen[who] * truth[item] + leaning[who]) > 0
        row = np.repeat(np.arange(len(item)), 1 + (random.random(len(item)) < self.repeated))
        return pl.DataFrame(
            {
                "item": item[row],
                "annotator": who[row],
                "label": (opinion[row] ^ (random.random(len(row)) < self.flip_rate)).astype(int),
                "score": score[item[row]],
                "region": np.array(list(_GROUPS))[group[who[row]]],
                "shift": random.permutation(self.annotators)[who[row]] % 2,
            }
        )

    def sample(self, random: Random) -> Sample:
        return Sample({"labels": self.labels(random)})


def _figures(labels: pl.DataFrame, flip_rate: float) -> dict[str, float]:
    votes = count_votes(labels.rename({"score": "output"}), 2)
    views = Views(votes, Task(0.5, macro_averaged=False)).as_labelled(flip_rate)
    return {
        f"{view} {metric}": float(each[0]) for view in views for metric, each in views[view].items()
    }


@cache
def _truths(study: _Study) -> dict[str, float]:
    """What the figures come to on very many items; a group's, with very many annotators too."""
    many = replace(study, items=_ITEMS_FOR_TRUTH)
    if study.is_panel:
        labels = many.labels(np.random.default_rng(0))
        return _figures(labels, study.flip_rate) | {"flip rate": study.flip_rate}
    labels = replace(many, annotators=_ITEMS_FOR_TRUTH).labels(np.random.default_rng(0))
    figures = _figures(labels.filter(region="c"), study.flip_rate)
    return {f"a group's {metric}": figures[f"deconvolved {metric}"] for metric in METRIC_NAMES}


def _panel(random: Random) -> Sample:
    study = _Study(is_panel=True)
    return replace(study.sample(random), truths=_truths(study))


def _grouped(study: _Study, random: Random) -> Sample:
    return Sample({"labels": study.labels(random)}, {"group": ["region", "shift"]}, _truths(study))


def _changed(study: _Study, change: Change, random: Random) -> Sample:
    return Sample({"labels": change(study.labels(random))})


def _leaked(labels: pl.DataFrame) -> pl.DataFrame:
    return labels.with_columns(score=0.3 * pl.col("score") + 0.7 * pl.mean("label").over("item"))


def _copied(labels: pl.DataFrame) -> pl.DataFrame:
    majority = labels.group_by("item").agg(pl.mean("label").round().cast(int), pl.first("score"))
    return majority.join(pl.DataFrame({"annotator": ["x", "y", "z"]}), how="cross")


def _with_faked_repeats(labels: pl.DataFrame) -> pl.DataFrame:
    """Just under half of them differ. At half, the table would be refused."""
    again = labels.unique("item", maintain_order=True).head(60)
    return pl.concat(
        [labels, again.with_columns(pl.col("label") ^ (pl.row_index() < 28).cast(int))]
    )


def _reversed(labels: pl.DataFrame) -> pl.DataFrame:
    return labels.with_columns(score=1 - pl.col("score"))


def _interval(view: str, metric: str, report: MetricReport) -> Interval | None:
    intervals: dict[Any, Interval | None] = (
        report.groups["region"]["c"].intervals
        if view == "a group's"
        else getattr(report.intervals, view)
    )
    return intervals.get(metric)


def _planted(name: str, study: _Study, change: Change, *claims: str) -> Scenario:
    return Scenario(name=name, draw=partial(_changed, study, change), true=claims, runs=200)


_HONEST = ("matches_votes", "identical_annotators", "doubtful_repeats", "reversed_score")
_WORSE = "a group is served worse"

CALIBRATION = Calibration[MetricReport](
    claims={_WORSE: says("worse than the others")}
    | {code: finds(code) for code in (*_HONEST, "no_better_than_constant")},
    intervals={
        f"{view} {metric}": partial(_interval, view, metric)
        for view in (*VIEWS, "a group's", "ceiling")
        for metric in (("accuracy", "roc_auc") if view == "ceiling" else METRIC_NAMES)
    }
    | {"flip rate": lambda report: report.intervals.flip_rate},
    scenarios=(
        Scenario(name="one panel of 30", draw=_panel, false=(*_HONEST, "no_better_than_constant")),
        Scenario(
            name="groups that mean nothing", draw=partial(_grouped, _Study()), false=(_WORSE,)
        ),
        Scenario(
            name="a group of 6 whom the model does not follow",
            draw=partial(_grouped, _Study(gap=0.8)),
            true=(_WORSE,),
            runs=200,
        ),
        Scenario(
            name="coin flips, two labels an item",
            draw=_Study(labels_per_item=2, item_spread=0, repeated=0).sample,
            false=_HONEST,
        ),
        Scenario(
            name="a perfect model, and people who differ only by slips",
            draw=_Study(annotators=3, labels_per_item=3, item_spread=100, model_error=0).sample,
            false=_HONEST,
        ),
        Scenario(
            name="a perfect model, and the same five people on every item",
            draw=_Study(items=500, annotators=5, labels_per_item=5, model_error=0).sample,
            false=_HONEST,
        ),
        _planted("scores that are 70% the votes", _Study(), _leaked, "matches_votes"),
        _planted("the majority under three names", _Study(), _copied, "identical_annotators"),
        _planted(
            "faked repeats",
            _Study(repeated=0, flip_rate=0),
            _with_faked_repeats,
            "doubtful_repeats",
        ),
        _planted(
            "a weak score, reversed",
            _Study(model_error=6),
            _reversed,
            "reversed_score",
            "no_better_than_constant",
        ),
    ),
)
