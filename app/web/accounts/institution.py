"""The institution's details."""

from typing import IO, Any

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.models.accounts import Office
from app.services.logos import MAX_LOGO_BYTES
from app.web.core.fields import LineField, needed
from app.web.core.forms import BOTH, EditForm, submit
from app.web.core.guard import actor
from app.web.core.uploads import Attachment, UploadField
from app.workflow.accounts.institution import (
    get_institution,
    logo_url,
    store_logo,
    update_institution,
)
from app.workflow.core.access import require_office

blueprint = Blueprint("institution", __name__)


def _keep_logo(name: str, stream: IO[bytes]) -> Attachment:
    return Attachment(name, store_logo(actor(), stream))


class InstitutionForm(EditForm):
    name = LineField("Name of the institution", [needed()])
    signatory = LineField("Who signs letters", description="If empty, the officer who decided.")
    signatory_title = LineField("Their title")
    contact_email = LineField("Email address for questions", render_kw={"type": "email"})
    logo = UploadField(
        "Logo",
        _keep_logo,
        MAX_LOGO_BYTES,
        ".png,.jpg,.jpeg,.webp,.gif",
        description="A PNG, JPEG, WebP or GIF picture. It is printed on white, beside the name.",
    )


_LINES = ("name", "signatory", "signatory_title", "contact_email")


@blueprint.route("/institution", methods=BOTH)
def edit() -> ResponseReturnValue:
    require_office(actor(), Office.ADMIN, Office.OFFICER)

    def load() -> dict[str, Any]:
        saved = get_institution()
        logo = saved.logo_digest and Attachment("the present logo", saved.logo_digest)
        return {name: getattr(saved, name) for name in _LINES} | {"logo": logo}

    form = InstitutionForm.editing(load)

    def logo_digest() -> str | None:
        return form.logo.data.digest if form.logo.data and not form.logo.errors else None

    def action() -> str:
        lines = {name: form[name].data for name in _LINES}
        update_institution(actor(), logo_digest=logo_digest(), **lines)
        return url_for("home.index")

    return submit(form, action, done="The institution's details are saved.") or render_template(
        "accounts/institution.html", form=form, logo=logo_url(logo_digest())
    )
