"""The findings that follow from a report's figures alone, and so hold for claimed ones too."""

from collections.abc import Iterator

from app.evidence.findings import MOST_LEFT_OUT, few_shared_items
from app.evidence.metrics.result import MetricReport
from app.evidence.report import Finding
from app.tables.spelling import counted


def findings_in(report: MetricReport) -> list[Finding]:
    found = (*_on_coverage(report), *_on_model(report))
    thin = few_shared_items(report.shared_items, report.items)
    return thin + [Finding(code=code, text=text) for code, text in found]


def _on_coverage(report: MetricReport) -> Iterator[tuple[str, str]]:
    parts = [
        f"{left_out:,} of the {counted(left_out + kept, noun)}"
        for left_out, kept, noun in (
            (report.items_left_out, report.items, "item"),
            (report.rows_left_out, report.labels, "label"),
        )
        if left_out > MOST_LEFT_OUT * (left_out + kept)
    ]
    if parts:
        text = f"The figures leave out {' and '.join(parts)}, on which they could differ."
        yield "low_coverage", f"{text} The notes say why."


def _on_model(report: MetricReport) -> Iterator[tuple[str, str]]:
    figures = report.deconvolved
    if (auc := report.intervals.deconvolved.get("roc_auc")) and auc[1] < 0.5:
        yield (
            "reversed_score",
            f"The AUC is {figures.roc_auc:.2f}, clearly under the 0.50 of guessing. The scores "
            "may be those of the other class, or the wrong labels may count as "
            f"{report.words.yes}.",
        )
    constant = report.baseline and report.baseline.accuracy
    if constant and figures.accuracy is not None and figures.accuracy <= constant:
        at = "" if report.threshold is None else f" at its threshold of {report.threshold:g}"
        yield (
            "no_better_than_constant",
            f"On these labels the model's accuracy{at} is {figures.accuracy:.2f}, which does "
            f"not beat the {constant:.2f} of always giving the commonest answer.",
        )
