"""The chair's board as a sheet."""

from app.services.templating import words
from app.workflow.reporting.exports.sheet import Sheet
from app.workflow.review.board.rows import Row

_HEADER = (
    *("Reference", "Title", "Stage", "Risk", "Readers", "Filed", "Awaited", "Verdicts", "Split"),
    *("Open concerns", "Of them required", "Ruling due", "Findings", "Days waiting", "Waits for"),
)


def board_sheet(rows: list[Row]) -> Sheet:
    return Sheet(_HEADER, [_cells(row) for row in rows])


def _cells(row: Row) -> list[object]:
    verdicts = (f"{each.name}: {words(each.verdict)}" for each in row.readers if each.verdict)
    return [
        row.reference,
        row.title,
        row.stage.label,
        words(row.risk or ""),
        ", ".join(reader.name for reader in row.readers),
        row.filed,
        ", ".join(row.awaited),
        "; ".join(verdicts),
        "Yes" if row.is_split else "No",
        row.concerns,
        row.required_concerns,
        "Yes" if row.awaits_ruling else "No",
        row.findings,
        row.days,
        row.party.capitalize(),
    ]
