"""A value that a form carries for the server, and that its user cannot alter."""

from typing import Any

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer
from wtforms import HiddenField


class SignedField(HiddenField):
    def _value(self) -> str:
        return signed(self.data)

    def process_formdata(self, valuelist: list[str]) -> None:
        text = "".join(valuelist[:1])
        self.data: Any = unsigned(text)
        if text and self.data is None:
            raise ValueError("This form is damaged. Open it again.")


def signed(value: Any) -> str:
    return "" if value is None else _serializer().dumps(value)


def unsigned(text: str) -> Any:
    """None if it is empty, or is not as it was signed."""
    try:
        return _serializer().loads(text) if text else None
    except BadData:
        return None


def _serializer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="form value")
