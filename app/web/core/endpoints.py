"""The kinds of address that need no session."""

from collections.abc import Callable
from typing import Any

from flask import current_app, request

from app import api


def public[View: Callable[..., Any]](view: View) -> View:
    view.is_public = True  # type: ignore[attr-defined]
    return view


def is_public() -> bool:
    return getattr(current_app.view_functions.get(request.endpoint or ""), "is_public", False)


def is_static() -> bool:
    return (request.endpoint or "").rpartition(".")[2] == "static"


def is_api() -> bool:
    return request.path.startswith(api.PREFIX)
