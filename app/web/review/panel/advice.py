"""What the panel's page tells the chair to do next."""

from dataclasses import dataclass

from app.models.review.cycles import Cycle
from app.tables.spelling import counted
from app.workflow.review.checklists import Check
from app.workflow.review.panel import rulings


@dataclass(frozen=True)
class Advice:
    text: str
    # The endpoint of the step that is advised. There is none while reviews are awaited.
    advised: str | None
    # Every step that is open to the chair: its label, by its endpoint.
    steps: dict[str, str]


def advice_for(cycle: Cycle, checklist: list[Check]) -> Advice:
    _statement, evidence, quorum, concerns, *_ = checklist
    requests = rulings.requests_before_chair(cycle)
    unruled = requests.keys() - rulings.ruled(cycle).keys()
    steps = {"panel.write_feedback": "Ask for a revision", "panel.recommend": "Recommend"}
    if requests:
        steps["panel.rule"] = "Rule on exceptions" if unruled else "Change your rulings"

    if unruled:
        asked = counted(len(unruled), "exception")
        return Advice(
            f"The team asks for {asked}, on which you have yet to rule.", "panel.rule", steps
        )
    if evidence.gaps:
        text = (
            "Evidence that a go needs is missing. The team can send it as a correction, or you can "
            "ask for a revision and set a date."
        )
        return Advice(text, "panel.write_feedback", steps)
    if quorum.gaps:
        return Advice(quorum.gaps[0].text, None, steps)
    if concerns.gaps:
        text = (
            "The reviews are in, and required concerns are open. Put them to the team, or settle "
            "them below."
        )
        return Advice(text, "panel.write_feedback", steps)
    return Advice("The reviews are in, and no required concern is open.", "panel.recommend", steps)
