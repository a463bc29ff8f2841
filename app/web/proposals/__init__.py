"""A proposal's own pages."""

from app.web.proposals import frame, going_back, reading, steps, team, writing  # noqa: F401
from app.web.proposals.routes import blueprint

__all__ = ["blueprint"]
