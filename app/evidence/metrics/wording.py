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
from app.tables.spelling import counted, listed, shortened

_MEANINGS = {
    "accuracy": "the share of judgements that the model agrees with",
    "precision": "of what the model calls {yes}, the share that people do too",
    "recall": "of what people call {yes}, the share that the model finds",
    "f1": "precision and recall in one figure, which is low if either is",
    "roc_auc": "how often the model ranks a case that is {yes} above one that is not, where "
    "guessing gives 0.50",
    "average_precision": "precision, averaged over every threshold that finds another {yes} case",
}
NEEDS_SCORES = ("roc_auc", "average_precision")
_MOST_LISTED = 12
_LARGE_LIFT = 0.025


def worded(report: MetricReport) -> MetricReport:
    """The report with the headline and reading that follow from its figures."""
    if report.predictions is None or report.deconvolved.accuracy is None:
        headline = f"No model was scored on {_coverage(report)}. {_best(report)}"
        reading = [headline, noise_sentence(report)]
    else:
        headline = _headline(report)
        reading = [_comparison(report), _beside_constant(report)]
        reading += [f"{_ties(report)}{noise_sentence(report)}", _worst_served(report)]
    caveat = {
        Noise.MEASURED: _reliance_on_repeats(report),
        Noise.CLAIMED: " This rests on a flip rate that the team claims.",
        Noise.NOT_REMOVED: " Noise not removed.",
    }[report.noise]
    reading = [paragraph for paragraph in reading if paragraph]
    return report.model_copy(update={"headline": headline + caveat, "reading": reading})


def meaning(report: MetricReport, metric: str) -> str:
    return _MEANINGS[metric].format(yes=report.words.yes)


def in_a_sentence(metric: str) -> str:
    name = METRIC_NAMES[metric]
    return name if name.isupper() else name.lower()


def stated(report: MetricReport, view: str) -> str:
    value = getattr(getattr(report, view), report.main_metric)
    return "undefined" if value is None else f"{value:.2f}"


def _coverage(report: MetricReport) -> str:
    if not report.items_left_out:
        return counted(report.items, "item")
    return f"{report.items:,} of the {report.items + report.items_left_out:,} labelled items"


def _best(report: MetricReport) -> str:
    name = "" if report.predictions else " accuracy"
    if report.attainable is None:
        return f"The ceiling{name}, which few labels inflate, is {stated(report, 'ceiling')}."
    return f"The best attainable{name} is about {stated(report, 'attainable')}."


def _headline(report: MetricReport) -> str:
    return (
        f"On {_coverage(report)}, the model's {in_a_sentence(report.main_metric)} is "
        f"{stated(report, 'deconvolved')} against what individual people think (deconvolved). "
        f"{_best(report)} Against the majority vote (conventional) it is "
        f"{stated(report, 'conventional')}."
    )


def _reliance_on_repeats(report: MetricReport) -> str:
    """A few repeats can lift the figure a long way, so a large lift is never left unsaid."""
    counted_in, discounted = (
        getattr(view, report.main_metric) or 0
        for view in (report.disaggregated, report.deconvolved)
    )
    if discounted - counted_in < _LARGE_LIFT:
        return ""
    return (
        f" The first figure discounts slips, going by {counted(report.repeats, 'repeat')}; "
        f"without that it is {counted_in:.2f}."
    )


def _comparison(report: MetricReport) -> str:
    conventional = stated(report, "conventional")
    easier = f"Against the majority vote, an easier test, it scores {conventional}."
    if report.conventional.accuracy is None:
        easier = "No item has a majority vote to score it against."
    return (
        f"On {_coverage(report)}, this model scores {stated(report, 'deconvolved')} against what "
        f"individual people think. {_best(report)} {easier}"
    )


def _beside_constant(report: MetricReport) -> str:
    metric = report.main_metric
    sentences = [f"The measure is {in_a_sentence(metric)}: {meaning(report, metric)}."]
    if report.baseline:
        sentences.append(
            f"The model's accuracy is {report.deconvolved.accuracy:.2f}, where always giving the "
            f"commonest answer gets {report.baseline.accuracy:.2f}."
        )
    if report.sides:
        sentences.append(sides_sentence(report))
    return " ".join(sentences)


def sides_sentence(report: MetricReport) -> str:
    """Which labels the outcome stands for."""
    if report.sides is None:
        return ""
    yes, no = (
        listed(labels, _MOST_LISTED) or "no label that was given" for _, labels in report.sides
    )
    if report.outcome:
        return f"Counted as {report.words.yes}: {yes}. Counted as {report.words.no}: {no}."
    return f"The model is meant to tell {yes} from {no}."


def _ties(report: MetricReport) -> str:
    if not 0 < report.tied_items < report.items:
        return ""
    return (
        f"The majority vote is easier partly because it leaves out tied items: "
        f"{report.tied_items:,} of the {report.items:,} here. "
    )


