"""The panel's pages."""

from app.web.panel import chairing, feedback, recommending, reviewing  # noqa: F401
from app.web.panel.routes import blueprint

__all__ = ["blueprint"]
