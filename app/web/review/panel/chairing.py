"""The chair's rulings on exceptions, concerns and further evidence."""

from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import IntegerField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import NumberRange, Optional

from app.evidence.registry import KINDS
from app.models.review.cycles import CycleState
from app.models.review.panel import Settlement
from app.services.templating import words
from app.web.core.facts import proposal_facts
from app.web.core.fields import CheckboxesField, DayField, TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, act, ask, submit, with_fields
from app.web.core.guard import actor
from app.web.core.rendering import page_url, render_proposal
from app.web.review.panel.routes import blueprint, current_cycle
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.core.pages import Page
from app.workflow.evidence.audits import offered_kinds
from app.workflow.evidence.overview import evidence_overview
from app.workflow.gate.panel import open_concerns
from app.workflow.review.panel import feedback, requirements, rulings


class RulingForm(PageForm):
    note = TextField("Note", description="Needed if you refuse any.", readers="the team")


class SettleForm(PageForm):
    settlement = RadioField(
        "What becomes of it?",
        [needed("Choose one.")],
        choices=[
            SelectChoice(Settlement.CONDITION, "Make it a condition of the grant"),
            SelectChoice(Settlement.SET_ASIDE, "Set it aside"),
        ],
    )
    text = TextField(
        "The wording of the condition, or your reason for setting it aside",
        [needed()],
        readers="the readers and the officer. The letter prints a condition",
    )
    due_on = DayField("For a condition, when it is due", [Optional()])


class RequirementsForm(PageForm):
    kinds = CheckboxesField("Further evidence")
    reason = TextField("Why the panel needs that evidence", readers="the team")
    quorum_readers = IntegerField("Readers needed", [NumberRange(2, 20)])
    quorum_disciplines = IntegerField("Disciplines among them", [NumberRange(2, 20)])
    quorum_reason = TextField("Why it needs more of them", readers="the officers")


@blueprint.route("/rulings", methods=BOTH)
def rule(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    requests = rulings.requests_before_chair(cycle)
    choices = [SelectChoice("accept", "Accept"), SelectChoice("refuse", "Refuse")]
    fields: dict[str, Any] = {
        kind: RadioField("Your ruling", [needed("Choose one.")], choices=choices, default="accept")
        for kind in requests
    }
    standing = {kind: "accept" if ok else "refuse" for kind, ok in rulings.ruled(cycle).items()}
    form = with_fields(RulingForm, fields)(data=standing)

    def action() -> str:
        accepted = {kind: form[kind].data == "accept" for kind in requests}
        rulings.rule_on_exceptions(actor(), number, accepted, form.note.data)
        return url_for(".index", number=number)

    def shown() -> Facts:
        ruled = rulings.ruled(cycle).items()
        made = {KINDS[kind].title: "Accepted" if ok else "Refused" for kind, ok in ruled}
        return proposal_facts(access) | made

    if response := submit(form, action, shown=shown, done="Your rulings are recorded."):
        return response
    return render_proposal(
        access,
        "review/panel/rule.html",
        form=form,
        requests=requests,
        overview=evidence_overview(access),
    )


@blueprint.route("/concerns/<int:concern_id>", methods=BOTH)
def settle(number: int, concern_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    concern = feedback.concern_of(access, concern_id)
    form = SettleForm()

    def is_open() -> bool:
        return concern in open_concerns(current_cycle(access))

    def action() -> str:
        settlement = Settlement(form.settlement.data)
        feedback.settle_concern(
            actor(), number, concern_id, settlement, form.text.data, form.due_on.data
        )
        return page_url(Page.CONCERNS, number)

    return ask(
        access,
        form,
        action,
        title="Settle a concern",
        explanation=f"{concern.assignment.user.name} raised it.",
        button="Settle it",
        done="The concern is settled.",
        about=lambda: {
            "The concern": concern.text,
            "Already settled": "" if is_open() else words(concern.settlement or ""),
        },
    )


@blueprint.post("/concerns/<int:concern_id>/reopen")
def reopen_concern(number: int, concern_id: int) -> ResponseReturnValue:
    def action() -> str:
        feedback.settle_concern(actor(), number, concern_id, None)
        return page_url(Page.CONCERNS, number)

    return act(action, done="The concern is open again.")


@blueprint.route("/requirements", methods=BOTH)
def require_more(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *requirements.BEFORE_RECOMMENDING)
    form = RequirementsForm(
        quorum_readers=cycle.quorum_readers, quorum_disciplines=cycle.quorum_disciplines
    )
    form.kinds.choices = [
        SelectChoice(key, f"{kind.title}: {kind.question}")
        for key, kind in offered_kinds().items()
        if key not in cycle.required_kinds
    ]

    def action() -> str:
        requirements.require_more(
            actor(),
            number,
            kinds=form.kinds.data or [],
            reason=form.reason.data,
            quorum=(form.quorum_readers.data, form.quorum_disciplines.data),
            quorum_reason=form.quorum_reason.data,
        )
        return url_for(".index", number=number)

    def shown() -> Facts:
        return proposal_facts(access) | {
            "Quorum": f"{cycle.quorum_readers} readers from {cycle.quorum_disciplines} disciplines",
            "Required evidence": ", ".join(KINDS[kind].title for kind in cycle.required_kinds),
        }

    return submit(form, action, shown=shown, done="A go now needs this too.") or render_proposal(
        access, "review/panel/require_more.html", form=form, cycle=cycle
    )
