"""Threads about a proposal, and the chair's note of a conversation with the PI."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, RadioField
from wtforms.fields import SelectChoice

from app.errors import NotFound
from app.models.review.discussions import Thread, ThreadAudience
from app.web.core.fields import DayField, LineField, TextField, needed
from app.web.core.forms import BOTH, PageForm, ask, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.core.access import Right, authorize
from app.workflow.core.validation import today_in
from app.workflow.review import discussions

blueprint = Blueprint("discussions", __name__, url_prefix="/proposals/<int:number>/discussion")

# Each audience's name, and who is in it.
AUDIENCES = {
    ThreadAudience.READERS: ("Readers", "the chair, and readers who have filed"),
    ThreadAudience.OFFICERS: (
        "Panel and officers",
        "the chair, readers who have filed, a meeting of the panel, and the officers",
    ),
    ThreadAudience.TEAM: ("Team and panel", "the team, the panel and the officers"),
}


class ReplyForm(PageForm):
    text = TextField("Your message", [needed("Write a message.")])


class ThreadForm(ReplyForm):
    audience = RadioField("Who will read it?", [needed("Choose who will read it.")])
    subject = LineField("Subject", [needed("Give it a subject.")])


class ConversationForm(PageForm):
    held_on = DayField("When you spoke", [needed("Give the date.")])
    text = TextField(
        "What was said, and what was agreed",
        [needed()],
        readers="the panel and the officers. The packet prints it",
    )
    share = BooleanField("Show it to the team too, so that the PI can put the record right")


@blueprint.route("", methods=BOTH)
def index(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    if access.proposal.cycle is None:
        raise NotFound
    addressed = discussions.audiences_addressed(access)
    # Among several none is chosen in advance, so that nothing reaches the team by oversight.
    form = ThreadForm(audience=addressed[0] if len(addressed) == 1 else None)
    form.audience.choices = [
        SelectChoice(each, "{}: {}".format(*AUDIENCES[each])) for each in addressed
    ]

    def action() -> str:
        audience = ThreadAudience(form.audience.data)
        return _url_of(
            discussions.start_thread(actor(), number, audience, form.subject.data, form.text.data)
        )

    return submit(form, action) or render_proposal(
        access,
        "review/discussions/index.html",
        form=form,
        audiences=AUDIENCES,
        is_let_in=bool(discussions.audiences_read(access)),
        is_team=access.on_team,
        can_note=access.can(Right.CHAIR) and access.proposal.cycle.is_open,
        threads=[
            (each, discussions.awaits_answer(access, each))
            for each in discussions.threads_for(access)
        ],
    )


@blueprint.route("/<any(readers, officers, team):audience>/<int:thread_number>", methods=BOTH)
def thread(number: int, audience: str, thread_number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    shown = discussions.thread_of(access, ThreadAudience(audience), thread_number)
    form = ReplyForm()
    form.text.readers = AUDIENCES[shown.audience][1]

    def action() -> str:
        discussions.reply(actor(), number, shown.audience, thread_number, form.text.data)
        return _url_of(shown) + "#latest"

    return submit(form, action) or render_proposal(
        access,
        "review/discussions/thread.html",
        form=form,
        audiences=AUDIENCES,
        thread=shown,
        is_team=access.on_team,
        posts=[(post, discussions.author_of(access, post)) for post in shown.posts],
        can_reply=discussions.can_reply(access, shown),
    )


@blueprint.route("/conversation", methods=BOTH)
def note_conversation(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    form = ConversationForm(held_on=today_in(access.proposal.round))

    def action() -> str:
        return _url_of(
            discussions.note_conversation(
                actor(), number, form.held_on.data, form.text.data, share=form.share.data
            )
        )

    return ask(
        access,
        form,
        action,
        title="Note a conversation with the PI",
        explanation="A note commits the team to nothing. For that, ask for a revision or make it "
        "a condition.",
        button="Save the note",
        done="The note is saved.",
    )


def _url_of(shown: Thread) -> str:
    return url_for(
        ".thread", number=shown.proposal_id, audience=shown.audience, thread_number=shown.number
    )
