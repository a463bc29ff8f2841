"""Write a decision's letter."""

from app.workflow.decisions.letters.writing import record_failure, write_letter


def run(decision_id: int) -> None:
    write_letter(decision_id)


def fail(decision_id: int, _message: str) -> None:
    record_failure(decision_id)
