"""Every failure under the API's address is answered as a `Problem`."""

from flask import Response, jsonify, request
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from app.api.routes import PREFIX, blueprint
from app.api.shapes import Problem
from app.errors import Forbidden, InputError, NotFound, Refusal
from app.services.limiters import Busy
from app.services.outages import outage_behind


def _problem(status: int, message: str, field: str | None = None) -> Response:
    response = jsonify(Problem(message=message, field=field).model_dump())
    response.status_code = status
    return response


@blueprint.errorhandler(NotFound)
def _not_found(_error: Exception) -> Response:
    return _problem(404, "There is nothing here, or nothing that you may see.")


@blueprint.errorhandler(Forbidden)
def _forbidden(error: Forbidden) -> Response:
    return _problem(403, str(error))


@blueprint.errorhandler(Refusal)
def _refused(error: Refusal) -> Response:
    return _problem(422 if isinstance(error, InputError) else 409, str(error), error.field)


@blueprint.errorhandler(Busy)
@blueprint.errorhandler(OSError)
@blueprint.errorhandler(SQLAlchemyError)
def _outage(error: Exception) -> Response:
    if (outage := outage_behind(error)) is None:
        raise error
    return _problem(503, f"{outage.message} Try again in a moment.")


@blueprint.errorhandler(500)
def _our_fault(_error: Exception) -> Response:
    return _problem(500, "The fault is ours. Quote the header X-Request-ID to the admin.")


# A handler for one status beats any other, and the pages have one for this.
@blueprint.errorhandler(413)
@blueprint.errorhandler(HTTPException)
def _http_error(error: HTTPException) -> Response:
    response = _problem(error.code or 500, error.description or error.name)
    response.headers.extend(each for each in error.get_headers() if each[0] != "Content-Type")
    return response


@blueprint.before_app_request
def _answer_unrouted() -> Response | None:
    """A request that matches no call belongs to no blueprint, and would be answered by a page."""
    if request.routing_exception and request.path.startswith(PREFIX):
        return _http_error(request.routing_exception)
    return None
