"""The blueprint that this package's modules add their pages to."""

from flask import Blueprint, url_for

blueprint = Blueprint("rounds", __name__, url_prefix="/rounds")


def round_url(round_id: int) -> str:
    return url_for("rounds.show", round_id=round_id)
