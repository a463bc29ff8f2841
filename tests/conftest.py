import os
import shutil
import sys
from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import ClassVar

import pytest
from click.testing import CliRunner
from hypothesis import settings as hypothesis_settings
from jinja2 import FileSystemBytecodeCache
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule

from app.cli import main
from app.factory import create_core
from app.models.accounts import Scope
from app.services.application import Application
from app.services.database import db, transaction
from app.services.schema import migrate
from app.web import create_app
from app.workflow.accounts.passwords import hash_password
from app.workflow.accounts.tokens import create_token, tokens_of
from config import Settings
from tests.support.accounts import signed_in_client
from tests.support.client import ApiClient, Client
from tests.support.desk import PASSWORD, build_desk
from tests.support.mail import mail_server  # noqa: F401
from tests.support.postgresql import cluster, programs

# Each test has an app of its own, and need not compile the templates again.
TEMPLATE_CACHE = FileSystemBytecodeCache()


class ReusedRule(Rule):
    """Nor the builders of its addresses, which take a fifth of a second."""

    _builders: ClassVar = {}

    def _compile_builder(self, append_unknown=True):
        key = (self.rule, repr(self.defaults), append_unknown)
        if key not in self._builders:
            self._builders[key] = super()._compile_builder(append_unknown)
        return self._builders[key]


Application.url_rule_class = ReusedRule


class ReusedStatements(LRUCache):
    """Nor its SQL. A key begins with the dialect, of which each engine has its own instance."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


STATEMENT_CACHE = ReusedStatements(1000)

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None
)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Count a skipped test as a failure.")
    parser.addoption("--postgresql", action="store_true", help="Run the app on PostgreSQL.")


def pytest_collection_modifyitems(items):
    """The longest go first, so that no core idles at the end."""
    items.sort(key=lambda item: item.path.name != "test_state_machine.py")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _no_models_in_the_quick_tier(request, monkeypatch):
    """As on a clean checkout, even where the full tier has installed them."""
    if not request.node.get_closest_marker("full"):
        monkeypatch.setitem(sys.modules, "transformers", None)


@pytest.fixture
def models_seem_installed(monkeypatch):
    """For a test that offers a pretrained model, and runs none."""
    monkeypatch.setattr("app.workflow.evidence.audits.find_spec", lambda name: name)


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real public files. Mark a test that needs it `full`."""
    folder = os.environ.get("ESR_REFERENCE_DATA")
    if not folder:
        pytest.skip("ESR_REFERENCE_DATA is not set.")
    return Path(folder).resolve()


@pytest.fixture
def esr():
    """Run the command in this process: `esr("deconvolve", path, "--json").stdout`."""
    return lambda *arguments: CliRunner().invoke(
        main, [str(each) for each in arguments], catch_exceptions=False
    )


@pytest.fixture(scope="session")
def postgresql():
    """A throwaway PostgreSQL server. Mark a test that needs it `full`."""
    if not programs():
        pytest.skip("PostgreSQL is not installed.")
    with cluster(durable=False) as started:
        yield started


@pytest.fixture
def postgresql_url(postgresql):
    """An empty database."""
    with postgresql.database() as url:
        yield url


@pytest.fixture(scope="session")
def blank_installation(tmp_path_factory, request):
    """A data folder, a password hash that fits its keys, and the address of its database."""
    url = None
    if request.config.getoption("--postgresql"):
        url = request.getfixturevalue("postgresql").create_database()
    app = create_app(Settings(data_dir=tmp_path_factory.mktemp("blank"), database_url=url))
    migrate(app)
    with app.app_context():
        password_hash = hash_password(PASSWORD)
        db.engine.dispose()
    return app.config["SETTINGS"].data_dir, password_hash, url


@pytest.fixture
def settings(blank_installation, tmp_path, request):
    """Override this, with `settings.model_copy(update=...)`, to run the app with other settings."""
    folder, _, blank_url = blank_installation
    shutil.copytree(folder, tmp_path / "data")
    copy = request.getfixturevalue("postgresql").database(blank_url) if blank_url else nullcontext()
    with copy as url:
        yield Settings(data_dir=tmp_path / "data", database_url=url)


@pytest.fixture
def migrated_at(blank_installation, tmp_path):
    """Settings for a test that chooses its database: an empty one's address, or None for SQLite."""

    def migrated(url):
        shutil.copytree(blank_installation[0] / "keys", tmp_path / "data" / "keys")
        blank = create_core(settings := Settings(data_dir=tmp_path / "data", database_url=url))
        migrate(blank)
        with blank.app_context():
            db.engine.dispose()
        return settings

    return migrated


@pytest.fixture
def app(settings):
    """The app on a database of its own, with its context pushed."""
    app = create_app(settings)
    app.testing, app.test_client_class = True, Client
    app.jinja_env.bytecode_cache = TEMPLATE_CACHE
    with app.app_context():
        db.engine.update_execution_options(compiled_cache=STATEMENT_CACHE)
        yield app
        db.session.close()
        db.engine.dispose()


@pytest.fixture
def desk(app, blank_installation):
    with transaction():
        return build_desk(password_hash=blank_installation[1])


@pytest.fixture
def client_of(app):
    """A test client that is signed in as someone, or with None as nobody."""
    return partial(signed_in_client, app)


@pytest.fixture
def api_of(app):
    """A client of the API with a new token of someone's, by default with every scope."""

    def with_token(user, *scopes, life=timedelta(days=1)):
        name = f"Token {len(tokens_of(user))}"
        return ApiClient(app, create_token(user, name, scopes or set(Scope), life))

    return with_token
