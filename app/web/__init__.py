"""The pages. Each module here that has a `blueprint` is part of the app."""

from importlib import import_module
from pkgutil import walk_packages

from flask import Flask

from app import api
from app.factory import create_core
from app.web.core import answers, failures, guard, navigation, rendering, scope, sign_in
from config import Settings


def create_app(settings: Settings) -> Flask:
    app = create_core(settings)
    for part in (scope, rendering, navigation, answers, guard, sign_in, failures):
        part.init_app(app)
    modules = [import_module(each.name) for each in walk_packages(__path__, f"{__name__}.")]
    for blueprint in dict.fromkeys(each.blueprint for each in modules if "blueprint" in vars(each)):
        app.register_blueprint(blueprint)
    # A token is never sent by a browser unasked, so no other site can forge a call.
    app.register_blueprint(guard.csrf.exempt(api.blueprint))
    return app
