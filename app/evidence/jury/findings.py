"""What to know about a jury's labels before trusting its figures."""

import polars as pl

from app.evidence.audits.findings import low_coverage
from app.evidence.jury.labelled import Labelled
from app.evidence.jury.results import ModelScore
from app.evidence.metrics.copies import identical_annotators
from app.evidence.metrics.result import FEWEST_SHARED_ITEMS
from app.evidence.report import THIN_DATA, Finding


def findings_on(labelled: Labelled, model: ModelScore | None) -> list[Finding]:
    used = labelled.labels
    if model:
        used = used.filter(labelled.items["text"].is_not_null().gather(used["item"]))
    found = [
        _thin_data(used),
        *low_coverage(used.height, labelled.given, "labels"),
        identical_annotators(labelled.labels),
    ]
    if model and not model.beats_mean:
        text = "The juror model is not clearly better than always answering the mean label."
        found.append(Finding(code="no_better_than_constant", text=text))
    return [finding for finding in found if finding]


def _thin_data(labels: pl.DataFrame) -> Finding | None:
    annotators = labels.group_by("item").agg(pl.n_unique("annotator"))["annotator"]
    shared, items = int((annotators > 1).sum()), len(annotators)
    if shared >= FEWEST_SHARED_ITEMS and 2 * shared >= items:
        return None
    return Finding(
        code=THIN_DATA,
        text=f"Items with more than one annotator: {shared:,} of {items:,}. To show how people "
        f"disagree, it takes at least {FEWEST_SHARED_ITEMS}, and at least half.",
    )
