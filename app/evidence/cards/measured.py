"""The figures that a model card quotes from its metric reports."""

from collections.abc import Callable
from typing import Any

from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import ProposalCard, Result
from app.evidence.metrics.result import METRIC_NAMES
from app.evidence.report import Evidence

VIEW_NAMES = {"conventional": "against the majority", "deconvolved": "deconvolved"}


def with_measured(
    content: dict[str, Any], current_report: Callable[[int], Evidence | None]
) -> dict[str, Any]:
    """A model card's content, with what the reports that it quotes give now."""
    card = ProposalCard.model_validate({**content, "kind": MODEL_CARD.key})
    reports = [report for each in card.quoted if (report := current_report(each))]
    rows = [row for each in reports for row in measured_rows(each, is_named=len(reports) > 1)]
    cautions = [
        f"{report.title}: {finding['text']}"
        for report in reports
        for finding in (report.result or {}).get("findings", [])
    ]
    if (rows, cautions) == (card.measured, card.cautions):
        return content
    current = card.model_copy(update={"measured": rows, "cautions": cautions})
    return current.model_dump(mode="json", exclude_defaults=True)


def measured_rows(report: Evidence, *, is_named: bool = False) -> list[Result]:
    """Every metric overall, and each group's main one. `is_named` tells several reports apart."""
    result, provenance = report.result, report.provenance
    if not (result and provenance):
        return []
    dataset = provenance.inputs["labels"].name + (f" ({report.title})" if is_named else "")
    main = "roc_auc" if result["deconvolved"]["roc_auc"] is not None else "accuracy"
    subjects = [("", result, tuple(METRIC_NAMES))]
    for attribute, groups in result["groups"].items():
        subjects += [(f"{name} ({attribute})", each, (main,)) for name, each in groups.items()]
    return [
        Result(
            metric=f"{METRIC_NAMES[metric]}, {view_name}",
            value=f"{figures[view][metric]:.3f}",
            dataset=" ".join(dataset.split()),
            group=" ".join(group.split()),
        )
        for group, figures, metrics in subjects
        for metric in metrics
        for view, view_name in VIEW_NAMES.items()
        if figures[view][metric] is not None
    ]
