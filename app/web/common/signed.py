"""A value that a form carries for the server, and that its user cannot alter."""

from typing import Any

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer
from wtforms import HiddenField


class SignedField(HiddenField):
    def _value(self) -> str:
        return "" if self.data is None else _serializer().dumps(self.data)

    def process_formdata(self, valuelist: list[str]) -> None:
        self.data: Any = None
        try:
            if valuelist and valuelist[0]:
                self.data = _serializer().loads(valuelist[0])
        except BadData as error:
            raise ValueError("This form is damaged. Open it again.") from error


def _serializer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="form value")
