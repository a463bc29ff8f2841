"""A report's figures in plain words. Nothing here needs more than the figures themselves."""

from dataclasses import dataclass

from app.evidence.metrics.result import (
    FEWEST_REPEATS,
    METRIC_NAMES,
    VIEWS,
    AtThreshold,
    Metric,
    MetricReport,
    Metrics,
    Noise,
)
from app.tables.spelling import shortened

MEANINGS = {
    "accuracy": "the share of judgements that the model agrees with",
    "precision": "of what the model calls positive, the share that people do too",
    "recall": "of what people call positive, the share that the model finds",
    "f1": "precision and recall in one figure, which is low if either is",
    "roc_auc": "how often the model ranks a positive case above a negative one, where guessing "
    "gives 0.50",
    "average_precision": "precision, averaged over every threshold that finds another positive",
}
NEEDS_SCORES = ("roc_auc", "average_precision")


def worded(report: MetricReport) -> MetricReport:
    """The report with the headline and reading that follow from its figures."""
    if report.predictions is None or report.deconvolved.accuracy is None:
        headline = (
            f"No model was scored. On these labels no model could pass an accuracy of "
            f"{report.ceiling.accuracy:.2f} against what individual people think."
        )
        reading = [headline, noise_sentence(report)]
    else:
        headline = _headline(report)
        reading = [_comparison(report), f"{_ties(report)}{noise_sentence(report)}"]
        reading += [sentence] if (sentence := _worst_served(report)) else []
    caveat = {
        Noise.MEASURED: "",
        Noise.CLAIMED: " This rests on a flip rate that the team claims.",
        Noise.NOT_REMOVED: " Noise not removed.",
    }[report.noise]
    return report.model_copy(update={"headline": headline + caveat, "reading": reading})


def in_a_sentence(metric: str) -> str:
    name = METRIC_NAMES[metric]
    return name if name.isupper() else name.lower()


def _main_figures(report: MetricReport) -> tuple[str, ...]:
    views = (report.conventional, report.deconvolved, report.ceiling)
    values = (getattr(view, report.main_metric) for view in views)
    return tuple("undefined" if value is None else f"{value:.2f}" for value in values)


def _headline(report: MetricReport) -> str:
    conventional, deconvolved, ceiling = _main_figures(report)
    return (
        f"The model's {in_a_sentence(report.main_metric)} is {deconvolved} against what individual "
        f"people think (deconvolved), beside {conventional} against the majority vote "
        f"(conventional). Against individuals, no model could pass {ceiling} on these labels."
    )


def _comparison(report: MetricReport) -> str:
    conventional, deconvolved, ceiling = _main_figures(report)
    against_majority = f"Against the majority vote this model scores {conventional}."
    if report.conventional.accuracy is None:
        against_majority = "No item has a majority vote to score this model against."
    metric = report.main_metric
    passes_ceiling = (getattr(report.conventional, metric) or 0) > getattr(report.ceiling, metric)
    return (
        f"{against_majority} Against what individual people think it scores {deconvolved}, and on "
        f"these labels no model could pass {ceiling}{' on that harder test' * passes_ceiling}. "
        f"The measure is {in_a_sentence(metric)}: {MEANINGS[metric]}."
    )


def _ties(report: MetricReport) -> str:
    if not 0 < report.tied_items < report.items:
        return ""
    return (
        f"Part of the gap is that a majority vote leaves out tied items: {report.tied_items:,} "
        f"of the {report.items:,} here. "
    )


def noise_sentence(report: MetricReport) -> str:
    if report.noise == Noise.MEASURED:
        return (
            f"About {report.flip_rate:.1%} of labels are slips, which the same person would not "
            "usually give, and those were discounted."
        )
    if report.noise == Noise.CLAIMED:
        start = f"The team claims that {report.flip_rate:.1%} of labels are slips"
        return f"{start}, and those were discounted.{_sensitivity(report)}"
    return f"Noise not removed: {_why_unmeasured(report)}.{_sensitivity(report)}"


def _why_unmeasured(report: MetricReport) -> str:
    if report.repeats >= FEWEST_REPEATS:
        cause = "no repeated label ever differs, as happens when an export copies rows"
    elif report.repeats:
        cause = f"too few labels were repeated ({report.repeats} of the {FEWEST_REPEATS} needed)"
    else:
        cause = "nobody labelled an item twice"
    return f"{cause}, so slips cannot be told from opinions"


