"""The app without its pages, on which commands, the worker and the web process all stand."""

from functools import cache

from flask import Flask

from app.models import search
from app.services import files
from app.services.application import create_storage
from app.workflow.admin.upgrades import mend_stored
from app.workflow.core import warnings
from app.workflow.core.history import chain
from app.workflow.inbox import announcing
from config import Settings


def create_core(settings: Settings) -> Flask:
    app = create_storage(settings)
    app.teardown_appcontext(files.unlock)
    app.extensions["after_migration"] = mend_stored
    _listen()
    return app


@cache
def _listen() -> None:
    """SQLAlchemy's listeners belong to the process, however many apps it makes."""
    # Sealing comes last, as it may lock the register until the commit.
    for module in (warnings, search, announcing, chain):
        module.listen()
