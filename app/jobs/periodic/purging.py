"""Purge the tables of proposals that ended long enough ago."""

from app.workflow.admin.purges import purge_tables

SCHEDULE = "23 * * * *"


def run() -> None:
    purge_tables()
