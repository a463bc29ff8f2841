"""The blueprint that this package's modules add their pages to."""

from flask import Blueprint

blueprint = Blueprint("meetings", __name__)
