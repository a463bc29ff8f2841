"""Tying a model card to the metric reports that measure its model."""

from app.errors import InputError, Refusal
from app.evidence.cards import MODEL_CARD
from app.evidence.claims.figures import measured_rows
from app.evidence.metrics import METRIC_REPORT
from app.models.accounts import User
from app.models.evidence import Artifact
from app.services.database import operation
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.evidence.cards.working_copy import WorkingCopy, open_card
from app.workflow.proposals.revisions import evidence_in, live_artifacts


def reports_for(copy: WorkingCopy) -> list[Artifact]:
    if copy.card.kind != MODEL_CARD.key:
        return []
    return [each for each in live_artifacts(copy.access.proposal) if each.kind == METRIC_REPORT.key]


@operation
def link_report(
    actor: User, number: int, artifact_id: int, report_id: int, *, is_linked: bool = True
) -> None:
    copy = open_card(actor, number, artifact_id)
    report = _report(copy, report_id)
    reports = {*copy.card.reports, report_id} if is_linked else {*copy.card.reports} - {report_id}
    copy.store(copy.card.model_copy(update={"reports": sorted(reports)}))
    verb = "measures" if is_linked else "does not measure"
    summary = f"Said that {report.title} {verb} the model of {copy.artifact.title}"
    record(copy.access, Tag.CARD_LINKED, summary)


@operation
def write_measured(actor: User, number: int, artifact_id: int, report_id: int) -> None:
    """Add a report's figures, in place of those written before. Claimed rows stay."""
    copy = open_card(actor, number, artifact_id)
    card, report = copy.card, _report(copy, report_id)
    if not (fresh := measured_rows(evidence_in(report))):
        raise Refusal(f"{report.title} has no figures of a model that were measured here yet.")
    reports = sorted({*card.reports, report_id})
    current = {
        row
        for each in reports_for(copy)
        if each.id in reports
        for row in measured_rows(evidence_in(each))
    }
    outdated = set(card.measured) - current
    results = list(dict.fromkeys([*(row for row in card.rows if row not in outdated), *fresh]))
    measured = list(dict.fromkeys([*card.measured, *fresh]))
    changes = {"results": results, "measured": measured, "reports": reports}
    copy.store(card.model_copy(update=changes))
    summary = f"Wrote the figures of {report.title} into {copy.artifact.title}"
    record(copy.access, Tag.CARD_MEASURED, summary)


def _report(copy: WorkingCopy, report_id: int) -> Artifact:
    for report in reports_for(copy):
        if report.id == report_id:
            return report
    raise InputError("That is not a metric report of this proposal.")
