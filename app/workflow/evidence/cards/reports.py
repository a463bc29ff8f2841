"""Tying a model card to the metric reports that measure its model."""

from app.errors import InputError, Refusal
from app.evidence.cards import MODEL_CARD
from app.evidence.cards.measured import measured_rows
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


def has_figures(report: Artifact) -> bool:
    return report.supplied and bool(measured_rows(evidence_in(report)))


@operation
def link_report(
    actor: User, number: int, artifact_id: int, report_id: int, *, is_linked: bool = True
) -> None:
    copy = open_card(actor, number, artifact_id)
    report = _report(copy, report_id)
    reports = {*copy.card.reports, report_id} if is_linked else {*copy.card.reports} - {report_id}
    quoted = [each for each in copy.card.quoted if each in reports]
    copy.store(copy.card.model_copy(update={"reports": sorted(reports), "quoted": quoted}))
    verb = "measures" if is_linked else "does not measure"
    summary = f"Said that {report.title} {verb} the model of {copy.artifact.title}"
    record(copy.access, Tag.CARD_LINKED, summary)


@operation
def write_measured(actor: User, number: int, artifact_id: int, report_id: int) -> None:
    """From now on the card shows whatever the report gives. Claimed rows stay."""
    copy = open_card(actor, number, artifact_id)
    card, report = copy.card, _report(copy, report_id)
    if not has_figures(report):
        raise Refusal(f"{report.title} has no figures of a model that were measured here yet.")
    reports, quoted = (sorted({*ids, report_id}) for ids in (card.reports, card.quoted))
    copy.store(card.model_copy(update={"reports": reports, "quoted": quoted}))
    summary = f"Wrote the figures of {report.title} into {copy.artifact.title}"
    record(copy.access, Tag.CARD_MEASURED, summary)


def _report(copy: WorkingCopy, report_id: int) -> Artifact:
    for report in reports_for(copy):
        if report.id == report_id:
            return report
    raise InputError("That is not a metric report of this proposal.")
