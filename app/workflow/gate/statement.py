"""Rule 1: the statement."""

from app.models.content import Statement
from app.workflow.core.gaps import Gap
from app.workflow.core.pages import Page


def statement_gaps(statement: Statement) -> list[Gap]:
    if not statement.risks and not statement.why_no_risks.strip():
        return [Gap("The statement needs a risk, or a reason why there is none.", Page.STATEMENT)]
    return [
        Gap(f"Risk {position} still needs {', '.join(missing)}.", Page.STATEMENT)
        for position, risk in enumerate(statement.risks, start=1)
        if (missing := risk.missing())
    ]
