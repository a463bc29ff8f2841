"""Declaring a call: its address, its scopes and its shapes, from which OpenAPI is written."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from flask import Blueprint, current_app, g, request
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from spectree import Response, SpecTree
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized, UnsupportedMediaType

from app.api.shapes import Problem
from app.errors import Forbidden, InputError
from app.models.accounts import Scope, Token, User
from app.workflow.accounts.tokens import recognise

PREFIX = "/api/v1"
_MAX_JSON_BYTES = 1000 * 1000
_PROBLEMS = (400, 401, 403, 404, 409, 413, 415, 422, 503)

View = Callable[..., Any]

blueprint = Blueprint("api", __name__, url_prefix=PREFIX)


def _refuse_invalid(_request: object, _answer: object, error: Exception | None, *_: object) -> None:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError(f"{field}: {first['msg']}.", field=field)


_spec = SpecTree(
    "flask",
    mode="strict",
    title="ESR Desk",
    version=version("esr-desk"),
    security_schemes=[{"name": "token", "data": {"type": "http", "scheme": "bearer"}}],
    before=_refuse_invalid,
    validation_error_model=Problem,
    naming_strategy=lambda model: model.__name__,
    nested_naming_strategy=lambda _parent, name: name,
)


def call(
    route: str, *scopes: Scope, answer: type[BaseModel] | None = None, status: int = 200
) -> Callable[[View], View]:
    """`route` is a method and a path. A token needs any one of the scopes, if there are some."""
    method, path = route.split()

    def declare(view: View) -> View:
        models = {f"HTTP_{code}": Problem for code in _PROBLEMS} | {f"HTTP_{status}": answer}
        validated = _spec.validate(
            resp=Response(**models),
            tags=[view.__module__.rpartition(".")[2]],
            security=[{"token": [scope.value]} for scope in scopes] or {"token": []},
            operation_id=view.__name__,
        )(wraps(view)(lambda **arguments: (view(**arguments), status)))

        @wraps(validated)
        def guarded(**arguments: int) -> Any:
            g.token = _authenticate(scopes)
            _check_body(view)
            return validated(**arguments)

        blueprint.add_url_rule(path, view_func=guarded, methods=[method])
        return guarded

    return declare


def token() -> Token:
    recognised: Token = g.token
    return recognised


def actor() -> User:
    return token().user


def _authenticate(scopes: tuple[Scope, ...]) -> Token:
    given = request.authorization
    found = recognise(given.token) if given and given.type == "bearer" and given.token else None
    if found is None:
        message = "Send a token that is still valid, as “Authorization: Bearer TOKEN”."
        raise Unauthorized(message, www_authenticate=WWWAuthenticate("Bearer"))
    if scopes and set(scopes).isdisjoint(found.scopes):
        raise Forbidden(f"This needs a token with the scope {' or '.join(scopes)}.")
    return found


def _check_body(view: View) -> None:
    """Spectree would take a broken body for an empty one, and skip one of another type."""
    if "form" in view.__annotations__ and request.mimetype != "multipart/form-data":
        raise UnsupportedMediaType("Send the file as multipart/form-data.")
    if "json" not in view.__annotations__:
        return
    if not request.is_json:
        raise UnsupportedMediaType("Send the body as application/json.")
    request.max_content_length = _MAX_JSON_BYTES
    try:
        body = from_json(request.get_data())
    except ValueError as error:
        raise BadRequest(f"The body is not valid JSON: {error}.") from error
    if not isinstance(body, dict):
        raise BadRequest("The body must be a JSON object.")


@blueprint.get("/openapi.json")
def description() -> Any:
    return current_app.json.response(_spec.spec)
