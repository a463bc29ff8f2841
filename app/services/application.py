"""A Flask app with an installation's database, files and keys, but no pages or workflow."""

from typing import Any

from flask import Flask, current_app

from app.services import clock, database
from app.services.keys import read_key
from app.services.resources import STATIC, TEMPLATES
from config import Settings

FILES_LOCK = "files.lock"


class Application(Flask):
    def log_exception(self, exc_info: Any) -> None:
        """Flask's own line has the request's path, which may hold a one-time link."""
        self.logger.error("The request failed.", exc_info=exc_info)


def create_storage(settings: Settings) -> Flask:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    # If a backup run by root were the first to make this file, the server could not open it.
    (settings.data_dir / FILES_LOCK).open("a").close()
    app = Application("app", template_folder=TEMPLATES, static_folder=STATIC)
    app.config.update(SETTINGS=settings, SECRET_KEY=read_key(settings, "session"))
    database.init_app(app, settings.database)
    if (engine := app.extensions["engine"]).dialect.name == "postgresql":
        clock.follow(engine)
    return app


def current_settings() -> Settings:
    settings: Settings = current_app.config["SETTINGS"]
    return settings
