"""The panel's pages."""

from app.web.panel import chairing, feedback, merging, recommending, reviewing, work  # noqa: F401
from app.web.panel.routes import blueprint

__all__ = ["blueprint"]
