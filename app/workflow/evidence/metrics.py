"""Metric reports: the round's minimum figures, and figures that a team computed elsewhere."""

from app.errors import NotFound
from app.evidence.metrics import METRIC_REPORT
from app.evidence.metrics.claims import read_claim
from app.evidence.metrics.result import METRIC_NAMES, MetricReport, Noise
from app.evidence.metrics.wording import in_a_sentence
from app.evidence.report import Evidence
from app.models.accounts import User
from app.models.evidence import Artifact
from app.models.rounds import Policy
from app.services.database import operation
from app.workflow.core.access import Access, Right, authorize
from app.workflow.evidence.computations import state_unmeasured
from app.workflow.proposals.revisions import artifact_of


def shortfalls(policy: Policy, evidence: Evidence) -> list[str]:
    """A sentence for each of the round's minimums that a metric report does not show to be met."""
    if evidence.kind != METRIC_REPORT.key or not evidence.result or not policy.minimum_figures:
        return []
    report = MetricReport.model_validate(evidence.result)
    found = (
        _shortfall(report, metric, policy.minimum_figures[metric])
        for metric in METRIC_NAMES
        if metric in policy.minimum_figures
    )
    return [sentence for sentence in found if sentence]


def _shortfall(report: MetricReport, metric: str, minimum: float) -> str | None:
    name, asked = in_a_sentence(metric), f"this round's minimum of {minimum:g}"
    value = getattr(report.deconvolved, metric)
    if value is None:
        return f"The report has no deconvolved {name} to set beside {asked}."
    if value < minimum:
        return f"The deconvolved {name} is {_below(value, minimum)}, under {asked}."
    # Otherwise a team could lift a figure over the line just by naming a higher flip rate.
    with_slips = getattr(report.disaggregated, metric)
    if report.noise == Noise.CLAIMED and with_slips is not None and with_slips < minimum:
        return (
            f"The deconvolved {name} reaches {asked} only with the flip rate that the team "
            f"claims. Without it, it is {_below(with_slips, minimum)}."
        )
    return None


def _below(value: float, minimum: float) -> str:
    """With enough places that rounding does not hide the shortfall."""
    places = next((places for places in range(2, 10) if round(value, places) < minimum), 10)
    return f"{value:.{places}f}"


def metric_report_of(access: Access, artifact_id: int) -> Artifact:
    artifact = artifact_of(access, artifact_id)
    if artifact.kind != METRIC_REPORT.key:
        raise NotFound
    return artifact


@operation
def claim_report(actor: User, number: int, artifact_id: int, printed: bytes) -> None:
    """Put what `esr deconvolve --json` printed elsewhere in place of a measured report."""
    access = authorize(actor, number, Right.EDIT)
    artifact = metric_report_of(access, artifact_id)
    report = read_claim(printed)
    state_unmeasured(
        access,
        artifact,
        f"Claimed by the team, not measured here. {report.headline}",
        claimed_result=report.model_dump(mode="json"),
    )
