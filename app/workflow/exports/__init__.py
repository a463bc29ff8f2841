"""Tables to take away. Each holds only what its reader may see, and each is recorded."""

from app.models.accounts import User
from app.services.database import transaction
from app.services.templating import counted
from app.tables.writing import write_csv, write_xlsx
from app.workflow.exports import proposals, reviews
from app.workflow.exports.sheet import Sheet
from app.workflow.filters import Filters
from app.workflow.history import record_event

FORMATS = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
EXPORTS = {
    "proposals": proposals.summaries,
    "abstracts": proposals.with_text,
    "merit-reviews": reviews.merit_reviews,
    "panel-reviews": reviews.panel_reviews,
}


def export(actor: User, name: str, filters: Filters, file_format: str) -> bytes:
    sheet = EXPORTS[name](actor, filters)
    return write_out(actor, name, sheet, file_format, filters.round_id)


def write_out(
    actor: User, name: str, sheet: Sheet, file_format: str, round_id: int | None
) -> bytes:
    write = write_csv if file_format == "csv" else write_xlsx
    written = write(sheet.header, sheet.rows)
    summary = f"Exported {name.replace('-', ' ')}: {counted(len(sheet.rows), 'row')}"
    with transaction():
        record_event(
            actor,
            None,
            "export.made",
            summary,
            export=name,
            format=file_format,
            rows=len(sheet.rows),
            round_id=round_id,
        )
    return written
