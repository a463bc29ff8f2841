"""The chair's steps on many proposals: seeing what would happen, and confirming."""

from dataclasses import dataclass

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField
from wtforms.fields import SelectChoice

from app.models.rounds import Round
from app.services.database import is_writing, locking
from app.services.templating import counted, moment, words
from app.web.core.arguments import numbers_in, numbers_posted
from app.web.core.bulk import bulk
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, submit
from app.web.core.guard import actor
from app.web.review.board.routes import arguments_of, blueprint, view_asked
from app.workflow.core.access import Right, authorize_round
from app.workflow.review.board.rows import rows_of
from app.workflow.review.board.steps import STEPS, Candidate, Instruction, preview_step, take_step
from app.workflow.review.meetings.lookup import panel_of
from app.workflow.review.meetings.scheduling import meetings_of


class StepForm(PageForm):
    acts_on_ticked = True

    def instruction(self) -> Instruction:
        return Instruction()


class RulingForm(StepForm):
    ruling = RadioField(
        "Your ruling on each request of the ticked proposals",
        choices=[SelectChoice("accept", "Accept"), SelectChoice("refuse", "Refuse")],
        default="accept",
    )
    note = TextField("Note", description="Needed if you refuse.", readers="each team")

    def instruction(self) -> Instruction:
        return Instruction(self.note.data, accept=self.ruling.data == "accept")


class AgendaForm(StepForm):
    meeting = RadioField("Meeting", [needed("Choose a meeting.")])

    def instruction(self) -> Instruction:
        return Instruction(meeting_id=int(self.meeting.data))


class GoForm(StepForm):
    reasons = TextField(
        "The panel's reasons",
        [needed("Give the panel's reasons.")],
        description="The same words go with each proposal. Name no reader.",
        readers="the officer, and each team in its letter",
        default="The panel has reviewed the proposal and its statement, and sees nothing that "
        "stands in the way of a go.",
    )

    def instruction(self) -> Instruction:
        return Instruction(self.reasons.data)


@dataclass(frozen=True)
class Words:
    title: str
    explanation: str
    button: str
    done: str
    form: type[StepForm] = StepForm


STEP_WORDS = {
    "rule": Words(
        "Rule on exceptions",
        "Each team is told of your ruling, and its letter prints the reason for an exception that "
        "you accept. To accept only some of a team's requests, open its proposal.",
        "Record the rulings",
        "Ruled on the exceptions of {}.",
        RulingForm,
    ),
    "remind": Words(
        "Remind readers",
        "Each of these readers gets a notice, with the date on which their review is due.",
        "Send the reminders",
        "Reminded the readers of {}.",
    ),
    "agenda": Words(
        "Put on an agenda",
        "They go to the end of the agenda. Every panelist free of conflict is told, and can then "
        "read them.",
        "Add to the agenda",
        "Put {} on the agenda.",
        AgendaForm,
    ),
    "recommend": Words(
        "Recommend the unanimous gos",
        "Each goes to the officers as a go without conditions. Its readers agree, and it meets "
        "the gate. Until the decision, you can send any of them back.",
        "Recommend a go",
        "Recommended a go for {}.",
        GoForm,
    ),
}


@blueprint.route(f"/board/<any({', '.join(STEPS)}):step>", methods=BOTH, endpoint="step")
@bulk(*BOTH)
def take(round_id: int, step: str) -> ResponseReturnValue:
    """With no proposal named in the address, it offers all that the view has."""
    round_, view = authorize_round(actor(), round_id, Right.CHAIR), view_asked()
    wording, ticked = STEP_WORDS[step], set(numbers_posted("number"))
    form, back = wording.form(), url_for(".index", round_id=round_id, **arguments_of(view))
    meetings = _offer_meetings(form, round_) if isinstance(form, AgendaForm) else {}
    rows = rows_of(actor(), round_)
    named = numbers_in(request.args, "number")
    offered = {*(named or (row.number for row in view.of(rows))), *ticked}
    candidates: list[Candidate] = []

    def shown() -> Facts:
        candidates[:] = preview_step(actor(), round_id, step, ticked if is_writing() else offered)
        return meetings | dict(map(_fact_of, candidates))

    def action() -> str:
        take_step(actor(), round_id, step, ticked, form.instruction())
        return back

    done = wording.done.format(counted(len(ticked), "proposal"))
    with locking(STEPS[step].lock):
        response = submit(form, action, shown=shown, done=done)
    return response or render_template(
        "review/board/step.html",
        round=round_,
        words=wording,
        form=form,
        back=back,
        lacks_meeting=isinstance(form, AgendaForm) and not meetings,
        page=f"panel.{'rule' if step == 'rule' else 'index'}",
        rows={row.number: row for row in rows},
        possible=[each for each in candidates if not each.obstacle],
        blocked=[each for each in candidates if each.obstacle],
        were_named=bool(named),
        ticked=ticked if request.method == "POST" else offered,
    )


def _offer_meetings(form: AgendaForm, round_: Round) -> dict[str, str]:
    """Gives the facts of the meetings that it offers."""
    meetings = [each for each in meetings_of(panel_of(actor(), round_.id)) if not each.closed_at]
    labels = {each.id: f"{each.title}, {moment(each.starts_at, round_.zone)}" for each in meetings}
    form.meeting.choices = [SelectChoice(str(key), label) for key, label in labels.items()]
    if len(meetings) == 1 and request.method == "GET":
        form.meeting.data = str(meetings[0].id)
    return {f"Meeting {key}": label for key, label in labels.items()}


def _fact_of(candidate: Candidate) -> tuple[str, str]:
    proposal, cycle = candidate.access.proposal, candidate.access.proposal.cycle
    risk = words(cycle.risk_level) if cycle and cycle.risk_level else "Not rated"
    heading = f"{proposal.title}. Revision {proposal.revision_number}. Risk: {risk}."
    lines = (f"{label}: {text}" for label, text in candidate.lines)
    return proposal.reference, "\n".join([heading, *lines, candidate.obstacle])
