"""A report's figures as rows for the chart macros."""

from dataclasses import dataclass

from app.evidence.metrics.result import MetricReport
from app.evidence.metrics.wording import group_scores

_MAIN_BARS = (
    ("conventional", "Against the majority vote (conventional)", "muted"),
    ("deconvolved", "Against individual people (deconvolved)", "accent"),
    ("ceiling", "The best that any model could do (ceiling)", "muted"),
)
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
    return [
        _figure_bar(
            label,
            getattr(getattr(report, view), metric),
            tone,
            getattr(report.intervals, view).get(metric),
        )
        for view, label, tone in _MAIN_BARS
        if report.predictions or view == "ceiling"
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
