"""The two ends of a trip to the institution's OpenID provider."""

from flask import flash, redirect, session, url_for
from flask.typing import ResponseReturnValue

from app.errors import Forbidden, NotFound, Refusal
from app.services.application import current_settings
from app.web.accounts.sign_in.provider import receive_claims, send_to_provider
from app.web.accounts.sign_in.routes import blueprint, destination
from app.web.core.endpoints import public
from app.web.core.sign_in import begin_session
from app.workflow.accounts.sessions import Proof
from app.workflow.accounts.single_sign_on import admit


@blueprint.get("/login/oidc")
@public
def start_single_sign_on() -> ResponseReturnValue:
    _require_provider()
    session["destination"] = destination()
    try:
        return send_to_provider(current_settings().link(url_for(".finish_single_sign_on")))
    except Refusal as refusal:
        return _turn_back(refusal)


@blueprint.get("/login/oidc/callback")
@public
def finish_single_sign_on() -> ResponseReturnValue:
    _require_provider()
    try:
        admitted = admit(receive_claims())
    except (Refusal, Forbidden) as refusal:
        return _turn_back(refusal)
    begin_session(admitted.user, Proof.SINGLE_SIGN_ON)
    if admitted.lost_password:
        flash(
            "From now on you sign in this way. This account's password and API tokens no longer "
            "work. If you never chose a password here, tell the office that runs the review."
        )
    return redirect(session.pop("destination", None) or url_for("home.index"))


def _require_provider() -> None:
    if not current_settings().oidc_issuer:
        raise NotFound


def _turn_back(refusal: Exception) -> ResponseReturnValue:
    flash(str(refusal), "error")
    return redirect(url_for(".login", next=session.pop("destination", None)))
