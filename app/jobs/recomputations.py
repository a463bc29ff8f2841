"""Compute a frozen result again, for an auditor."""

from app.models.reporting import Agreement
from app.workflow.reporting.auditing.recomputing import conclude, recompute


def run(recomputation_id: int) -> None:
    recompute(recomputation_id)


def fail(recomputation_id: int, message: str) -> None:
    conclude(recomputation_id, Agreement.FAILED, [message])
