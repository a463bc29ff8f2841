"""The page on which a team sets up any computed kind. It follows from the kind's declaration."""

from io import BytesIO

from flask import Blueprint, flash, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import NotFound, Refusal
from app.evidence.bad_cells import bad_cells
from app.evidence.choosing import Tables
from app.models.proposals import Proposal, Purpose
from app.tables.source import MAX_TABLE_BYTES
from app.web.core.answers import own_address
from app.web.core.forms import BOTH, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal, send_download
from app.web.evidence.intake.form import setup_form
from app.workflow.core.access import Right, authorize
from app.workflow.evidence import intake, setups
from app.workflow.evidence.computations import computed_kind, start_computation
from app.workflow.evidence.setups import Setup
from app.workflow.proposals.quotas import room_for
from app.workflow.proposals.revisions import artifact_of
from app.workflow.proposals.uploads import uploads_of

blueprint = Blueprint(
    "intake", __name__, url_prefix="/proposals/<int:number>/evidence/<int:artifact_id>/setup"
)


@blueprint.route("", methods=BOTH)
def edit(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    kind = computed_kind(artifact)
    saved = setups.saved_setup(access, artifact)
    setup = intake.with_proposals(access, kind, saved)
    tables = intake.tables_of(access, kind, setup)

    def load() -> Setup:
        # Proposing reads the tables, and so is not done again under the lock.
        now = setups.saved_setup(access, artifact)
        return setup if now == saved else now

    form = setup_form(tables, setup, uploads_of(access, Purpose.TABLE), load)

    def save() -> None:
        setups.save_setup(actor(), number, artifact_id, form.chosen_setup())

    def action() -> str:
        chosen = form.chosen_setup()
        if "compute" not in request.form:
            return own_address()
        if intake.needs_another_look(tables, setup, chosen):
            flash("Check the choices below, which have changed.")
            return own_address()
        form.refuse(intake.problems_of(tables, chosen))
        try:
            return _proceed(number, artifact_id, tables, chosen)
        except Refusal as refusal:
            form.refuse({refusal.field or "": str(refusal)})
            raise

    return submit(form, action, autosave=save, binding="compute") or render_proposal(
        access,
        "evidence/intake/edit.html",
        artifact=artifact,
        form=form,
        tables=tables,
        room=_scarce_room(access.proposal),
        bad_cells=bad_cells(tables, form.chosen_setup().options) if form.asked() else [],
    )


def _scarce_room(proposal: Proposal) -> int | None:
    """None while a table of any size fits."""
    room = room_for(proposal, MAX_TABLE_BYTES)
    return room if room < MAX_TABLE_BYTES else None


def _proceed(number: int, artifact_id: int, tables: Tables, setup: Setup) -> str:
    if tables.kind.next_step is None:
        options = intake.options_to_run(tables, setup)
        start_computation(actor(), number, artifact_id, setup.inputs, options)
    endpoint = tables.kind.next_step or "evidence.show"
    return url_for(endpoint, number=number, artifact_id=artifact_id)


@blueprint.get("/templates/<name>")
def template(number: int, artifact_id: int, name: str) -> ResponseReturnValue:
    kind = computed_kind(artifact_of(authorize(actor(), number, Right.EDIT), artifact_id))
    wanted = next((each for each in kind.inputs if each.name == name), None)
    if wanted is None:
        raise NotFound
    ending, media_type = ("csv", "text/csv") if wanted.is_table else ("txt", "text/plain")
    return send_download(BytesIO(wanted.example.encode()), f"{name}-template.{ending}", media_type)
