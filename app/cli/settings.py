"""Reading the settings for a command."""

import os
from typing import Any

from flask import Flask
from pydantic import ValidationError

from app.errors import InputError
from app.factory import create_core
from app.services.schema import migrate
from config import Settings


def load_settings(**defaults: Any) -> Settings:
    """The environment's settings, with a command's own defaults for what it leaves unset."""
    unset = {name: each for name, each in defaults.items() if not os.getenv(f"ESR_{name.upper()}")}
    try:
        return Settings(**unset)
    except ValidationError as error:
        first = error.errors()[0]
        name = f"ESR_{str(first['loc'][0]).upper()}" if first["loc"] else "A setting"
        raise InputError(f"{name} is not valid: {first['msg']}") from error


def is_installed(settings: Settings) -> bool:
    return bool(settings.database_url) or (settings.data_dir / "esr.sqlite3").exists()


def existing_settings() -> Settings:
    """For a command that must not mistake a wrong folder for an empty installation."""
    settings = load_settings()
    if not is_installed(settings):
        raise InputError(
            f"{settings.data_dir} holds no installation. "
            "Set ESR_DATA_DIR, and for PostgreSQL ESR_DATABASE_URL."
        )
    return settings


def open_installation() -> Flask:
    app = create_core(load_settings())
    migrate(app)
    return app
