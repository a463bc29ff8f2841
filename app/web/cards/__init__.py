"""The pages of model cards and datasheets."""

from app.web.cards import answering, downloads, importing, overview, results
from app.web.cards.routes import blueprint

__all__ = ["answering", "blueprint", "downloads", "importing", "overview", "results"]
