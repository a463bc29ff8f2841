"""One condition: the team's evidence, a reader's reading, and the chair's sign-off."""

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, DateField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.models.proposals import Purpose
from app.services import files
from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.common.fields import HiddenNumber, TextField, needed
from app.web.common.forms import BOTH, PageForm, ReasonForm, ask, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal, send_pdf
from app.web.common.uploads import UploadField
from app.workflow.access import Access, Right, authorize
from app.workflow.awards import conditions
from app.workflow.awards.record import Obligation, award_of

CONDITION = f"{AWARD}/conditions/<int:condition_id>"


class FulfilmentForm(PageForm):
    text = TextField("How you have met it", [needed()], readers="the panel and the officers")
    document = UploadField("A PDF that shows it, if you have one", Purpose.DOCUMENT, ".pdf")
    document_id = HiddenNumber(validators=[Optional()])

    button = "Send it to the panel"

    def carry_out(self, number: int, condition_id: int) -> None:
        upload_id = self.document_id.data
        conditions.fulfil_condition(actor(), number, condition_id, self.text.data, upload_id)


class ReadingForm(PageForm):
    fulfilment_id = HiddenNumber(validators=[needed()])
    note = TextField("What you make of it", [needed()], readers="the chair")
    reopen = BooleanField(
        "It changes my view of the go: I ask for the review to be reopened",
        description="The officers then read your note too.",
    )

    button = "Record my reading"

    def carry_out(self, number: int, condition_id: int) -> None:
        conditions.read_fulfilment(
            actor(),
            number,
            condition_id,
            self.fulfilment_id.data,
            self.note.data,
            reopen=self.reopen.data,
        )


class SignOffForm(PageForm):
    fulfilment_id = HiddenNumber(validators=[needed()])
    note = TextField(
        "Note",
        description="Needed if it is not met, or if a reader has asked for a reopening.",
        readers="the team",
    )
    answer = RadioField(
        "Is the condition met?",
        [needed("Choose one.")],
        choices=[SelectChoice("yes", "Yes, sign it off"), SelectChoice("no", "Not yet")],
    )

    button = "Record my answer"

    def carry_out(self, number: int, condition_id: int) -> None:
        conditions.sign_off(
            actor(),
            number,
            condition_id,
            self.fulfilment_id.data,
            accept=self.answer.data == "yes",
            note=self.note.data,
        )


class PostponementForm(ReasonForm):
    due_on = DateField("The new due date", [needed()])


def _form_for(
    access: Access, obligation: Obligation
) -> FulfilmentForm | ReadingForm | SignOffForm | None:
    if access.on_team:
        form = FulfilmentForm()
        if uploaded := form.document.store(access.proposal.id):
            form.document_id.replace(uploaded.id)
        return form
    seen = obligation.fulfilment.id if obligation.fulfilment else None
    if access.can(Right.CHAIR):
        return SignOffForm(fulfilment_id=seen)
    return ReadingForm(fulfilment_id=seen) if access.can(Right.REVIEW) else None


@blueprint.route(CONDITION, methods=BOTH)
def condition(number: int, condition_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    award = award_of(access.proposal)
    obligation = conditions.obligation_of(access, condition_id, award)
    form = _form_for(access, obligation)

    def action() -> str:
        assert form is not None
        form.carry_out(number, condition_id)
        return url_for(".condition", number=number, condition_id=condition_id)

    return (form and submit(form, action, done="That is recorded.")) or render_proposal(
        access,
        "awards/condition.html",
        obligation=obligation,
        form=form,
        has_turn=award.go and conditions.is_turn_of(access, obligation),
        evidence=conditions.offered_evidence(access, obligation),
        readings=conditions.readings_for(access, obligation),
    )


@blueprint.get(f"{CONDITION}/document.pdf")
def document(number: int, condition_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    upload = conditions.offered_document(access, condition_id)
    return send_pdf(files.path_of(upload.digest), upload.name)


@blueprint.route(f"{CONDITION}/postpone", methods=BOTH)
def postpone(number: int, condition_id: int) -> ResponseReturnValue:
    form = PostponementForm()

    def action() -> str:
        due_on, reason = form.due_on.data, form.reason.data
        conditions.postpone_condition(actor(), number, condition_id, due_on, reason)
        return award_url(number)

    return ask(
        authorize(actor(), number, Right.DECIDE),
        form,
        action,
        title="Move a condition's due date",
        explanation="The team and the chair read your reason. The condition itself stays.",
        button="Move it",
        done="The due date is moved.",
    )
