"""One proposal at a meeting."""

from collections.abc import Callable

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError, NotFound
from app.models.meetings import Ballot
from app.web.common.fields import TextField, needed
from app.web.common.forms import BOTH, PageForm, VersionedForm, act, ask, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.meetings.routes import blueprint
from app.workflow.access import Right, authorize
from app.workflow.meetings import items, votes
from app.workflow.meetings.lookup import item_in_session, item_of, items_about
from app.workflow.meetings.sitting import sitting_of

_ITEM = "/proposals/<int:number>/meetings/<int:meeting_id>"


class MinutesForm(VersionedForm):
    minutes = TextField(
        "What was said and settled", readers="the panel, except anyone recused or in conflict"
    )


class RecusalForm(PageForm):
    reason = TextField("Reason", [needed("Give a reason.")], readers="the chair")


@blueprint.route(_ITEM, methods=BOTH)
def item(number: int, meeting_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_AGENDA)
    shown = item_of(access, meeting_id)
    form = MinutesForm(obj=shown)

    def save() -> int:
        return items.save_minutes(actor(), number, meeting_id, form.minutes.data, form.version.data)

    def action() -> str:
        save()
        return _item_url(number, meeting_id)

    return submit(form, action, autosave=save, done="The minutes are saved.") or render_proposal(
        access, "meetings/item.html", form=form, item=shown, sitting=sitting_of(access, shown)
    )


@blueprint.get("/proposals/<int:number>/meeting")
def latest_item(number: int) -> ResponseReturnValue:
    """Where a task leads, since a task knows only its proposal."""
    taken_up = items_about(authorize(actor(), number, Right.SEE_AGENDA))
    if not taken_up:
        raise NotFound
    return redirect(_item_url(number, taken_up[-1].meeting_id))


@blueprint.route(f"{_ITEM}/recusal", methods=BOTH)
def recuse(number: int, meeting_id: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.SEE_AGENDA), RecusalForm()
    item_in_session(access, meeting_id)

    def action() -> str:
        items.recuse(actor(), number, meeting_id, form.reason.data)
        return _item_url(number, meeting_id)

    return ask(
        access,
        form,
        action,
        title="Recuse yourself from this item",
        explanation="You will not vote on it, or see what the meeting sees. A review that you "
        "have filed still counts. If you are close to the team, declare a conflict instead.",
        button="Recuse myself",
        done="You are recused from this item.",
    )


@blueprint.post(f"{_ITEM}/rejoin")
def rejoin(number: int, meeting_id: int) -> ResponseReturnValue:
    return _step(items.rejoin, number, meeting_id, "You are back in this item.")


@blueprint.post(f"{_ITEM}/close")
def close_item(number: int, meeting_id: int) -> ResponseReturnValue:
    return _step(items.close_item, number, meeting_id, "The item is closed.")


@blueprint.post(f"{_ITEM}/vote")
def open_vote(number: int, meeting_id: int) -> ResponseReturnValue:
    return _step(
        votes.open_vote, number, meeting_id, "The vote is open. Panelists vote on this page."
    )


@blueprint.post(f"{_ITEM}/ballot")
def cast_ballot(number: int, meeting_id: int) -> ResponseReturnValue:
    authorize(actor(), number, Right.ATTEND)

    def action() -> str:
        if (ballot := request.form.get("ballot", type=Ballot)) is None:
            raise InputError("Vote for, vote against, or abstain.")
        votes.cast_ballot(actor(), number, meeting_id, ballot)
        return _item_url(number, meeting_id)

    return act(action, done="Your ballot is in. You can change it until the count.")


@blueprint.post(f"{_ITEM}/count")
def count_vote(number: int, meeting_id: int) -> ResponseReturnValue:
    def action() -> str:
        if votes.count_vote(actor(), number, meeting_id) is None:
            flash("The vote had no quorum, so it does not count. You can open another.", "error")
        return _item_url(number, meeting_id)

    return act(action)


def _step(
    step: Callable[..., None], number: int, meeting_id: int, done: str
) -> ResponseReturnValue:
    def action() -> str:
        step(actor(), number, meeting_id)
        return _item_url(number, meeting_id)

    return act(action, done)


def _item_url(number: int, meeting_id: int) -> str:
    return url_for(".item", number=number, meeting_id=meeting_id)
