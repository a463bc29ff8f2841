"""A model card's table of results."""

from flask import request
from flask.typing import ResponseReturnValue

from app.errors import NotFound
from app.evidence.cards.card import MAX_ANSWER_LENGTH, Result
from app.evidence.cards.forms import RESULTS
from app.web.core.arguments import number_asked
from app.web.core.fields import LineField
from app.web.core.forms import BOTH, EditForm, Row, Rows, submit
from app.web.core.guard import actor
from app.web.evidence.cards.routes import blueprint, card_url, render_card
from app.workflow.evidence.cards import writing
from app.workflow.evidence.cards.working_copy import open_card

# Fewer than a form can hold, so that every page has room for more.
_ROWS_A_PAGE = 40


class CellField(LineField):
    limit = MAX_ANSWER_LENGTH


class RowForm(Row):
    metric = CellField("Metric")
    value = CellField("Value")
    dataset = CellField("Data set")
    group = CellField("Group")


class ResultsForm(EditForm):
    rows = Rows(RowForm)


@blueprint.route("/results", methods=BOTH)
def results(number: int, artifact_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    if RESULTS not in copy.card.form.questions:
        raise NotFound
    page = max(number_asked("page") or 1, 1)
    on_page = range((page - 1) * _ROWS_A_PAGE, page * _ROWS_A_PAGE)

    def stored() -> dict[str, Result]:
        """A posted form keeps its rows, even those that others have pushed to another page."""
        rows = enumerate(writing.results_by_key(copy.artifact).items())
        return {
            key: row
            for at, (key, row) in rows
            if at in on_page or f"rows-{key}-state" in request.form
        }

    form = ResultsForm.editing(
        lambda: {"rows": [{"key": key, **dict(row)} for key, row in stored().items()]}
    )
    if not (form.rows.drawn or form.is_submitted()):
        form.rows.add()

    def save() -> None:
        typed = {row.key: Result(**row.data) for row in form.rows}
        removed = {key: Result() for key in stored() if key not in typed}
        writing.save_results(actor(), number, artifact_id, typed | removed)

    def action() -> str:
        return card_url(copy, "cards.section", key=copy.card.form.section_of[RESULTS].key)

    return submit(form, action, autosave=save, done="The results are saved.") or render_card(
        copy, "results", form=form, page=page, has_more=len(copy.card.results) > on_page.stop
    )
