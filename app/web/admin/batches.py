"""Acting on many proposals: choosing them, seeing what would happen, and confirming."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import parse_qsl

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms.validators import Optional

from app.errors import InputError, NotFound
from app.models.proposals import Proposal
from app.services import locks
from app.services.database import is_writing, locking
from app.services.templating import counted, moment, money, words
from app.web.core.arguments import numbers_posted
from app.web.core.bulk import bulk
from app.web.core.fields import TextField
from app.web.core.forms import Facts, PageForm, submit
from app.web.core.guard import actor
from app.web.core.times import LocalTimeField
from app.web.reporting.filters import filters_in
from app.workflow.admin import batches
from app.workflow.core.access import Access
from app.workflow.decisions.budget import budget_of
from app.workflow.decisions.lapses import USUAL_NOTICE_DAYS
from app.workflow.reporting.listing import numbers_matching
from app.workflow.rounds.deadlines import end_of_day

blueprint = Blueprint("batches", __name__, url_prefix="/proposals/many")


@dataclass(frozen=True)
class Words:
    title: str
    explanation: str
    done: str
    # The labels of the fields that the step needs.
    text: str = ""
    until: str = ""
    needs_release: bool = False


STEP_WORDS = {
    "select": Words(
        "Select on merit",
        "The teams learn nothing until you release the outcomes.",
        "Selected {}, not yet released.",
        text="A note, if you wish to add one",
        needs_release=True,
    ),
    "decline": Words(
        "Decline on merit",
        "Each gets a letter. The teams learn nothing until you release the outcomes.",
        "Declined {}, not yet released.",
        text="Reasons",
        needs_release=True,
    ),
    "take_back": Words(
        "Take back the decision",
        "The teams never saw these decisions, and never will.",
        "Took back the decision on {}.",
    ),
    "return": Words(
        "Return to the team",
        "Each team must submit again. Its receipt stands.",
        "Returned {}.",
        text="Reason",
        until="A later deadline, if one is needed",
    ),
    "extend": Words(
        "Extend the deadline",
        "This moves the date by which the team must submit, or send to the panel.",
        "Extended the deadline of {}.",
        text="Reason",
        until="New deadline",
    ),
    "warn": Words(
        "Warn of a lapse",
        "The team is given a last date. If that passes too, you can lapse the proposal.",
        "Warned the team of {}.",
        text="A message, if you wish to add one",
        until="Last date",
    ),
    "lapse": Words(
        "Lapse",
        "A letter lists what is missing. It takes effect when you release it, and can be undone.",
        "Lapsed {}, not yet released.",
        text="Anything to add to the letter",
        needs_release=True,
    ),
}


class BatchForm(PageForm):
    until = LocalTimeField("Until", [Optional()])
    text = TextField("Text", readers="the team")

    acts_on_ticked = True


@blueprint.post("")
@bulk("POST")
def choose() -> ResponseReturnValue:
    step, numbers = request.form["step"], numbers_posted("number")
    if step not in STEP_WORDS:
        raise InputError("Choose what to do with them.")
    if "matching" in request.form:
        filters = filters_in(dict(parse_qsl(request.form["matching"])))
        numbers = numbers_matching(actor(), filters)
    candidates = _candidates(step, numbers)
    shown = _facts_of(each.proposal for each in candidates)
    return _preview(step, candidates, BatchForm(formdata=None, shown=shown))


@blueprint.post("/<step>")
@bulk("POST")
def confirm(step: str) -> ResponseReturnValue:
    if step not in STEP_WORDS:
        raise NotFound
    form, numbers, wording = BatchForm(), numbers_posted("number"), STEP_WORDS[step]
    offered = [*numbers, *numbers_posted("offered")]
    round_ = _candidates(step, offered)[0].proposal.round
    loaded: list[Access] = []

    def shown() -> Facts:
        if not is_writing():
            return _facts_of(each.proposal for each in _candidates(step, offered))
        loaded.extend(batches.load_batch(actor(), step, numbers))
        return _facts_of(access.proposal for access in loaded)

    def action() -> str:
        until = form.until.instant(round_.zone) if form.until.data else None
        given = batches.Instruction(form.text.data, until)
        batches.take_on_all(actor(), step, numbers, given, loaded)
        if wording.needs_release and actor().is_officer:
            return url_for("rounds.release", round_id=round_.id)
        return url_for("listing.index", round=round_.id)

    done = wording.done.format(counted(len(set(numbers)), "proposal"))
    with locking(locks.BULK):
        response = submit(form, action, shown=shown, done=done)
    return response or _preview(step, _candidates(step, offered), form, set(numbers))


def _facts_of(proposals: Iterable[Proposal]) -> Facts:
    facts = {}
    for proposal in proposals:
        amount, zone = money(proposal.amount, proposal.round.currency), proposal.round.zone
        text = f"{proposal.title}. Revision {proposal.revision_number}, for {amount}."
        if decision := proposal.pending_decision:
            text += f" {words(decision.outcome)}, on {moment(decision.created_at, zone)}."
        facts[proposal.reference] = text
    return facts


def _candidates(step: str, numbers: list[int]) -> list[batches.Candidate]:
    if not (candidates := batches.preview_batch(actor(), step, set(numbers))):
        raise NotFound
    return candidates


def _preview(
    step: str, candidates: list[batches.Candidate], form: BatchForm, chosen: set[int] | None = None
) -> str:
    round_ = candidates[0].proposal.round
    if step == "warn" and chosen is None:
        form.until.data = end_of_day(round_, USUAL_NOTICE_DAYS).astimezone(round_.zone)
    possible = [each.proposal for each in candidates if not each.obstacle]
    total = Decimal(sum(proposal.amount or 0 for proposal in possible))
    return render_template(
        "admin/batch.html",
        step=step,
        words=STEP_WORDS[step],
        form=form,
        round=round_,
        possible=possible,
        total=total,
        budget_warning=step == "select" and budget_of(actor(), round_).warning(total),
        blocked=[each for each in candidates if each.obstacle],
        chosen=chosen,
    )
