"""The pages. Each module or package here that has a `blueprint` is part of the app."""

from importlib import import_module
from pkgutil import iter_modules

from flask import Flask

from app import api
from app.services.application import create_core
from app.web.common import answers, failures, guard, rendering, sign_in
from config import Settings


def create_app(settings: Settings) -> Flask:
    app = create_core(settings)
    for part in (rendering, answers, guard, sign_in, failures):
        part.init_app(app)
    for module in iter_modules(__path__):
        if blueprint := getattr(import_module(f"{__name__}.{module.name}"), "blueprint", None):
            app.register_blueprint(blueprint)
    # A token is never sent by a browser unasked, so no other site can forge a call.
    app.register_blueprint(guard.csrf.exempt(api.blueprint))
    return app
