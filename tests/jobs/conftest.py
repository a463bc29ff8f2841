from pathlib import Path

import pytest

import app.jobs as jobs_package
from app.services import queue
from app.services.database import db, transaction


class Query:
    """A queued job that follows a script. See `samples/scripted.py`."""

    def __init__(self, folder, script, lane, account):
        self._folder, self._number = folder, len(list(folder.glob("script-*")))
        (folder / f"script-{self._number}").write_text(script)
        with transaction():
            if account:
                self._job = queue.enqueue_in_turn("scripted", self._number, account)
            else:
                self._job = queue.enqueue("scripted", self._number, lane)

    @property
    def job(self):
        db.session.refresh(self._job)
        return self._job

    @property
    def attempts(self):
        """The process in which each was made."""
        return [int(each) for each in self._read("attempts").split()]

    @property
    def failure(self):
        return self._read("failure")

    def _read(self, name):
        path = self._folder / f"{name}-{self._number}"
        return path.read_text() if path.exists() else ""


@pytest.fixture
def query(app, settings, monkeypatch):
    folders = [*jobs_package.__path__, str(Path(__file__).with_name("samples"))]
    monkeypatch.setattr(jobs_package, "__path__", folders)
    return lambda script="", lane=queue.Lane.QUICK, account=None: Query(
        settings.data_dir, script, lane, account
    )
