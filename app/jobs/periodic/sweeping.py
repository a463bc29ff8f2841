"""Remove leftovers: files that nothing needs, old PDFs, and the answers to old requests."""

from app.services.printing.cache import sweep_pdfs
from app.services.slots import sweep_slots
from app.workflow.admin.stored_files import sweep_files
from app.workflow.core.idempotency import forget_old_requests

SCHEDULE = "43 * * * *"


def run() -> None:
    # Files go first: on a full disk, that makes the room that the database needs.
    sweep_files()
    sweep_pdfs()
    sweep_slots()
    forget_old_requests()
