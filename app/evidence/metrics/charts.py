"""A report's figures as rows for the chart macros."""

from dataclasses import dataclass

from app.evidence.metrics.result import MetricReport
from app.evidence.metrics.wording import best_view, group_scores

_MAIN_BARS = {
    "deconvolved": "This model, against individual people",
    "attainable": "The best attainable, as estimated",
    "ceiling": "The ceiling, which few labels inflate",
    "baseline": "Always giving the commonest answer",
    "conventional": "This model, against the majority vote",
}
_CONTEST_BARS = {
    "unanimous": "Everyone agrees",
    "three_quarters": "At least three in four agree",
    "over_half": "A narrower majority agrees",
    "no_majority": "No label has over half the votes",
    "one_annotator": "Only one person labelled it",
}


@dataclass(frozen=True)
class Bar:
    label: str
    value: float | None
    text: str
    tone: str = "accent"
    low: float | None = None
    high: float | None = None


def _figure_bar(
    label: str, value: float | None, tone: str, interval: tuple[float, float] | None
) -> Bar:
    text = "undefined" if value is None else f"{value:.2f}"
    return Bar(label, value, text, tone, *(interval or (None, None)))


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


def contest_bars(report: MetricReport) -> list[Bar]:
    return [
        Bar(_CONTEST_BARS[part], items / report.items, f"{items:,} ({items / report.items:.0%})")
        for part, items in report.contest
        if items or part != "one_annotator"
    ]


def group_bars(report: MetricReport, attribute: str) -> list[Bar]:
    return [
        _figure_bar(each.group, each.value, "accent", each.interval)
        for each in group_scores(report, attribute)
    ]


def described(bars: list[Bar]) -> str:
    """The whole chart in words, for someone who cannot see it."""
    return "; ".join(f"{bar.label}: {bar.text}" for bar in bars)
