"""The page on which a team sets up any computed kind. It follows from the kind's declaration."""

from io import BytesIO

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import NotFound, Refusal, Stale
from app.evidence.choosing import Tables
from app.models.evidence import Artifact
from app.models.proposals import Purpose
from app.web.common.forms import BOTH, act
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal, send_download
from app.web.intake.form import posted_form, setup_form
from app.workflow.access import Access, Right, authorize
from app.workflow.artifacts import intake
from app.workflow.artifacts.computations import computed_kind, start_computation
from app.workflow.artifacts.evidence import artifact_of
from app.workflow.artifacts.intake import Setup
from app.workflow.uploads import uploads_of

blueprint = Blueprint(
    "intake", __name__, url_prefix="/proposals/<int:number>/evidence/<int:artifact_id>/setup"
)


@blueprint.route("", methods=BOTH)
def edit(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    kind = computed_kind(artifact)
    if request.method != "POST":
        setup = intake.saved_setup(access, artifact)
        tables = intake.tables_of(access, kind, setup)
        return _page(access, artifact, intake.completed(tables, setup), tables, {})

    posted = posted_form(kind)
    seen = posted.seen_setup()
    given, problems = posted.chosen_setup(number, uploads_of(access, Purpose.TABLE))
    setup = intake.with_proposals(access, artifact, given, seen.inputs)
    tables = intake.tables_of(access, kind, setup)
    try:
        intake.save_setup(actor(), number, artifact_id, setup, posted.save())
    except Stale as stale:
        return _page(access, artifact, setup, tables, problems, stale), 422
    if "compute" in request.form and not problems:
        if intake.needs_another_look(tables, seen, setup):
            return act(lambda: request.path, "Check the choices below, which have changed.")
        problems = intake.problems_of(tables, setup)
        try:
            if not problems:
                return act(lambda: _proceed(number, artifact_id, tables, setup))
        except Refusal as refusal:
            problems = {refusal.field or "": str(refusal)}
    if problems:
        return _page(access, artifact, setup, tables, problems), 422
    return act(lambda: request.path)


def _proceed(number: int, artifact_id: int, tables: Tables, setup: Setup) -> str:
    if tables.kind.next_step is None:
        options = intake.options_to_run(tables, setup)
        start_computation(actor(), number, artifact_id, setup.inputs, options)
    endpoint = tables.kind.next_step or "evidence.show"
    return url_for(endpoint, number=number, artifact_id=artifact_id)


def _page(
    access: Access,
    artifact: Artifact,
    setup: Setup,
    tables: Tables,
    problems: dict[str, str],
    stale: Stale | None = None,
) -> str:
    version = intake.last_save(artifact).version
    form = setup_form(tables, setup, uploads_of(access, Purpose.TABLE), version)
    if stale:
        form.blame(stale)
    form.show(intake.unreadable(tables) | problems)
    return render_proposal(
        access, "intake/edit.html", artifact=artifact, form=form, tables=tables, setup=setup
    )


@blueprint.get("/templates/<name>")
def template(number: int, artifact_id: int, name: str) -> ResponseReturnValue:
    kind = computed_kind(artifact_of(authorize(actor(), number, Right.EDIT), artifact_id))
    wanted = next((each for each in kind.inputs if each.name == name), None)
    if wanted is None:
        raise NotFound
    ending, media_type = ("csv", "text/csv") if wanted.is_table else ("txt", "text/plain")
    return send_download(BytesIO(wanted.example.encode()), f"{name}-template.{ending}", media_type)
