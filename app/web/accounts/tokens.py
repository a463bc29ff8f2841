"""A person's API tokens."""

from datetime import timedelta

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField, SelectChoice

from app.models.accounts import Scope
from app.web.core.fields import CheckboxesField, LineField, needed
from app.web.core.forms import BOTH, Outcome, PageForm, act, confirm, submit
from app.web.core.guard import actor
from app.workflow.accounts import tokens

blueprint = Blueprint("tokens", __name__, url_prefix="/account/tokens")

_SCOPES = {
    Scope.READ: "Read proposals, decisions, events and letters",
    Scope.EVIDENCE: "Upload files and work on your teams' evidence",
    Scope.PAYMENTS: "See which payments are cleared",
    Scope.RELEASES: "Record the release of payments",
}
_LIVES = {"30": "30 days", "365": "A year", "1095": "Three years"}


class TokenForm(PageForm):
    name = LineField("Name", [needed()], description="The program that will use it.")
    scopes = CheckboxesField(
        "It may",
        choices=[SelectChoice(scope.value, label) for scope, label in _SCOPES.items()],
        description="It can never do what you could not do yourself.",
    )
    days = RadioField(
        "It lasts", choices=[SelectChoice(*life) for life in _LIVES.items()], default="365"
    )


@blueprint.route("", methods=BOTH)
def index() -> ResponseReturnValue:
    form = TokenForm()

    def action() -> Outcome:
        scopes, life = set(map(Scope, form.scopes.data)), timedelta(days=int(form.days.data))
        secret = tokens.create_token(actor(), form.name.data, scopes, life)
        return lambda: _page(TokenForm(formdata=None), secret)

    return submit(form, action) or _page(form)


def _page(form: TokenForm, secret: str | None = None) -> str:
    own = tokens.tokens_of(actor())
    return render_template(
        "accounts/tokens.html", form=form, secret=secret, tokens=own, scopes=_SCOPES
    )


@blueprint.post("/<int:token_id>/revoke")
def revoke(token_id: int) -> ResponseReturnValue:
    def action() -> str:
        name = tokens.revoke_token(actor(), token_id).name
        effect = "Any program that uses it is refused from now on. This cannot be undone."
        confirm(f"Revoke the token “{name}”?", effect, "Revoke it")
        return url_for(".index")

    return act(action, "The token is revoked.")
