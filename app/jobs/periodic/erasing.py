"""Erase from SQLite's files what was deleted or purged. PostgreSQL has its own vacuum."""

from app.services.database import is_sqlite
from app.services.erasing import erase_deleted

SCHEDULE = "33 * * * *"


def run() -> None:
    if is_sqlite():
        erase_deleted()
