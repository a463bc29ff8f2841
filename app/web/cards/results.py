"""A model card's table of results."""

from typing import Any

from flask import request
from flask.typing import ResponseReturnValue
from wtforms import FieldList, Form, FormField

from app.errors import NotFound
from app.evidence.cards.card import MAX_ANSWER_LENGTH, Result
from app.evidence.cards.forms import RESULTS
from app.web.cards.routes import blueprint, card_url, render_card
from app.web.common.arguments import number_asked
from app.web.common.fields import LineField
from app.web.common.forms import BOTH, EditForm, submit
from app.web.common.guard import actor
from app.workflow.artifacts.cards import writing
from app.workflow.artifacts.cards.working_copy import card_in, open_card

_ROWS_A_PAGE = 50
_SPARE_ROWS = 3


class CellField(LineField):
    limit = MAX_ANSWER_LENGTH


class RowForm(Form):
    metric = CellField("Metric")
    value = CellField("Value")
    dataset = CellField("Data set")
    group = CellField("Group")


class ResultsForm(EditForm):
    rows = FieldList(FormField(RowForm), max_entries=_ROWS_A_PAGE)


@blueprint.route("/results", methods=BOTH)
def results(number: int, artifact_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    if RESULTS not in copy.card.form.questions:
        raise NotFound
    saved = copy.card.results
    last_page = len(saved) // _ROWS_A_PAGE + 1
    page = max(number_asked("page") or 1, 1)
    if page > last_page + 1:
        raise NotFound
    start = (page - 1) * _ROWS_A_PAGE

    def load() -> dict[str, Any]:
        rows = [*card_in(copy.artifact).results[start:], *[Result()] * _SPARE_ROWS]
        return {"rows": [dict(row) for row in rows[:_ROWS_A_PAGE]]}

    form = ResultsForm.editing(load)

    def save() -> None:
        typed = [Result(**row) for row in form.rows.data]
        writing.save_results(actor(), number, artifact_id, typed, start)

    def action() -> str:
        if "more" in request.form:
            count = len(open_card(actor(), number, artifact_id).card.results)
            return card_url(copy, "cards.results", page=count // _ROWS_A_PAGE + 1)
        return card_url(copy, "cards.section", key=copy.card.form.section_of[RESULTS].key)

    return submit(form, action, autosave=save, done="The results are saved.") or render_card(
        copy, "results", form=form, start=start, page=page, has_more=page < last_page
    )
