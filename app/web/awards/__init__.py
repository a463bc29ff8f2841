"""An award's pages, and finance's list of payments."""

from app.web.awards import conditions, overview, payments, reports  # noqa: F401
from app.web.awards.routes import blueprint

__all__ = ["blueprint"]
