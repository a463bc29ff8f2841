"""A round's meetings, and the agenda of each."""

from flask import render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms.fields import SelectChoice

from app.models.proposals import Proposal
from app.web.core.fields import CheckboxesField, LineField, needed
from app.web.core.forms import BOTH, EditForm, Facts, PageForm, act, submit
from app.web.core.guard import actor
from app.web.core.times import LocalTimeField
from app.web.review.meetings.routes import blueprint
from app.workflow.review.meetings import agenda, scheduling
from app.workflow.review.meetings.lookup import Panel, panel_of
from app.workflow.review.panel.packets import has_meeting_packet

_MEETINGS = "/rounds/<int:round_id>/meetings"
_MEETING = f"{_MEETINGS}/<int:meeting_id>"


class MeetingForm(PageForm):
    title = LineField(
        "Name",
        [needed("Give it a name.")],
        description="Name no proposal: panelists in conflict see this too.",
    )
    starts_at = LocalTimeField(
        "Starts", [needed("Give a date and a time.")], description="In the round's time zone."
    )
    place = LineField("Room or link")

    def plan(self, panel: Panel) -> scheduling.Plan:
        starts_at = self.starts_at.instant(panel.round.zone)
        return scheduling.Plan(self.title.data, starts_at, self.place.data)


class ChangeForm(MeetingForm, EditForm):
    pass


class ItemsForm(PageForm):
    numbers = CheckboxesField("Proposals that are with the panel", coerce=int)


@blueprint.route(_MEETINGS, methods=BOTH)
def index(round_id: int) -> ResponseReturnValue:
    panel, form = panel_of(actor(), round_id), MeetingForm()

    def action() -> str:
        meeting = scheduling.call_meeting(actor(), round_id, form.plan(panel))
        return _agenda_url(round_id, meeting.id)

    return submit(form, action) or render_template(
        "review/meetings/index.html",
        form=form,
        round=panel.round,
        panel=panel,
        meetings=scheduling.meetings_of(panel),
    )


@blueprint.route(_MEETING, methods=BOTH)
def show(round_id: int, meeting_id: int) -> ResponseReturnValue:
    panel, form = panel_of(actor(), round_id), ItemsForm()
    meeting = scheduling.meeting_of(panel, meeting_id)
    form.numbers.choices = [_choice(each) for each in agenda.candidates_for(panel, meeting)]

    def action() -> str:
        agenda.add_items(actor(), round_id, meeting_id, form.numbers.data or [])
        return _agenda_url(round_id, meeting_id)

    return submit(form, action) or render_template(
        "review/meetings/show.html",
        form=form,
        panel=panel,
        meeting=meeting,
        can_run=panel.runs(meeting) and not meeting.closed_at,
        entries=agenda.agenda_of(panel, meeting),
        has_packet=has_meeting_packet(actor(), meeting),
    )


@blueprint.route(f"{_MEETING}/edit", methods=BOTH)
def edit(round_id: int, meeting_id: int) -> ResponseReturnValue:
    panel = panel_of(actor(), round_id)
    meeting = scheduling.meeting_to_run(panel, meeting_id)
    form = ChangeForm.editing(
        lambda: {
            "title": meeting.title,
            "starts_at": meeting.starts_at.astimezone(panel.round.zone),
            "place": meeting.place,
        }
    )

    def action() -> str:
        plan = form.plan(panel)
        scheduling.change_meeting(actor(), round_id, meeting_id, plan)
        return _agenda_url(round_id, meeting_id)

    return submit(form, action, done="The meeting is changed.") or render_template(
        "review/meetings/edit.html", form=form, panel=panel, meeting=meeting
    )


@blueprint.post(f"{_MEETING}/items/<int:number>/up")
def move_up(round_id: int, meeting_id: int, number: int) -> ResponseReturnValue:
    def action() -> str:
        agenda.move_item_up(actor(), round_id, meeting_id, number)
        return _agenda_url(round_id, meeting_id) + f"#item-{number}"

    return act(action)


@blueprint.post(f"{_MEETING}/items/<int:number>/remove")
def remove(round_id: int, meeting_id: int, number: int) -> ResponseReturnValue:
    def action() -> str:
        agenda.remove_item(actor(), number, meeting_id)
        return _agenda_url(round_id, meeting_id)

    return act(action, done="It is off the agenda.")


@blueprint.route(f"{_MEETING}/close", methods=BOTH)
def close(round_id: int, meeting_id: int) -> ResponseReturnValue:
    panel, form = panel_of(actor(), round_id), PageForm()
    meeting = scheduling.meeting_to_run(panel, meeting_id)

    def action() -> str:
        scheduling.close_meeting(actor(), round_id, meeting_id)
        return _agenda_url(round_id, meeting_id)

    def shown() -> Facts:
        chaired = (each.item for each in agenda.agenda_of(panel, meeting) if each.is_chaired)
        return {
            item.cycle.proposal.reference: item.cycle.proposal.title
            + (", with its open vote" if item.is_voting else "")
            for item in chaired
            if not item.closed_at
        }

    return submit(form, action, shown=shown, done="The meeting is closed.") or render_template(
        "review/meetings/close.html", form=form, panel=panel, meeting=meeting, open_items=shown()
    )


def _choice(proposal: Proposal) -> SelectChoice:
    level = proposal.cycle and proposal.cycle.risk_level
    label = f"{proposal.reference}: {proposal.title}" + (f" ({level} risk)" if level else "")
    return SelectChoice(str(proposal.id), label)


def _agenda_url(round_id: int, meeting_id: int) -> str:
    return url_for(".show", round_id=round_id, meeting_id=meeting_id)
