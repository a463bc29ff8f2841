"""What the sign-in pages share."""

import logging
from collections.abc import Callable
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError

from app.errors import Refusal
from app.services.application import current_settings
from app.web.core.address import local_path
from app.web.core.answers import mark_done
from app.web.core.failures import fail
from app.web.core.forms import PageForm
from app.web.core.sign_in import current_session
from app.workflow.accounts.attempts import TooManyAttempts
from app.workflow.accounts.sessions import Step

blueprint = Blueprint("security", __name__)

_PAGES = {
    Step.ENTER_CODE: "security.enter_code",
    Step.SET_UP_AUTHENTICATOR: "security.set_up_authenticator",
}


@blueprint.errorhandler(CSRFError)
def _out_of_date(_error: CSRFError) -> ResponseReturnValue:
    if request.endpoint == "security.logout" and current_session() is None:
        return redirect(url_for(".login"))
    message = (
        "That page was out of date, or your browser keeps no cookies for this site. "
        f"Open {current_settings().link('/')} and try again."
    )
    return fail(400, "Please start again", message)


def destination() -> str | None:
    return local_path(request.args.get("next"))


def onward() -> ResponseReturnValue:
    """To the next step of signing in, or else to where the person was going."""
    state = current_session()
    if state is None:
        return redirect(url_for("security.login", next=destination()))
    if state.owes:
        return redirect(url_for(_PAGES[state.owes], next=destination()))
    return redirect(destination() or url_for("home.index"))


def check(
    form: PageForm, action: Callable[[], ResponseReturnValue], template: str, **context: Any
) -> ResponseReturnValue:
    """A page that asks for a secret. Unlike `submit`, it opens no transaction around the action."""
    status, headers = 422 if request.method == "POST" else 200, {}
    if form.validate_on_submit():
        try:
            response = action()
        except Refusal as refusal:
            logging.getLogger(__name__).warning("Refused a sign-in from %s", request.remote_addr)
            form.blame(refusal)
            if isinstance(refusal, TooManyAttempts):
                status, headers = 429, {"Retry-After": str(refusal.wait.seconds + 1)}
        else:
            mark_done()
            return response
    return render_template(template, form=form, next=destination(), **context), status, headers
