"""Tables to take away. Each holds only what its reader may see."""

from app.models.accounts import User
from app.tables.writing import write_csv, write_xlsx
from app.workflow.reporting.exports import proposals, reviews
from app.workflow.reporting.exports.sheet import Sheet
from app.workflow.reporting.filters import Filters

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
    return write_out(EXPORTS[name](actor, filters), file_format)


def write_out(sheet: Sheet, file_format: str) -> bytes:
    write = write_csv if file_format == "csv" else write_xlsx
    return write(sheet.header, sheet.rows)
