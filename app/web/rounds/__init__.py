"""A round's pages: its settings and people, its deadlines, imports, ranking and release."""

from app.web.rounds import deadlines, imports, outcomes, people, settings
from app.web.rounds.routes import blueprint

__all__ = ["blueprint", "deadlines", "imports", "outcomes", "people", "settings"]
