"""The pages on which a team chooses its jury's seats, or plans one."""

from flask import flash, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError, NotFound
from app.evidence.jury import JURY, starting
from app.evidence.jury.roster import Roster
from app.evidence.jury.sheets import MAX_SHEETS, USUAL_SEATS
from app.evidence.jury.wording import match_in_words
from app.web.core.forms import BOTH, confirm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.evidence.jury.forms import CompositionForm, composition_form, plan_form
from app.web.evidence.jury.routes import blueprint
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.jury import authoring
from app.workflow.evidence.jury.authoring import Composition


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
    form = composition_form(roster, lambda: authoring.saved_composition(artifact))
    if request.headers.get("X-Autosave") == "count":
        return jsonify([match_in_words(roster, sheet) for sheet in form.composition().sheets])

    def save() -> None:
        authoring.save_jury(actor(), number, artifact_id, form.composition())

    def action() -> str:
        if "start" in request.form:
            authoring.save_jury(actor(), number, artifact_id, _started(form, roster))
        if "compute" not in request.form:
            return url_for(".seats", number=number, artifact_id=artifact_id, _anchor="sheets")
        form.mark_gaps(roster)
        authoring.compute_jury(actor(), number, artifact_id, setup, form.composition())
        return url_for("evidence.show", number=number, artifact_id=artifact_id)

    return submit(form, action, autosave=save, binding="compute") or render_proposal(
        access,
        "evidence/jury/seats.html",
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
    replaced = [sheet for sheet in composition.sheets if not sheet.condition]
    composition.sheets = sheets + [sheet for sheet in composition.sheets if sheet.condition]
    kept_keys = [row.key for row in form.sheets if row.sheet().condition]
    composition.row_keys = [""] * len(sheets) + kept_keys
    if len(composition.sheets) > MAX_SHEETS:
        raise InputError(f"That would make more than {MAX_SHEETS} sheets, which is the limit.")
    if reasons := [f"{sheet.name}: {sheet.reason}" for sheet in replaced if sheet.reason]:
        effect = "The new sheets start with no reasons. These are the ones that would go."
        confirm(
            "Replace the sheets, and the reasons written on them?", effect, "Replace them", reasons
        )
    return composition


@blueprint.route("/plan", methods=BOTH)
def plan(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = authoring.jury_of(access, artifact_id)
    form = plan_form(lambda: authoring.saved_plan(artifact))

    def save() -> None:
        authoring.save_jury(actor(), number, artifact_id, form.plan())

    def action() -> str:
        if "state" not in request.form:
            return url_for(".plan", number=number, artifact_id=artifact_id)
        form.mark_gaps()
        authoring.state_plan(actor(), number, artifact_id, form.plan())
        return url_for("evidence.show", number=number, artifact_id=artifact_id)

    return submit(form, action, autosave=save, binding="state") or render_proposal(
        access, "evidence/jury/plan.html", artifact=artifact, form=form
    )
