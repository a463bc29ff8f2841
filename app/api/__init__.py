"""The API. It knows a person by a token, never by a session, and calls what the pages call."""

from app.api import evidence, failures, payments, proposals, records
from app.api.routes import PREFIX, blueprint

__all__ = ["PREFIX", "blueprint", "evidence", "failures", "payments", "proposals", "records"]
