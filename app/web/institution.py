"""The institution's details."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.models.accounts import Office
from app.web.common.fields import LineField, needed
from app.web.common.forms import BOTH, VersionedForm, submit
from app.web.common.guard import actor
from app.workflow.access import require_office
from app.workflow.institution import get_institution, update_institution

blueprint = Blueprint("institution", __name__)


class InstitutionForm(VersionedForm):
    name = LineField("Name of the institution", [needed()])
    signatory = LineField("Who signs letters", description="If empty, the officer who decided.")
    signatory_title = LineField("Their title")
    contact_email = LineField("Email address for questions", render_kw={"type": "email"})


@blueprint.route("/institution", methods=BOTH)
def edit() -> ResponseReturnValue:
    require_office(actor(), Office.ADMIN, Office.OFFICER)
    form = InstitutionForm(obj=get_institution())

    def action() -> str:
        details = {field.name: field.data for field in form if isinstance(field, LineField)}
        update_institution(actor(), form.version.data, **details)
        return url_for("home.index")

    return submit(form, action, done="The institution's details are saved.") or render_template(
        "institution/edit.html", form=form
    )
