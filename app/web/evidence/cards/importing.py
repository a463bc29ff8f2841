"""Looking over what was found in a file, before any of it enters the card."""

from flask import redirect, request
from flask.typing import ResponseReturnValue

from app.errors import InputError
from app.evidence.cards.importing import OnClash, Reading, apply, clashes
from app.evidence.cards.progress import progress_of
from app.evidence.cards.rendering import as_html
from app.web.core.forms import BOTH, Facts, PageForm, ask, submit
from app.web.core.guard import actor
from app.web.evidence.cards.routes import blueprint, card_url, render_card
from app.workflow.evidence.cards import imports
from app.workflow.evidence.cards.working_copy import card_in, open_card


@blueprint.route("/import/<int:upload_id>", methods=BOTH)
def review(number: int, artifact_id: int, upload_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    upload, proposed = imports.read_upload(copy, upload_id)
    reading = proposed.remapped(_chosen_questions(proposed))
    clashing = clashes(reading, copy.card)
    posted = {key: request.form.get(f"clash-{key}", "") for key in clashing}
    choices = {key: OnClash(choice) for key, choice in posted.items() if choice in list(OnClash)}
    form = PageForm()

    def action() -> str:
        if len(choices) < len(clashing):
            raise InputError("The card has answers of its own here. Choose what to do with each.")
        imports.apply_import(actor(), number, artifact_id, upload_id, reading, choices)
        return card_url(copy)

    def shown() -> Facts:
        return {
            each.title: each.ours for each in clashes(proposed, card_in(copy.artifact)).values()
        }

    if done := submit(form, action, shown=shown, done=f"{upload.name} is imported."):
        return done
    return render_card(
        copy,
        "review",
        form=form,
        as_html=as_html,
        upload=upload,
        reading=reading,
        clashes=clashing,
        choices=choices,
        after=progress_of(apply(reading, copy.card, choices).replacing(copy.card)),
    )


def _chosen_questions(reading: Reading) -> dict[int, list[str]]:
    names = {place: f"passage-{place}" for place in range(len(reading.passages))}
    return {
        place: request.form.getlist(name) for place, name in names.items() if name in request.form
    }


@blueprint.post("/copy")
def copy_other(number: int, artifact_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    source_id = request.form.get("source", 0, type=int)
    upload = imports.upload_other_card(actor(), number, artifact_id, source_id)
    return redirect(card_url(copy, "cards.review", upload_id=upload.id), code=303)


@blueprint.route("/discard", methods=BOTH)
def discard(number: int, artifact_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)

    def action() -> str:
        imports.discard_imports(actor(), number, artifact_id)
        return card_url(copy)

    return ask(
        copy.access,
        PageForm(),
        action,
        title=f"Remove the imported files from {copy.artifact.title}",
        explanation="The files go, with their text that fits no question. Your answers stay.",
        button="Remove them",
        done="Removed.",
        about=lambda: {"Files": ", ".join(each.name for each in card_in(copy.artifact).originals)},
    )
