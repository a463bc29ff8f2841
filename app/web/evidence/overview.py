"""A proposal's evidence: the list, one piece of it, and the request for exceptions."""

from functools import partial
from typing import Any

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import Form, FormField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.evidence.registry import KINDS
from app.models.content import EvidenceStatus, ExceptionRequest, Screening
from app.services.pdf import Document, render_html
from app.web.core.arguments import revision_asked
from app.web.core.facts import artifact_facts
from app.web.core.fields import DayField, LineField, TextField, needed
from app.web.core.forms import BOTH, EditForm, PageForm, act, ask, submit, with_fields
from app.web.core.guard import actor
from app.web.core.pdfs import answer_with_pdf
from app.web.core.rendering import render_proposal, send_pdf
from app.workflow.core.access import Right, authorize
from app.workflow.evidence import artifacts, computations, going_back, texts
from app.workflow.evidence.metrics import shortfalls
from app.workflow.evidence.overview import evidence_overview
from app.workflow.evidence.purged import purge_notice
from app.workflow.proposals import drafts, revisions, screening
from app.workflow.review import checklists
from app.workflow.review.panel.reviews import raise_finding

blueprint = Blueprint("evidence", __name__, url_prefix="/proposals/<int:number>/evidence")

_ANSWERS = {"yes": True, "no": False}


class ScreeningForm(EditForm):
    def screening(self) -> Screening:
        return screening.screening_of(
            {key: _ANSWERS.get(self[key].data) for key in screening.QUESTIONS}
        )


for _key, _question in screening.QUESTIONS.items():
    _choices = [SelectChoice(answer, answer.capitalize()) for answer in _ANSWERS]
    setattr(ScreeningForm, _key, RadioField(_question, [Optional()], choices=_choices))


class RequestForm(Form):
    status = RadioField(
        "What will you do?",
        choices=[
            SelectChoice(EvidenceStatus.SUPPLIED, "Supply it now"),
            SelectChoice(EvidenceStatus.DEFERRED, "Ask to supply it later"),
            SelectChoice(EvidenceStatus.WAIVED, "Ask to leave it out, as it does not apply"),
            SelectChoice(
                EvidenceStatus.ATTESTED,
                "Ask the chair to accept the figures that we have, or an audit",
            ),
        ],
        default=EvidenceStatus.SUPPLIED,
    )
    reason = TextField("Your reason, or your plan", readers="the panel, and printed in the letter")
    due_on = DayField("If later, by when", [Optional()])


class TitleForm(EditForm):
    title = LineField("Name", [needed()])


@blueprint.get("")
def index(number: int) -> str:
    access = authorize(actor(), number, Right.READ)
    overview = evidence_overview(access, revision_asked())
    is_prepared = checklists.is_prepared(access)
    return render_proposal(
        access, "evidence/index.html", overview=overview, is_prepared=is_prepared
    )


@blueprint.post("")
def add(number: int) -> ResponseReturnValue:
    def action() -> str:
        artifact = artifacts.add_artifact(actor(), number, request.form["kind"])
        return url_for(KINDS[artifact.kind].editor, number=number, artifact_id=artifact.id)

    return act(action)


@blueprint.post("/findings")
def raise_concern(number: int) -> ResponseReturnValue:
    def action() -> str:
        raise_finding(actor(), number, request.form["finding"])
        return url_for("panel.review", number=number, _anchor="concerns")

    return act(action, done="It is among your concerns. Reword it if you wish, then file.")


@blueprint.get("/<int:artifact_id>")
def show(number: int, artifact_id: int) -> str:
    access = authorize(actor(), number, Right.READ)
    shown = artifacts.show_evidence(access, artifact_id, revision_asked())
    computation = None if shown.revision else revisions.artifact_of(access, artifact_id).computation
    return render_proposal(
        access,
        "evidence/show.html",
        shown=shown,
        computation=computation,
        place=computations.place_in_queue(computation),
        is_required=shown.entry.kind in drafts.required_kinds(access.proposal),
        can_share=shown.shows_texts and access.can(Right.EDIT),
        shares_these=texts.are_texts_shared(artifact_id, shown.evidence),
        shares_any=bool(texts.shared_sources(artifact_id)),
        warnings=shortfalls(access.proposal.round.policy, shown.evidence),
        purged=purge_notice(access.proposal, shown.evidence),
    )


