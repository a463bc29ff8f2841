"""The rows in which the chair, and then the officer, write conditions."""

from wtforms import BooleanField

from app.models.review.panel import Terms
from app.web.core.fields import DayField, TextField, needed
from app.web.core.forms import Row, Rows


class ConditionForm(Row):
    text = TextField("What the team must do", [needed()], readers="the team, in the letter")
    due_on = DayField("Due on", [needed("Give a due date.")])
    holds_payment = BooleanField("Hold back part of the money until it is met", default=True)


def terms_from(rows: Rows) -> list[Terms]:
    return [Terms(**row.data) for row in rows]
