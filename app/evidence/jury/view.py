"""The values of a jury's template."""

from typing import Any

from app.evidence.jury import wording
from app.evidence.jury.results import JuryReport
from app.evidence.jury.sheets import juries_in
from app.evidence.report import Evidence


def values(evidence: Evidence) -> dict[str, Any]:
    if evidence.result is None:
        return {}
    report = JuryReport.model_validate(evidence.result)
    return {
        "report": report,
        "juries": juries_in(report.sheets),
        "wording": wording,
        "is_first_version": "changed_share_by_chance" not in evidence.result,
    }
