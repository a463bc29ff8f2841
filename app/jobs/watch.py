"""Workers keep watch on each other, and take over the jobs of one that has died."""

import logging
import secrets
import socket
from collections import Counter
from datetime import datetime

from dbos import DBOS
from sqlalchemy import delete, select, update

from app.models.base import now
from app.models.core import Job, Worker
from app.services import locks
from app.services.database import db, transaction

logger = logging.getLogger(__name__)

BEAT_SECONDS = 3.0
# A worker is dead once it has missed this many of the watcher's own heartbeats. So clocks need
# not agree, and nobody is taken for dead merely because the database was down.
_SILENT_BEATS = 5
_LOCK = locks.on_name("workers")


class Watch:
    """One worker's heartbeat, and its check on the heartbeats of the others."""

    def __init__(self) -> None:
        self.worker_id = secrets.token_hex(8)
        self._silences: Counter[tuple[str, datetime]] = Counter()

    def report(self) -> None:
        with transaction(_LOCK):
            db.session.merge(Worker(id=self.worker_id, host=socket.gethostname(), seen_at=now()))

    def beat(self) -> None:
        self.report()
        # Read before the workers are, so that one who has only just joined is not missed.
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        living = self._living_workers()
        orphans = [each.workflow_id for each in running if each.executor_id not in living]
        # Only the worker with the lowest id takes over, so that no job is resumed twice.
        if orphans and min(living, default=None) == self.worker_id:
            logger.warning("Resuming the jobs of a worker that has stopped: %s.", len(orphans))
            DBOS.resume_workflows(orphans)

    def leave(self) -> None:
        """On a clean stop, let other workers take over the jobs at once, and count no crash."""
        with transaction(_LOCK):
            ours = update(Job).filter_by(worker_id=self.worker_id)
            db.session.execute(ours.values(worker_id=None))
            _remove(self.worker_id)

    def _living_workers(self) -> set[str]:
        sightings = db.session.execute(select(Worker.id, Worker.seen_at)).tuples()
        self._silences = Counter({each: self._silences[each] + 1 for each in sightings})
        living = set()
        for (worker_id, _), beats in self._silences.items():
            if beats > _SILENT_BEATS:
                _remove(worker_id)
            else:
                living.add(worker_id)
        return living


def _remove(worker_id: str) -> None:
    with transaction(_LOCK):
        db.session.execute(delete(Worker).filter_by(id=worker_id))
