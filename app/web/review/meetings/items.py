"""One proposal at a meeting."""

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError, NotFound
from app.models.review.meetings import AgendaItem, Ballot
from app.services.templating import counted
from app.web.core.facts import revision_facts, team_facts
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, EditForm, Facts, PageForm, act, ask, confirm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.review.meetings.routes import blueprint
from app.workflow.core.access import Access, Right, authorize
from app.workflow.review.meetings import items, votes
from app.workflow.review.meetings.attendance import attendance_of
from app.workflow.review.meetings.lookup import item_in_session, item_of, items_about
from app.workflow.staffing.teams import team_for

_ITEM = "/proposals/<int:number>/meetings/<int:meeting_id>"


class MinutesForm(EditForm):
    minutes = TextField(
        "What was said and settled", readers="the panel, except anyone recused or in conflict"
    )


class RecusalForm(PageForm):
    reason = TextField("Reason", [needed("Give a reason.")], readers="the chair")


@blueprint.route(_ITEM, methods=BOTH)
def item(number: int, meeting_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_AGENDA)
    shown = item_of(access, meeting_id)
    form = MinutesForm.editing(lambda: {"minutes": shown.minutes})

    def save() -> None:
        items.save_minutes(actor(), number, meeting_id, form.minutes.data)

    def action() -> str:
        return _item_url(number, meeting_id)

    return submit(form, action, autosave=save, done="The minutes are saved.") or render_proposal(
        access,
        "review/meetings/item.html",
        form=form,
        item=shown,
        attendance=attendance_of(access, shown),
        revision=revision_facts(shown.cycle.revision),
        team=team_facts(access.proposal, team_for(access)),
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
    def action() -> str:
        items.rejoin(actor(), number, meeting_id)
        return _item_url(number, meeting_id)

    return act(action, "You are back in this item.")


@blueprint.post(f"{_ITEM}/close")
def close_item(number: int, meeting_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)

    def action() -> str:
        closing = item_in_session(access, meeting_id)
        counted_too = [f"Its vote closes too. {_turnout(closing)}"] if closing.is_voting else []
        items.close_item(actor(), number, meeting_id)
        confirm(
            f"Close the item on {access.proposal.reference}, “{access.proposal.title}”?",
            "Panelists who did not read it lose access, and this meeting cannot take it up again. "
            "You can still finish the minutes.",
            "Close the item",
            counted_too,
        )
        return _item_url(number, meeting_id)

    return act(action, "The item is closed.")


@blueprint.post(f"{_ITEM}/vote")
def open_vote(number: int, meeting_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)

    def action() -> str:
        votes.open_vote(actor(), number, meeting_id)
        return _item_url(number, meeting_id)

    done = "The vote is open. Panelists vote on this page."
    return act(action, done, shown=lambda: _voted_on(access, meeting_id))


@blueprint.post(f"{_ITEM}/ballot")
def cast_ballot(number: int, meeting_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.ATTEND)

    def action() -> str:
        if (ballot := request.form.get("ballot", type=Ballot)) is None:
            raise InputError("Vote for, vote against, or abstain.")
        votes.cast_ballot(actor(), number, meeting_id, ballot)
        return _item_url(number, meeting_id)

    done = "Your ballot is in. You can change it until the count."
    return act(action, done, shown=lambda: _voted_on(access, meeting_id))


@blueprint.post(f"{_ITEM}/count")
def count_vote(number: int, meeting_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)

    def action() -> str:
        turnout = _turnout(item_in_session(access, meeting_id))
        vote = votes.count_vote(actor(), number, meeting_id)
        question = f"Count the vote on {access.proposal.reference}?"
        confirm(question, f"{turnout} Nobody can vote after the count.", "Count the vote")
        if vote is None:
            flash("The vote had no quorum, so it does not count.", "error")
        return _item_url(number, meeting_id)

    return act(action)


def _voted_on(access: Access, meeting_id: int) -> Facts:
    return revision_facts(item_of(access, meeting_id).cycle.revision)


def _turnout(item: AgendaItem) -> str:
    return f"{counted(len(votes.ballots_cast(item)), 'ballot is', 'ballots are')} in."


def _item_url(number: int, meeting_id: int) -> str:
    return url_for(".item", number=number, meeting_id=meeting_id)