def _sensitivity(report: MetricReport) -> str:
    view, metric = ("deconvolved", report.main_metric) if report.predictions else ("ceiling", "")
    values = [getattr(getattr(row, view), metric or "accuracy") for row in report.sensitivity]
    if not (defined := [value for value in values if value is not None]):
        return ""
    low, high = f"{min(defined):.2f}", f"{max(defined):.2f}"
    return (
        f" If anywhere from none to {report.sensitivity[-1].flip_rate:.0%} of labels were slips, "
        f"the {'score' if report.predictions else 'ceiling'} would "
        + (f"stay at {low}." if low == high else f"lie between {low} and {high}.")
    )


@dataclass(frozen=True)
class GroupScore:
    """One group's deconvolved figure."""

    attribute: str
    group: str
    value: float
    interval: tuple[float, float] | None


def group_scores(report: MetricReport, attribute: str) -> list[GroupScore]:
    """The groups whose main figure is defined, the worst served first."""
    metric: Metric = report.main_metric
    found = [
        GroupScore(attribute, name, value, group.intervals.get(metric))
        for name, group in report.groups[attribute].items()
        if (value := getattr(group.deconvolved, metric)) is not None
    ]
    return sorted(found, key=lambda score: score.value)


def _worst_served(report: MetricReport) -> str:
    comparable = [found for name in report.groups if len(found := group_scores(report, name)) > 1]
    if not comparable:
        return ""
    worst, *_, best = min(comparable, key=lambda found: found[0].value)
    attribute = shortened(worst.attribute)
    if f"{worst.value:.2f}" == f"{best.value:.2f}":
        return f"It serves the groups of annotators by {attribute} about equally."
    is_clear = worst.interval and best.interval and worst.interval[1] < best.interval[0]
    return (
        f"It serves the annotators in the group “{shortened(worst.group)}” ({attribute}) worst: "
        f"{worst.value:.2f}, beside {best.value:.2f} for “{shortened(best.group)}”."
        + ("" if is_clear else " Their intervals overlap, so the difference may be chance.")
    )


def why_undefined(figures: Metrics, metric: str) -> str:
    if figures.accuracy is None:
        return "every vote is tied"
    if metric == "precision":
        return "the model calls nothing positive"
    return "no label is negative" if figures.recall is not None else "no label is positive"


def undefined_notes(report: MetricReport) -> list[str]:
    if report.predictions is None:
        return []
    notes = []
    if report.predictions == "labels":
        notes.append("AUC and average precision are undefined, because they need scores.")
    for view in VIEWS:
        figures: Metrics = getattr(report, view)
        by_reason: dict[str, list[str]] = {}
        for metric in metrics_of(report):
            if getattr(figures, metric) is None:
                reason = why_undefined(figures, metric)
                by_reason.setdefault(reason, []).append(in_a_sentence(metric))
        notes += [
            f"Undefined among the {view} figures, where {reason}: {', '.join(names)}."
            for reason, names in by_reason.items()
        ]
    return notes


def metrics_of(report: MetricReport) -> list[str]:
    """The metrics that this sort of prediction can have, or with none, that the ceiling has."""
    if report.predictions is None:
        return [metric for metric, value in report.ceiling if value is not None]
    has_scores = report.predictions == "scores"
    return [metric for metric in METRIC_NAMES if has_scores or metric not in NEEDS_SCORES]


def names_of(metrics: list[str]) -> list[str]:
    return [METRIC_NAMES[metric] for metric in metrics]


def contest_sentence(report: MetricReport) -> str:
    shared = report.items - report.contest.one_annotator
    return (
        f"Annotators disagree on {shared - report.contest.unanimous:,} of the {shared:,} items "
        "that more than one of them labelled. On those, any answer goes against somebody."
    )


def threshold_sentence(report: MetricReport, row: AtThreshold) -> str:
    whose = "the team's" if row.threshold == report.threshold else "a"
    figures = row.deconvolved
    sentences = [
        f"At {whose} threshold of {row.threshold:g}, the model calls {row.called_positive:.0%} of "
        "items positive."
    ]
    if figures.recall is not None:
        sentences.append(f"It finds {figures.recall:.0%} of what people call positive.")
    if figures.precision is not None:
        sentences.append(f"People agree with {figures.precision:.0%} of its positive calls.")
    return " ".join(sentences)
