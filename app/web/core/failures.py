"""What a person is shown when a request cannot be carried out. What they typed is never lost."""

import logging

from flask import Flask, flash, g, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import AnonymousUserMixin, current_user
from flask_wtf.csrf import CSRFError, generate_csrf
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from app.errors import Forbidden, NotFound, Refusal
from app.services.application import current_settings
from app.services.database import db, has_committed
from app.services.limiters import Busy
from app.services.outages import outage_behind
from app.tables.source import MAX_TABLE_BYTES
from app.web.core import request_log
from app.web.core.answers import page_address
from app.web.core.confirming import ANSWER, Unconfirmed
from app.web.core.shown import Changed

logger = logging.getLogger(__name__)


def init_app(app: Flask) -> None:
    request_log.init_app(app)
    app.register_error_handler(NotFound, lambda error: _not_found())
    app.register_error_handler(404, lambda error: _not_found())
    app.register_error_handler(Forbidden, lambda error: fail(403, "Not allowed", str(error)))
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(Unconfirmed, _ask_first)
    app.register_error_handler(CSRFError, lambda error: keep_writing())
    app.register_error_handler(RequestEntityTooLarge, lambda error: _too_large())
    app.register_error_handler(InternalServerError, lambda error: _our_fault())
    app.register_error_handler(HTTPException, _other)
    app.register_error_handler(SQLAlchemyError, _outage)
    app.register_error_handler(OSError, _outage)
    app.register_error_handler(Busy, _outage)


def is_autosave() -> bool:
    return "X-Autosave" in request.headers


def fail(status: int, title: str, message: str, **context: object) -> ResponseReturnValue:
    """With `can_resend`, the page has a button that posts the same form again."""
    if is_autosave():
        return jsonify(message=message), status
    # A form that another site made up is neither shown nor offered for sending.
    typed = _typed() if status != 413 and _is_from_here() else []
    g.pop("posted_form", None)
    context |= {"title": title, "message": message, "typed": typed}
    return render_template("core/failure.html", status=status, **context), status


def keep_writing() -> ResponseReturnValue:
    """Answer a form whose session has ended, or which belongs to an earlier session."""
    if not current_user.is_authenticated:
        message = "Your session has ended. Sign in again in another tab, then come back here."
        return fail(401, "Not saved yet", message, can_resend=True)
    if is_autosave():
        return jsonify(message="Saving again.", csrf_token=generate_csrf()), 400
    message = "This form was opened before you last signed in, so it has to be sent again."
    return fail(400, "Not saved yet", message, can_resend=True)


def _refused(refusal: Refusal) -> ResponseReturnValue:
    """A button holds no writing, so its refusal is shown on its page, as that stands now."""
    changes = refusal.changes if isinstance(refusal, Changed) else []
    if "back" in request.form and not changes and not is_autosave():
        flash(str(refusal), "error")
        return redirect(page_address(), code=303)
    return fail(409, "That was not done", str(refusal), changes=changes)


def _ask_first(asked: Unconfirmed) -> ResponseReturnValue:
    typed = [
        each for each in request.form.items(multi=True) if each[0] not in (ANSWER, "csrf_token")
    ]
    agreed = g.get("confirmed", [])
    typed += [(ANSWER, digest) for digest in agreed]
    has_changed = len(request.form.getlist(ANSWER)) > len(agreed)
    context = {"asked": asked, "typed": typed, "has_form": g.pop("posted_form", None) is not None}
    return render_template("core/forms/confirm.html", has_changed=has_changed, **context)


def _not_found() -> ResponseReturnValue:
    return fail(404, "Not found", "There is nothing here, or nothing that you may see.")


def _too_large() -> ResponseReturnValue:
    message = f"That is over the limit of {MAX_TABLE_BYTES // 10**6} MB for any one file."
    return fail(413, "Too large", message)


def _our_fault() -> ResponseReturnValue:
    db.session.rollback()
    effect = "some of what you sent was saved" if has_committed() else "nothing was changed"
    message = f"The fault is ours, and {effect}. Try again in a moment."
    return fail(500, "Something went wrong", message, can_resend=True)


def _outage(error: Exception) -> ResponseReturnValue:
    if (outage := outage_behind(error)) is None:
        raise error
    logger.error("%s %s", outage.message, error)
    db.session.close()
    if is_autosave():
        advice = "Your text is kept in this browser, and will be saved when that is mended."
    else:
        advice = "Try again in a few minutes, and tell the admin if it lasts."
    title = "Not saved yet" if request.method == "POST" else "Not available just now"
    # The page's frame must not ask the database who is signed in.
    nobody = AnonymousUserMixin()
    return fail(503, title, f"{outage.message} {advice}", can_resend=True, current_user=nobody)


def _other(error: HTTPException) -> ResponseReturnValue:
    return fail(error.code or 500, error.name, error.description or "")


def _is_from_here() -> bool:
    here = (request.host_url.rstrip("/"), current_settings().base_url.rstrip("/"))
    return request.method == "POST" and request.origin in here


def _typed() -> list[tuple[str, str]]:
    fields = list(request.form.items(multi=True))
    if any("password" in name for name, _ in fields):
        return []
    return [(name, value) for name, value in fields if name != "csrf_token"]
