"""The history of a proposal, and of the institution."""

from app.workflow.core.history.chain import insert_records
from app.workflow.core.history.events import (
    history_of,
    record,
    record_event,
    record_writing,
    writing_together,
)

__all__ = [
    "history_of",
    "insert_records",
    "record",
    "record_event",
    "record_writing",
    "writing_together",
]
