"""A cookie by which the sign-in limit tells a person's own browser from a stranger's."""

from datetime import timedelta
from secrets import token_hex

from flask import Response, after_this_request, current_app, request
from itsdangerous import BadData, URLSafeSerializer

from app.models.accounts import User

_LIFE = timedelta(days=365)
_MOST_ACCOUNTS = 5


def known_browser() -> dict[str, str]:
    try:
        return dict(_serializer().loads(request.cookies.get(_cookie_name(), "")))
    except BadData:
        return {}


def remember_browser(user: User) -> None:
    names = known_browser()
    names[user.session_key] = names.pop(user.session_key, token_hex(16))
    value = _serializer().dumps(list(names.items())[-_MOST_ACCOUNTS:])

    @after_this_request
    def set_cookie(response: Response) -> Response:
        secure = current_app.config["SESSION_COOKIE_SECURE"]
        response.set_cookie(
            _cookie_name(), value, _LIFE, secure=secure, httponly=True, samesite="Lax"
        )
        return response


def _cookie_name() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}_browser"


def _serializer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="known browser")
