"""The rows in which the chair, and then the officer, write conditions."""

from wtforms import BooleanField, DateField, FieldList, Form

from app.models.panel import Terms
from app.web.common.fields import TextField, needed


class ConditionForm(Form):
    text = TextField("What the team must do", [needed()], readers="the team, in the letter")
    due_on = DateField("Due on", [needed("Give a due date.")])
    holds_payment = BooleanField("Hold back part of the money until it is met", default=True)


def terms_from(rows: FieldList) -> list[Terms]:
    return [Terms(**row) for row in rows.data]