def noise_sentence(report: MetricReport) -> str:
    if report.noise == Noise.MEASURED:
        ends = report.intervals.flip_rate
        return (
            f"Going by {counted(report.repeats, 'repeat')}, about {report.flip_rate:.1%} of labels "
            + (f"({ends[0]:.1%} to {ends[1]:.1%}) " if ends else "")
            + f"are slips, which the same person would not usually give.{_without_slips(report)}"
        )
    if report.noise == Noise.CLAIMED:
        start = f"The team claims that {report.flip_rate:.1%} of labels are slips."
        return f"{start}{_without_slips(report)}{_sensitivity(report)}"
    return f"Noise not removed: {_why_unmeasured(report)}.{_sensitivity(report)}"


def _without_slips(report: MetricReport) -> str:
    if not report.predictions:
        return ""
    kept = f" With them the score is {stated(report, 'disaggregated')}"
    if not report.slips_removed or "undefined" in (other := stated(report, "slips_removed")):
        return f"{kept}."
    if (papers := stated(report, "deconvolved")) == other:
        return f"{kept}, and with none it would be about {other}."
    return f"{kept}, and with none it would be between about {papers} and {other}."


def _why_unmeasured(report: MetricReport) -> str:
    if report.repeats >= FEWEST_REPEATS and report.repeat_disagreement:
        cause = "people differ from their own labels more than from each other's"
    elif report.repeats >= FEWEST_REPEATS:
        cause = "no repeated label ever differs, as happens when an export copies rows"
    elif report.repeats:
        cause = f"too few labels were repeated ({report.repeats} of the {FEWEST_REPEATS} needed)"
    else:
        cause = "nobody labelled an item twice"
    return f"{cause}, so slips cannot be told from opinions"


def _sensitivity(report: MetricReport) -> str:
    view = "deconvolved" if report.predictions else best_view(report)
    values = [getattr(getattr(row, view), report.main_metric, None) for row in report.sensitivity]
    if not (defined := [value for value in values if value is not None]):
        return ""
    low, high = f"{min(defined):.2f}", f"{max(defined):.2f}"
    return (
        f" If anywhere from none to {report.sensitivity[-1].flip_rate:.0%} of labels were slips, "
        f"{'the score' if report.predictions else 'that figure'} would "
        + (f"stay at {low}." if low == high else f"lie between {low} and {high}.")
    )


def best_view(report: MetricReport) -> str:
    return "attainable" if report.attainable else "ceiling"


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
    sentences = {name: group_sentence(report, name) for name in report.groups}
    clear = [name for name in report.groups if served_worse(report, name)]
    if clear or len(sentences) == 1:
        return " ".join(sentences[name] for name in clear or sentences)
    if not report.group_tests:
        return ""
    return (
        f"Between groups of annotators ({', '.join(map(shortened, report.groups))}), chance would "
        "explain the differences in its score. That does not show that it serves them equally."
    )


def served_worse(report: MetricReport, attribute: str) -> GroupScore | None:
    """The test counts every vote alike, so it stands only if the group's own figure agrees."""
    name = test.served_worse if (test := report.group_tests.get(attribute)) else None
    return next((each for each in group_scores(report, attribute)[:-1] if each.group == name), None)


def group_sentence(report: MetricReport, attribute: str) -> str:
    if len(scores := group_scores(report, attribute)) < 2:
        return ""
    worst, best = served_worse(report, attribute), scores[-1]
    if worst:
        return (
            f"It serves the annotators in the group “{shortened(worst.group)}” "
            f"({shortened(attribute)}) worse than the others, by more than chance would explain: "
            f"{worst.value:.2f}, beside {best.value:.2f} for “{shortened(best.group)}”."
        )
    seen = (
        f"By {shortened(attribute)}, its scores run from {scores[0].value:.2f} to {best.value:.2f}."
    )
    if attribute not in report.group_tests:
        return f"{seen} That was not tested against chance."
    return f"{seen} Chance would explain that, as people differ whatever their group."


def why_undefined(report: MetricReport, figures: Metrics, metric: str) -> str:
    if figures.accuracy is None:
        return "every vote is tied"
    if metric == "precision":
        return f"the model calls nothing {report.words.yes}"
    return f"{'no' if figures.recall is None else 'every'} label is {report.words.yes}"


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
                reason = why_undefined(report, figures, metric)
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
    shared = report.shared_items
    return (
        f"Annotators disagree on {shared - report.contest.unanimous:,} of the {shared:,} items "
        "that more than one of them labelled. On those, any answer goes against somebody."
    )


def threshold_sentence(report: MetricReport, row: AtThreshold) -> str:
    whose = "the team's" if row.threshold == report.threshold else "a"
    figures, yes = row.deconvolved, report.words.yes
    sentences = [
        f"At {whose} threshold of {row.threshold:g}, the model calls {row.called_positive:.0%} of "
        f"items {yes}."
    ]
    if figures.recall is not None:
        sentences.append(f"It finds {figures.recall:.0%} of what people call {yes}.")
    if figures.precision is not None:
        sentences.append(f"People agree with {figures.precision:.0%} of its {yes} calls.")
    return " ".join(sentences)
