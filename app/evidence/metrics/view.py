"""The values of a metric report's templates."""

from typing import Any

from app.evidence.metrics import charts, wording
from app.evidence.metrics.result import METRIC_NAMES, MetricReport
from app.evidence.report import Evidence


def values(evidence: Evidence) -> dict[str, Any]:
    report = MetricReport.model_validate(evidence.result)
    return {"report": report, "names": METRIC_NAMES, "wording": wording, "charts": charts}
