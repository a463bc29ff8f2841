"""One condition: the team's evidence, a reader's reading, and the chair's sign-off."""

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, RadioField
from wtforms.fields import SelectChoice

from app.models.proposals import Purpose
from app.services import files
from app.services.templating import day, moment
from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.core.arguments import number_asked
from app.web.core.facts import artifact_facts
from app.web.core.fields import DayField, TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, ReasonForm, ask, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal, send_pdf
from app.web.core.uploads import proposal_file
from app.workflow.awards import conditions
from app.workflow.awards.conditions import Step
from app.workflow.awards.obligations import Obligation
from app.workflow.awards.record import award_of
from app.workflow.core.access import Access, Right, authorize
from app.workflow.proposals.revisions import live_artifacts

CONDITION = f"{AWARD}/conditions/<int:condition_id>"
_NOT_YET = SelectChoice("no", "Not yet")


class FulfilmentForm(PageForm):
    text = TextField("How you have met it", [needed()], readers="the panel and the officers")
    document = proposal_file("A PDF that shows it, if you have one", Purpose.DOCUMENT, ".pdf")

    button = "Send it to the panel"

    def carry_out(self, number: int, condition_id: int) -> None:
        upload_id = self.document.data and self.document.data.upload_id
        conditions.fulfil_condition(actor(), number, condition_id, self.text.data, upload_id)


class ReadingForm(PageForm):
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
            self.note.data,
            reopen=self.reopen.data,
        )


class SignOffForm(PageForm):
    note = TextField(
        "Note",
        description="Needed if it is not met, or if a reader has asked for a reopening.",
        readers="the team",
    )
    answer = RadioField(
        "Is the condition met?",
        [needed("Choose one.")],
        choices=[SelectChoice("yes", "Yes, sign it off"), _NOT_YET],
    )

    button = "Record my answer"

    def carry_out(self, number: int, condition_id: int) -> None:
        conditions.sign_off(
            actor(),
            number,
            condition_id,
            accept=self.answer.data == "yes",
            note=self.note.data,
        )


class PostponementForm(ReasonForm):
    due_on = DayField("The new due date", [needed()])


_FORMS: dict[Step, type[FulfilmentForm | ReadingForm | SignOffForm]] = {
    Step.FULFIL: FulfilmentForm,
    Step.READ: ReadingForm,
    Step.SIGN_OFF: SignOffForm,
}


def _exchange_facts(access: Access, obligation: Obligation) -> Facts:
    """What has been sent and said about it, and for the team the evidence that it would send."""
    facts = {}
    if sent := obligation.fulfilment:
        when = moment(sent.created_at, access.proposal.round.zone)
        facts["What the team sent"] = f"{sent.text}\nSent on {when}, as number {sent.id}."
        for reading in conditions.readings_for(access, sent):
            facts[f"Reading by {reading.created_by.name}"] = reading.note
    if obligation.sign_off:
        facts["The panel's answer"] = obligation.sign_off.note
    for artifact in live_artifacts(access.proposal) if access.on_team else ():
        if artifact.kind == obligation.condition.deferred_kind:
            facts |= artifact_facts(artifact)
    return facts


@blueprint.route(CONDITION, methods=BOTH)
def condition(number: int, condition_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    award = award_of(access.proposal)
    obligation = conditions.obligation_of(access, condition_id, award)
    step = conditions.step_of(access)
    form = _FORMS[step]() if step else None

    def action() -> str:
        assert form is not None
        form.carry_out(number, condition_id)
        return url_for(".condition", number=number, condition_id=condition_id)

    def shown() -> Facts:
        return _exchange_facts(access, conditions.obligation_of(access, condition_id))

    if form and (response := submit(form, action, shown=shown, done="That is recorded.")):
        return response
    if isinstance(form, SignOffForm) and obligation.awaits_reader:
        # The chair can ask for more at once, but cannot sign it off yet.
        form.answer.choices = [_NOT_YET]
    return render_proposal(
        access,
        "awards/condition.html",
        obligation=obligation,
        form=form,
        step=conditions.can_act_on(access, award, obligation) and step,
        exchanges=conditions.exchanges_for(access, obligation),
    )


@blueprint.get(f"{CONDITION}/document.pdf")
def document(number: int, condition_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    upload = conditions.offered_document(access, condition_id, number_asked("sent"))
    return send_pdf(files.path_of(upload.digest), upload.name)


@blueprint.route(f"{CONDITION}/postpone", methods=BOTH)
def postpone(number: int, condition_id: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.DECIDE), PostponementForm()

    def action() -> str:
        due_on, reason = form.due_on.data, form.reason.data
        conditions.postpone_condition(actor(), number, condition_id, due_on, reason)
        return award_url(number)

    def about() -> Facts:
        obligation = conditions.obligation_of(access, condition_id)
        return {"The condition": obligation.condition.text, "Due on": day(obligation.due_on)}

    return ask(
        access,
        form,
        action,
        title="Move a condition's due date",
        explanation="The team and the chair read your reason. The condition itself stays.",
        button="Move it",
        done="The due date is moved.",
        about=about,
    )
