"""The institution's details."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField
from wtforms import BooleanField

from app.errors import InputError
from app.models.accounts import Office
from app.services.logos import MAX_LOGO_BYTES
from app.web.common.fields import LineField, needed
from app.web.common.forms import BOTH, VersionedForm, submit
from app.web.common.guard import actor
from app.web.common.signed import SignedField
from app.workflow.access import require_office
from app.workflow.institution import get_institution, logo_of, store_logo, update_institution

blueprint = Blueprint("institution", __name__)


class InstitutionForm(VersionedForm):
    name = LineField("Name of the institution", [needed()])
    signatory = LineField("Who signs letters", description="If empty, the officer who decided.")
    signatory_title = LineField("Their title")
    contact_email = LineField("Email address for questions", render_kw={"type": "email"})
    logo = FileField(
        "Logo",
        description="A PNG, JPEG, WebP or GIF picture. It is printed on white, beside the name.",
        render_kw={"accept": ".png,.jpg,.jpeg,.webp,.gif", "data-max-bytes": MAX_LOGO_BYTES},
    )
    remove_logo = BooleanField("Remove the logo")
    # A logo that was taken in while the rest of the form was refused. Were it not signed, any
    # stored file could be named here and read back as the logo.
    new_logo = SignedField()

    def take_in_logo(self) -> None:
        if self.logo.data:
            try:
                self.new_logo.data = {"logo_digest": store_logo(actor(), self.logo.data.stream)}
            except InputError as error:
                self.logo.errors = [str(error)]


@blueprint.route("/institution", methods=BOTH)
def edit() -> ResponseReturnValue:
    require_office(actor(), Office.ADMIN, Office.OFFICER)
    form = InstitutionForm(obj=get_institution())
    form.take_in_logo()

    def action() -> str:
        lines = (field for field in form if isinstance(field, LineField))
        details: dict[str, str | None] = {field.name: field.data for field in lines}
        if form.new_logo.data:
            details["logo_digest"] = form.new_logo.data.get("logo_digest")
        elif form.remove_logo.data:
            details["logo_digest"] = None
        update_institution(actor(), form.version.data, **details)
        return url_for("home.index")

    return submit(form, action, done="The institution's details are saved.") or render_template(
        "institution/edit.html", form=form, logo=logo_of(get_institution())
    )