@blueprint.get("/<int:artifact_id>.pdf")
def pdf(number: int, artifact_id: int) -> ResponseReturnValue:
    access, asked = authorize(actor(), number, Right.READ), revision_asked()
    reference = access.proposal.reference
    name = f"{reference} {artifacts.show_evidence(access, artifact_id, asked).kind.title}.pdf"

    def compose() -> Document:
        shown = artifacts.show_evidence(authorize(actor(), number, Right.READ), artifact_id, asked)
        part = f"revision {shown.revision.number}" if shown.revision else "draft"
        caption = f"{reference}, {part}"
        return Document(
            render_html("evidence/paper.html", evidence=shown.evidence, caption=caption)
        )

    page = url_for(".show", number=number, artifact_id=artifact_id, revision=asked)
    send, instead = partial(send_pdf, name=name), ("Read it as a page", page)
    return answer_with_pdf(access, compose, send, back=page, instead=instead, revision=asked)


@blueprint.post("/<int:artifact_id>/cancel")
def cancel(number: int, artifact_id: int) -> ResponseReturnValue:
    def action() -> str:
        computations.cancel_computation(actor(), number, artifact_id)
        return url_for(".show", number=number, artifact_id=artifact_id)

    return act(action)


@blueprint.route("/<int:artifact_id>/discard", methods=BOTH)
def discard(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = revisions.artifact_of(access, artifact_id)

    def action() -> str:
        going_back.discard_changes(actor(), number, artifact_id)
        return url_for(".show", number=number, artifact_id=artifact_id)

    return ask(
        access,
        PageForm(),
        action,
        title=f"Discard the change to {artifact.title}",
        explanation="Its files and choices go back to those of its last result, which is then "
        "current again. A file that you have uploaded since stays among your uploads.",
        button="Discard the change",
        done="The change is discarded.",
        about=lambda: artifact_facts(artifact),
    )


@blueprint.post("/<int:artifact_id>/texts")
def share_texts(number: int, artifact_id: int) -> ResponseReturnValue:
    is_shared, revision = request.form.get("share") == "yes", revision_asked()

    def action() -> str:
        artifacts.share_texts(actor(), number, artifact_id, revision, is_shared)
        return url_for(".show", number=number, artifact_id=artifact_id, revision=revision)

    return act(action, done="The texts are shared." if is_shared else "The texts are hidden again.")


@blueprint.route("/<int:artifact_id>/rename", methods=BOTH)
def rename(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = revisions.artifact_of(access, artifact_id)
    form = TitleForm.editing(lambda: {"title": artifact.title})

    def action() -> str:
        artifacts.rename_artifact(actor(), number, artifact_id, form.title.data)
        return url_for(".show", number=number, artifact_id=artifact_id)

    explanation = "A name helps the panel when you have several of a kind."
    return ask(
        access, form, action, title="Rename", explanation=explanation, button="Rename", done=""
    )


@blueprint.route("/<int:artifact_id>/remove", methods=BOTH)
def remove(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = revisions.artifact_of(access, artifact_id)

    def action() -> str:
        artifacts.remove_artifact(actor(), number, artifact_id)
        return url_for(".index", number=number)

    return ask(
        access,
        PageForm(),
        action,
        title=f"Remove {artifact.title}",
        explanation="It leaves your draft for good. Revisions that you have sent keep it.",
        button="Remove it",
        done="Removed.",
        about=lambda: artifact_facts(artifact),
    )


@blueprint.route("/screening", methods=BOTH)
def edit_screening(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    draft = access.proposal.draft
    names = {value: name for name, value in _ANSWERS.items()}
    form = ScreeningForm.editing(
        lambda: {key: names.get(answer) for key, answer in draft.writing.screening}
    )

    def save() -> None:
        drafts.save_draft(actor(), number, "screening", form.screening())

    def action() -> str:
        return url_for(".edit_exceptions" if draft.writing.exceptions else ".index", number=number)

    return submit(form, action, autosave=save) or render_proposal(
        access, "evidence/screening.html", form=form, follow_ups=screening.FOLLOW_UPS
    )


@blueprint.route("/exceptions", methods=BOTH)
def edit_exceptions(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    draft, required = access.proposal.draft, drafts.required_kinds(access.proposal)
    fields: dict[str, Any] = {kind: FormField(RequestForm, KINDS[kind].title) for kind in required}
    form = with_fields(EditForm, fields).editing(lambda: draft.writing.exceptions)

    def save() -> None:
        requests = {kind: ExceptionRequest(**form[kind].data) for kind in required}
        asked = {
            kind: each for kind, each in requests.items() if each.status != EvidenceStatus.SUPPLIED
        }
        drafts.save_draft(actor(), number, "exceptions", asked)

    def action() -> str:
        return url_for(".index", number=number)

    return submit(form, action, autosave=save, done="Saved.") or render_proposal(
        access, "evidence/exceptions.html", form=form, required=required
    )
