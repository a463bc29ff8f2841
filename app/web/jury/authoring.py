"""The pages on which a team chooses its jury's seats, or plans one."""

from flask import flash, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError, NotFound
from app.evidence.jury import JURY, starting
from app.evidence.jury.roster import Roster
from app.evidence.jury.sheets import MAX_SHEETS, USUAL_SEATS
from app.evidence.jury.wording import match_in_words
from app.web.common.forms import BOTH, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.jury.forms import CompositionForm, PlanForm, composition_form
from app.web.jury.routes import blueprint
from app.workflow.access import Right, authorize
from app.workflow.artifacts.jury import authoring
from app.workflow.artifacts.jury.authoring import Composition


@blueprint.route("/seats", methods=BOTH)
def seats(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = authoring.jury_of(access, artifact_id)
    try:
        if (setup := authoring.ready_setup(access, artifact)) is None:
            raise InputError("Choose the table of labels and its columns first.")
        roster = authoring.roster_of(access, setup)
    except InputError as error:
        flash(str(error), "error")
        return redirect(url_for(JURY.editor, number=number, artifact_id=artifact_id), code=303)
    form = composition_form(roster, authoring.saved_composition(artifact), artifact.version)
    if request.headers.get("X-Count-Matches"):
        return jsonify([match_in_words(roster, sheet) for sheet in form.composition().sheets])

    def save(composition: Composition | None = None) -> int:
        written = composition or form.composition()
        return authoring.save_jury(actor(), number, artifact_id, written, form.version.data)

    def action() -> str:
        if "compute" not in request.form:
            save(_started(form, roster) if "start" in request.form else None)
            return url_for(".seats", number=number, artifact_id=artifact_id, _anchor="sheets")
        form.mark_gaps(roster)
        authoring.compute_jury(
            actor(), number, artifact_id, setup, form.composition(), form.version.data
        )
        return url_for("evidence.show", number=number, artifact_id=artifact_id)

    return submit(form, action, autosave=save) or render_proposal(
        access,
        "jury/seats.html",
        artifact=artifact,
        form=form,
        roster=roster,
        match_in_words=match_in_words,
    )


def _started(form: CompositionForm, roster: Roster) -> Composition:
    """The composition, with its main jury replaced by the start that was pressed."""
    way, _, attribute = request.form["start"].partition(":")
    if attribute not in roster.attributes:
        raise NotFound
    groups, total = roster.groups(attribute), form.total.data or USUAL_SEATS
    if way == "shares":
        shares = [form.typed_share(attribute, group.name) for group in groups]
        sheets = starting.by_shares(attribute, groups, total, shares)
    else:
        start = starting.equal_seats if way == "equal" else starting.like_the_labels
        sheets = start(attribute, groups, total)
    composition = form.composition()
    composition.sheets = sheets + [sheet for sheet in composition.sheets if sheet.condition]
    if len(composition.sheets) > MAX_SHEETS:
        raise InputError(f"That would make more than {MAX_SHEETS} sheets, which is the limit.")
    return composition


@blueprint.route("/plan", methods=BOTH)
def plan(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = authoring.jury_of(access, artifact_id)
    form = PlanForm(data=authoring.saved_plan(artifact).model_dump(), version=artifact.version)

    def save() -> int:
        return authoring.save_jury(actor(), number, artifact_id, form.plan(), form.version.data)

    def action() -> str:
        if "state" not in request.form:
            save()
            return url_for(".plan", number=number, artifact_id=artifact_id)
        form.mark_gaps()
        authoring.state_plan(actor(), number, artifact_id, form.plan(), form.version.data)
        return url_for("evidence.show", number=number, artifact_id=artifact_id)

    return submit(form, action, autosave=save) or render_proposal(
        access, "jury/plan.html", artifact=artifact, form=form
    )
