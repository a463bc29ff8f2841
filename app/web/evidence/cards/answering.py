"""The guided form: one section at a time, or only what is left."""

from collections.abc import Iterable
from typing import Any

from flask import flash, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, Form, FormField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.errors import NotFound
from app.evidence.cards.card import Answer
from app.evidence.cards.choices import Choice
from app.evidence.cards.forms import ABOUT_PEOPLE, Question
from app.evidence.cards.progress import applies, is_answered, progress_of
from app.services.templating import counted
from app.web.core.fields import TextField
from app.web.core.forms import BOTH, EditForm, submit, with_fields
from app.web.core.guard import actor
from app.web.evidence.cards.routes import blueprint, card_url, render_card
from app.workflow.evidence.cards import writing
from app.workflow.evidence.cards.working_copy import WorkingCopy, card_in, open_card

_YES_OR_NO = {"yes": True, "no": False}
_NOT_APPLICABLE = "not_applicable"


class AnswerForm(Form):
    text = TextField()
    not_applicable = BooleanField("This does not apply, and the box says why")

    def answer(self) -> Answer:
        return Answer(text=self.text.data, not_applicable=self.not_applicable.data)


class YesOrNoForm(Form):
    choice = RadioField(
        validators=[Optional()],
        choices=[SelectChoice(word, word.capitalize()) for word in _YES_OR_NO],
    )
    text = TextField("In what way? (optional)")

    def answer(self) -> Answer:
        return Answer(text=self.text.data, yes=_YES_OR_NO.get(self.choice.data))


class ChoiceForm(Form):
    """`_form_of` gives it the question's own fields."""

    def answer(self) -> Answer:
        ticked = self["choice"].data
        choice = Choice(ticked) if ticked in Choice else None
        return Answer(
            text=self["text"].data, choice=choice, not_applicable=ticked == _NOT_APPLICABLE
        )


def _form_of(question: Question) -> type[Form]:
    if not question.choices:
        return YesOrNoForm if question.yes_or_no else AnswerForm
    choices = [SelectChoice(each.value, each.sentence) for each in question.choices]
    choices.append(SelectChoice(_NOT_APPLICABLE, "This does not apply, and the box says why."))
    fields = {
        "choice": RadioField(question.label, [Optional()], choices=choices),
        "text": TextField(f"More on {question.label.lower()}"),
    }
    return with_fields(ChoiceForm, fields)


def _ticked(answer: Answer) -> str | None:
    if answer.yes is not None:
        return "yes" if answer.yes else "no"
    if answer.choice:
        return answer.choice.value
    return _NOT_APPLICABLE if answer.not_applicable else None


@blueprint.route("/sections/<key>", methods=BOTH)
def section(number: int, artifact_id: int, key: str) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    keys = [each.key for each in copy.card.form.sections]
    if key not in keys:
        raise NotFound
    chosen, following = copy.card.form.sections[keys.index(key)], keys[keys.index(key) + 1 :]
    form, questions = _form_for(copy, chosen.questions, _shown(copy, chosen.questions))

    def save() -> None:
        writing.save_answers(actor(), number, artifact_id, _answers(form, questions))

    def action() -> str:
        return card_url(copy, "cards.section", key=following[0]) if following else card_url(copy)

    return submit(form, action, autosave=save, done=f"{chosen.title}: saved.") or render_card(
        copy, "section", form=form, questions=questions, section=chosen, is_last=not following
    )


@blueprint.route("/remaining", methods=BOTH)
def remaining(number: int, artifact_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    every = copy.card.form.questions.values()
    unanswered = [each for each in every if not is_answered(copy.card, each)]
    form, questions = _form_for(copy, every, _shown(copy, unanswered))

    def save() -> None:
        writing.save_answers(actor(), number, artifact_id, _answers(form, questions))

    def action() -> str:
        if left := len(progress_of(open_card(actor(), number, artifact_id).card).unanswered):
            flash(f"Saved, with {counted(left, 'question')} still to answer.")
            return card_url(copy, "cards.remaining")
        flash(f"{copy.artifact.title} is complete.")
        return url_for("evidence.index", number=number)

    return submit(form, action, autosave=save) or render_card(
        copy, "remaining", form=form, questions=questions
    )


def _shown(copy: WorkingCopy, questions: Iterable[Question]) -> list[Question]:
    """Beside the question of whether it is about people, those that a yes would bring out."""
    listed = list(questions)
    may_change = any(each.key == ABOUT_PEOPLE for each in listed)
    card = copy.card
    return [
        each for each in listed if may_change or applies(card, each) or card.answer(each.key).text
    ]


def _form_for(
    copy: WorkingCopy, possible: Iterable[Question], shown: list[Question]
) -> tuple[Any, list[Question]]:
    """A posted form has the questions that it was drawn with, whatever has changed since."""
    if request.method == "POST":
        shown = [each for each in possible if f"answers-{each.key}-text" in request.form]
    # A question's key may be the name of something that every form has, such as "errors".
    fields = {
        f"to_{each.key}": FormField(_form_of(each), name=f"answers-{each.key}") for each in shown
    }

    def load() -> dict[str, Any]:
        answers = card_in(copy.artifact).answers.items()
        return {f"to_{key}": {**dict(each), "choice": _ticked(each)} for key, each in answers}

    return with_fields(EditForm, fields).editing(load), shown


def _answers(form: Any, questions: list[Question]) -> dict[str, Answer]:
    return {each.key: form[f"to_{each.key}"].form.answer() for each in questions}
