"""Rule 1: the statement."""

from app.models.content import Statement
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page

_PARTS_OF_A_RISK = {
    "theme": "a theme",
    "reach": "its reach",
    "description": "what could go wrong",
    "affected": "who is affected",
    "principle": "a guiding principle",
    "commitment": "a commitment",
}


def statement_gaps(statement: Statement) -> list[Gap]:
    if not statement.risks and not statement.why_no_risks.strip():
        return [Gap("The statement needs a risk, or a reason why there is none.", Page.STATEMENT)]
    gaps = []
    for position, risk in enumerate(statement.risks, start=1):
        missing = [
            name
            for part, name in _PARTS_OF_A_RISK.items()
            if not (getattr(risk, part) or "").strip()
        ]
        if missing:
            gaps.append(Gap(f"Risk {position} still needs {', '.join(missing)}.", Page.STATEMENT))
    return gaps
