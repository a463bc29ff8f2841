"""The blueprint that this package's modules add their pages to."""

from flask import Blueprint, url_for

blueprint = Blueprint("proposals", __name__)


def overview_url(number: int) -> str:
    return url_for("proposals.overview", number=number)
