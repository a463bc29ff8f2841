"""A real installation to put under strain, and the check that it lost nothing."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import sqlalchemy as sa

from app.models.proposals import Proposal
from app.services.application import current_settings
from app.services.database import db, transaction
from app.services.schema import migrate
from app.web import create_app
from app.workflow.accounts.passwords import hash_password
from benchmarks.visiting import Receipt
from config import Settings
from tests.support.desk import PASSWORD, Desk, build_desk
from tests.support.server import ESR, environment_for, eventually, free_port


@contextmanager
def open_desk() -> Iterator[Desk]:
    """On SQLite, or on the empty database that BENCHMARK_DATABASE_URL names."""
    with TemporaryDirectory() as folder:
        url = os.environ.get("BENCHMARK_DATABASE_URL")
        app = create_app(Settings(data_dir=Path(folder), database_url=url))
        migrate(app)
        with app.app_context():
            with transaction():
                desk = build_desk(hash_password(PASSWORD))
            yield desk


class Server:
    """`esr serve` on the open installation. It keeps its address from one start to the next."""

    def __init__(self, **settings: str) -> None:
        self._settings, self._port = settings, free_port()
        self.address = f"http://127.0.0.1:{self._port}"

    def __enter__(self) -> Server:
        self.start()
        return self

    def __exit__(self, *_error: object) -> None:
        started = [self.process, *self.process.children()]
        self.process.terminate()
        psutil.wait_procs(started, timeout=10)

    def start(self) -> None:
        command = [ESR, "serve", "--port", str(self._port)]
        environment = _environment() | {"ESR_LOG_LEVEL": "ERROR"} | self._settings
        self.process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        eventually(self._is_listening)

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


def _environment() -> dict[str, str]:
    return environment_for(current_settings().data_dir, current_settings().database_url)


def lost(receipts: list[Receipt]) -> int:
    """How many were not submitted exactly once, with all that was typed."""

    def is_kept(receipt: Receipt) -> bool:
        proposal = db.session.get(Proposal, receipt.number, populate_existing=True)
        if proposal is None or proposal.revision_number != 1:
            return False
        content = proposal.revision.content
        stored = (content.details.abstract, content.statement.risks[0].commitment)
        return stored == (receipt.abstract, receipt.commitment)

    return sum(not is_kept(receipt) for receipt in receipts)


def count(model: type, *conditions: sa.ColumnElement[bool]) -> int:
    return db.session.scalar(sa.select(sa.func.count()).select_from(model).where(*conditions))


def verify_exit_code() -> int:
    return subprocess.run([ESR, "verify"], env=_environment(), stdout=sys.stderr).returncode
