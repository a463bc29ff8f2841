"""The history of a proposal, and of the institution."""

# Importing the chain is what makes it watch the models.
from app.workflow.history.chain import insert_records
from app.workflow.history.events import history_of, record, record_event, record_writing

__all__ = ["history_of", "insert_records", "record", "record_event", "record_writing"]
