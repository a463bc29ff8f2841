"""What the panel's page tells the chair to do next."""

from dataclasses import dataclass

from app.models.review.cycles import Cycle
from app.tables.spelling import counted
from app.workflow.gate.evidence import unruled_kinds
from app.workflow.gate.panel import awaited_readers, support_gaps
from app.workflow.gate.rules import check_gate
from app.workflow.review.panel import rulings


@dataclass(frozen=True)
class Advice:
    text: str
    # The endpoint of the step that is advised. There is none while reviews are awaited.
    advised: str | None
    # Every step that is open to the chair: its label, by its endpoint.
    steps: dict[str, str]


def advice_for(cycle: Cycle, *, is_voting: bool) -> Advice:
    if is_voting:
        text = "The panel is voting. Nothing moves on until you count the vote."
        return Advice(text, "meetings.latest_item", {"meetings.latest_item": "Go to the vote"})
    gaps, unruled = check_gate(cycle.proposal).gaps, unruled_kinds(cycle)
    steps = {"panel.write_feedback": "Ask for a revision", "panel.recommend": "Recommend"}
    if rulings.requests_before_chair(cycle):
        steps["panel.rule"] = "Rule on exceptions" if unruled else "Change your rulings"

    if unruled:
        asked = counted(len(unruled), "exception")
        return Advice(
            f"The team asks for {asked}, on which you have yet to rule.", "panel.rule", steps
        )
    if gaps[2]:
        text = (
            "Evidence that a go needs is missing. The team can send it as a correction, or you can "
            "ask for a revision and set a date."
        )
        return Advice(text, "panel.write_feedback", steps)
    if awaited := ", ".join(reader.name for reader in awaited_readers(cycle)):
        quorum = gaps[3][0].text if gaps[3] else "There is a quorum."
        return Advice(f"{quorum} Yet to file: {awaited}.", None, steps)
    if gaps[3]:
        return Advice(gaps[3][0].text, None, steps)
    if gaps[4]:
        text = (
            "The reviews are in, and required concerns are open. Put them to the team, or settle "
            "them below."
        )
        return Advice(text, "panel.write_feedback", steps)
    if unsupported := support_gaps(cycle):
        text = (
            f"The reviews are in. {unsupported[0].text} You can ask for a revision, recommend a "
            "no-go, or take it to a meeting."
        )
        return Advice(text, "panel.write_feedback", steps)
    return Advice("The reviews are in, and no required concern is open.", "panel.recommend", steps)
