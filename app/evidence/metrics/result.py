"""What a metric report holds. Every part is bounded, since a team may also upload one."""

from enum import StrEnum, auto
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from app.evidence.group_limits import LONGEST_NAME, SMALLEST_GROUP
from app.evidence.outcomes import UNNAMED, OutcomeWords, outcome_words
from app.evidence.report import Figures, Report

FEWEST_REPEATS = 30
MOST_LABELS_NAMED = 100
MAX_CLASSES = 1_000
MAX_ATTRIBUTES = 8
MAX_GROUPS = 20

METRIC_NAMES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "AUC",
    "average_precision": "Average precision",
}
VIEWS = ("conventional", "disaggregated", "deconvolved")
_COLUMNS = (
    "deconvolved",
    "attainable",
    "conventional",
    "disaggregated",
    "slips_removed",
    "ceiling",
)


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("an interval must give its lower end first")
    return ends


Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=10**12)]
Interval = Annotated[tuple[Share, Share], AfterValidator(_ordered)]
Name = Annotated[str, StringConstraints(max_length=LONGEST_NAME)]
Metric = Literal["accuracy", "precision", "recall", "f1", "roc_auc", "average_precision"]


class Noise(StrEnum):
    """Where the flip rate came from."""

    MEASURED = auto()
    CLAIMED = auto()
    NOT_REMOVED = auto()


class Part(Figures):
    model_config = ConfigDict(extra="forbid")


class Metrics(Part):
    accuracy: Share | None = None
    precision: Share | None = None
    recall: Share | None = None
    f1: Share | None = None
    roc_auc: Share | None = None
    average_precision: Share | None = None


class MainMetrics(Part):
    accuracy: Share
    roc_auc: Share | None = None


class Baseline(Part):
    """Of the best constant answer."""

    accuracy: Share


class Sides(Part):
    """The labels that were given, as the table spells them."""

    positive: Annotated[list[Name], Field(max_length=MOST_LABELS_NAMED)]
    negative: Annotated[list[Name], Field(max_length=MOST_LABELS_NAMED)]


class Intervals(Part):
    conventional: dict[Metric, Interval | None] = {}
    disaggregated: dict[Metric, Interval | None] = {}
    deconvolved: dict[Metric, Interval | None] = {}
    ceiling: dict[Metric, Interval | None] = {}
    flip_rate: Interval | None = None


class Group(Part):
    labels: Count
    items: Count
    annotators: Annotated[Count, Field(ge=SMALLEST_GROUP)]
    conventional: Metrics
    disaggregated: Metrics
    deconvolved: Metrics
    # Of the deconvolved figures.
    intervals: dict[Metric, Interval | None]


class GroupTest(Part):
    # How often groups of these sizes, drawn at random, leave one as far behind.
    p_value: Share
    # Named only if that is beyond chance, over all the columns of groups.
    served_worse: Name | None


class LabelsPerItem(Part):
    """An annotator's repeats count as one."""

    mean: Annotated[float, Field(ge=1, le=10**12)]
    fewest: Count
    most: Count


class Contest(Part):
    """How many items there are, by the share of votes that their leading label has."""

    unanimous: Count
    three_quarters: Count
    over_half: Count
    no_majority: Count
    one_annotator: Count


class AtFlipRate(Part):
    flip_rate: Share
    deconvolved: Metrics
    ceiling: MainMetrics
    attainable: MainMetrics | None = None


class AtThreshold(Part):
    threshold: float
    called_positive: Share
    conventional: Metrics
    deconvolved: Metrics


Groups = Annotated[dict[Name, Group], Field(min_length=2, max_length=MAX_GROUPS)]


class MetricReport(Report, Part):
    labels: Count
    items: Annotated[Count, Field(ge=1)]
    annotators: Count
    repeats: Count
    tied_items: Count
    flip_rate: Share
    conventional: Metrics
    disaggregated: Metrics
    deconvolved: Metrics
    ceiling: MainMetrics
    intervals: Intervals
    # By attribute, then by its value.
    groups: Annotated[dict[Name, Groups], Field(max_length=MAX_ATTRIBUTES)]

    noise: Noise
    # The mean share of a repeat's pairs of labels that differ.
    repeat_disagreement: Share | None
    classes: Annotated[int, Field(ge=2, le=MAX_CLASSES)]
    predictions: Literal["scores", "labels"] | None
    macro_averaged: bool
    threshold: float | None
    rows_left_out: Count
    alpha: Annotated[float, Field(ge=-1, le=1)] | None
    labels_per_item: LabelsPerItem
    contest: Contest
    sensitivity: Annotated[list[AtFlipRate], Field(max_length=10)]
    thresholds: Annotated[list[AtThreshold], Field(max_length=30)]

    # Results of the method's first version have none of these.
    attainable: MainMetrics | None = None
    slips_removed: MainMetrics | None = None
    baseline: Baseline | None = None
    group_tests: Annotated[dict[Name, GroupTest], Field(max_length=MAX_ATTRIBUTES)] = {}
    sides: Sides | None = None
    # Those that were labelled, and have no prediction.
    items_left_out: Count = 0
    # The team's name for the positive class.
    outcome: Name | None = None

    @property
    def words(self) -> OutcomeWords:
        if self.sides is None:
            return UNNAMED
        return outcome_words(self.outcome, self.sides.positive, self.sides.negative)

    @property
    def shared_items(self) -> int:
        return self.items - self.contest.one_annotator

    @property
    def columns(self) -> list[str]:
        """The sets of figures that it has, in the order of its table."""
        shown = _COLUMNS if self.predictions else ("attainable", "ceiling")
        return [view for view in shown if getattr(self, view)]

    @property
    def main_metric(self) -> Metric:
        """The one that the reading and the chart speak of."""
        ranks = None not in (self.conventional.roc_auc, self.deconvolved.roc_auc)
        return "roc_auc" if ranks else "accuracy"

    def rows(self) -> list[list[str]]:
        views = self.columns
        columns = [getattr(self, view).model_dump() for view in views]
        table = [["", *(view.replace("_", " ").capitalize() for view in views)]]
        for metric, name in METRIC_NAMES.items():
            if any(column.get(metric) is not None for column in columns):
                table.append([name, *(_cell(column, metric) for column in columns)])
        for attribute, groups in self.groups.items():
            for value, group in groups.items():
                columns = [dict(getattr(group, view, {})) for view in views]
                name = f"{METRIC_NAMES[self.main_metric]}, {attribute}: {value}"
                table.append([name, *(_cell(column, self.main_metric) for column in columns)])
        return table


def _cell(figures: dict[str, float | None], metric: str) -> str:
    if metric not in figures:
        return ""
    return "undefined" if figures[metric] is None else f"{figures[metric]:.4f}"
