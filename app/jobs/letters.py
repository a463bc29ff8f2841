"""Write a decision's letter."""

from app.workflow.letters import write_letter


def run(decision_id: int) -> None:
    write_letter(decision_id)
