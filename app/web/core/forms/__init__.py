"""The one way in which pages take in forms and buttons. A view calls `submit`, `act` or `ask`."""

from app.web.core.confirming import confirm
from app.web.core.forms.base import PageForm, ReasonForm, with_fields
from app.web.core.forms.merging import EditForm
from app.web.core.forms.rows import Row, Rows
from app.web.core.forms.submitting import Outcome, act, ask, submit
from app.web.core.shown import Facts

BOTH = ["GET", "POST"]

__all__ = [
    "BOTH",
    "EditForm",
    "Facts",
    "Outcome",
    "PageForm",
    "ReasonForm",
    "Row",
    "Rows",
    "act",
    "ask",
    "confirm",
    "submit",
    "with_fields",
]
