"""The blueprint that this package's modules add their pages to, and the view in an address."""

from typing import Any

from flask import Blueprint, request

from app.workflow.review.board.views import FILTERS, ORDERS, View

blueprint = Blueprint("board", __name__, url_prefix="/rounds/<int:round_id>")


def view_asked() -> View:
    """A filter or an order that the board does not have is passed over."""
    show, sort, usual = request.args.get("show", ""), request.args.get("sort", ""), View()
    order = sort.removeprefix("-")
    return View(
        show if show in FILTERS else usual.show,
        order if order in ORDERS else usual.order,
        descending=order in ORDERS and order != sort,
    )


def arguments_of(view: View) -> dict[str, Any]:
    """What an address needs to give this view."""
    given = {"show": view.show, "sort": f"-{view.order}" if view.descending else view.order}
    usual = {"show": View().show, "sort": View().order}
    return {name: value for name, value in given.items() if value != usual[name]}
