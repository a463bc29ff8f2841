"""A report's figures as rows for the chart macros."""

from app.evidence.charts import Bar
from app.evidence.metrics.result import MetricReport, Noise
from app.evidence.metrics.wording import (
    best_view,
    group_scores,
    in_a_sentence,
    served_worse,
    stated,
)
from app.tables.spelling import counted

_MAIN_BARS = {
    "deconvolved": "This model, against individual people",
    "attainable": "The best attainable, as estimated",
    "ceiling": "The ceiling, which few labels inflate",
    "baseline": "Always giving the commonest answer",
    "conventional": "This model, against the majority vote",
}
_CAVEATS = {
    Noise.MEASURED: "",
    Noise.CLAIMED: " (flip rate claimed)",
    Noise.NOT_REMOVED: " (noise not removed)",
}
_CONTEST_BARS = {
    "unanimous": "Everyone agrees",
    "three_quarters": "At least three in four agree",
    "over_half": "A narrower majority agrees",
    "no_majority": "No label has over half the votes",
    "one_annotator": "Only one person labelled it",
}


def _figure_bar(
    label: str, value: float | None, tone: str, interval: tuple[float, float] | None
) -> Bar:
    text = "undefined" if value is None else f"{value:.2f}"
    return Bar(label, value, text, tone, interval)


def main_bars(report: MetricReport) -> list[Bar]:
    metric = report.main_metric
    views = [best_view(report)]
    views += ["baseline"] if report.baseline and metric == "accuracy" else []
    views = ["deconvolved", *views, "conventional"] if report.predictions else views
    return [
        _figure_bar(
            _MAIN_BARS[view],
            getattr(getattr(report, view), metric),
            "accent" if view == views[0] else "muted",
            getattr(report.intervals, view, {}).get(metric),
        )
        for view in views
    ]


def main_title(report: MetricReport) -> str:
    metric, best = in_a_sentence(report.main_metric), best_view(report)
    most = f"{'about ' * (best == 'attainable')}{stated(report, best)}"
    limit = "the best attainable" if best == "attainable" else "the ceiling"
    title = f"For {metric}, {limit} is {most}"
    if report.predictions:
        own = stated(report, "deconvolved")
        title = f"The model's {metric} is {own}, where {limit} is {most}"
    return title + _CAVEATS[report.noise]


def contest_bars(report: MetricReport) -> list[Bar]:
    return [
        Bar(
            _CONTEST_BARS[part],
            items,
            f"{items:,} ({items / report.items:.0%})",
            "muted" if part in ("unanimous", "one_annotator") else "accent",
        )
        for part, items in report.contest
        if items or part != "one_annotator"
    ]


def contest_title(report: MetricReport) -> str:
    contested = report.shared_items - report.contest.unanimous
    return f"Annotators disagree on {contested:,} of {counted(report.items, 'item')}"


def group_bars(report: MetricReport, attribute: str) -> list[Bar]:
    worse = served_worse(report, attribute)
    return [
        _figure_bar(each.group, each.value, "warn" if each == worse else "accent", each.interval)
        for each in group_scores(report, attribute)
    ]


def group_title(report: MetricReport, attribute: str) -> str:
    if worse := served_worse(report, attribute):
        return f"The model serves “{worse.group}” worse than the other groups"
    if len(group_scores(report, attribute)) < 2:
        return f"By {attribute}, only one group has a score"
    if attribute not in report.group_tests:
        return f"The scores by {attribute} were not tested against chance"
    return f"By {attribute}, no group is clearly served worse"
