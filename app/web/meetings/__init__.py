"""The pages of the panel's meetings."""

from app.web.meetings import agendas, items  # noqa: F401
from app.web.meetings.routes import blueprint

__all__ = ["blueprint"]
