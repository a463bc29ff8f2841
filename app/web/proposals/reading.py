"""Reading a proposal: its overview, its text, its files and its history."""

from dataclasses import replace

from flask.typing import ResponseReturnValue

from app.models.proposals import Purpose
from app.services import files
from app.web.core.arguments import revision_asked
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal, send_download, send_pdf
from app.web.proposals.frame import header_for
from app.web.proposals.routes import blueprint
from app.workflow.accounts.institution import get_institution
from app.workflow.awards.appeal_window import appeal_window
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import history_of
from app.workflow.core.pages import Page
from app.workflow.decisions import deciding
from app.workflow.proposals.revisions import content_for, revisions_of
from app.workflow.proposals.uploads import get_upload
from app.workflow.review import checklists
from app.workflow.review.corrections import waiting_correction
from app.workflow.review.merit import merit_reviews_for
from app.workflow.rounds.deadlines import is_past_submitting
from app.workflow.staffing.teams import LOAD_TEAM, team_for


@blueprint.get("/proposals/<int:number>")
def overview(number: int) -> str:
    access = authorize(actor(), number, Right.SEE_TITLE, LOAD_TEAM)
    proposal, cycle, header = access.proposal, access.proposal.cycle, header_for(access)
    if is_prepared := checklists.is_prepared(access):
        header.tasks[0] = replace(header.tasks[0], label="Send it to the panel", page=Page.SENDING)
    is_too_late = access.on_team and is_past_submitting(proposal)
    return render_proposal(
        access,
        "proposals/overview.html",
        header=header,
        is_too_late=is_too_late,
        contact=get_institution().contact_email if is_too_late else "",
        checklist=checklists.checklist_for(access),
        can_send=access.on_team and checklists.can_send(access),
        is_prepared=is_prepared,
        has_unsent_changes=checklists.has_unsent_changes(access),
        correction=access.on_team and cycle and waiting_correction(cycle),
        team=team_for(access),
        outcomes=deciding.outcomes_for(access),
        appeal=appeal_window(access),
        sees_feedback=access.can(Right.SEE_FEEDBACK),
        sees_letters=access.can(Right.SEE_LETTERS),
        can_correct_letter=access.can(Right.DECIDE),
        merit_reviews=merit_reviews_for(access),
        lapses_at=checklists.lapses_at(access),
        explains_steps=access.on_team and header.is_under_way,
        sees_abstract=access.can(Right.SEE_ABSTRACT),
        sees_amount=access.can(Right.SEE_AMOUNT),
    )


@blueprint.get("/proposals/<int:number>/text")
def read(number: int) -> str:
    access = authorize(actor(), number, Right.READ)
    content, revision = content_for(access, revision_asked())
    return render_proposal(
        access,
        "proposals/read.html",
        content=content,
        revision=revision,
        revisions=revisions_of(access),
    )


@blueprint.get("/proposals/<int:number>/files/<int:upload_id>")
def file(number: int, upload_id: int) -> ResponseReturnValue:
    upload = get_upload(authorize(actor(), number, Right.READ), upload_id)
    send = send_pdf if upload.purpose == Purpose.DOCUMENT else send_download
    return send(files.path_of(upload.digest), upload.name)


@blueprint.get("/proposals/<int:number>/history")
def history(number: int) -> str:
    access = authorize(actor(), number, Right.SEE_HISTORY)
    return render_proposal(access, "proposals/history.html", events=history_of(access))
