"""The blueprint that this package's modules add their pages to."""

from flask import Blueprint

from app.errors import NotFound
from app.models.review.cycles import Cycle
from app.workflow.core.access import Access

blueprint = Blueprint("panel", __name__, url_prefix="/proposals/<int:number>")


def current_cycle(access: Access) -> Cycle:
    if access.proposal.cycle is None:
        raise NotFound
    return access.proposal.cycle
