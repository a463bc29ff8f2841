"""The blueprint that this package's modules add their pages to."""

from flask import Blueprint, url_for

blueprint = Blueprint("awards", __name__)

AWARD = "/proposals/<int:number>/award"


def award_url(number: int) -> str:
    return url_for("awards.show", number=number)
