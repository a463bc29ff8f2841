"""The jury's own pages: choosing seats, stating a plan, and trying another jury."""

from app.web.jury import authoring, what_if
from app.web.jury.routes import blueprint

__all__ = ["authoring", "blueprint", "what_if"]
