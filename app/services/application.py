"""A Flask app that reaches an installation's database, files and keys, and knows no rule."""

from collections.abc import MutableMapping
from typing import Any

from flask import Flask, current_app
from flask.templating import Environment

from app.services import database
from app.services.keys import read_key
from app.services.resources import STATIC, TEMPLATES
from config import Settings

FILES_LOCK = "files.lock"


class Templates(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Jinja's own is a chain of maps, which is slow to walk at every include and import."""
        return {**self.globals, **(d or {})}


class Application(Flask):
    jinja_environment = Templates

    def log_exception(self, exc_info: Any) -> None:
        """Flask's own line has the request's path, which may hold a one-time link."""
        self.logger.error("The request failed.", exc_info=exc_info)


def create_storage(settings: Settings) -> Flask:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Made at the first start, so that a backup run by root does not come to own it.
    (settings.data_dir / FILES_LOCK).open("a").close()
    app = Application("app", template_folder=TEMPLATES, static_folder=STATIC)
    app.config.update(SETTINGS=settings, SECRET_KEY=read_key(settings, "session"))
    database.init_app(app, settings.database)
    return app


def current_settings() -> Settings:
    settings: Settings = current_app.config["SETTINGS"]
    return settings
