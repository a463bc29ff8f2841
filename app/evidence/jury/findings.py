"""What to know about a jury's labels before trusting its figures."""

import polars as pl

from app.evidence.findings import few_shared_items, low_coverage
from app.evidence.jury.labelled import Labelled
from app.evidence.jury.results import ModelScore
from app.evidence.metrics.copies import identical_annotators
from app.evidence.report import Finding


def findings_on(labelled: Labelled, model: ModelScore | None) -> list[Finding]:
    used = labelled.labels
    if model:
        used = used.filter(labelled.items["text"].is_not_null().gather(used["item"]))
    annotators = used.group_by("item").agg(pl.n_unique("annotator"))["annotator"]
    found = [
        *few_shared_items(int((annotators > 1).sum()), len(annotators)),
        *low_coverage(used.height, labelled.given, "labels"),
        identical_annotators(labelled.labels),
    ]
    if model and not model.beats_mean:
        text = "The juror model is not clearly better than always answering the mean label."
        found.append(Finding(code="no_better_than_constant", text=text))
    return [finding for finding in found if finding]
