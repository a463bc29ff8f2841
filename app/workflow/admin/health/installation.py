"""Checks that read the database."""

import stat
from datetime import timedelta

import sqlalchemy as sa

from app.errors import InputError
from app.models.accounts import User
from app.models.base import now
from app.models.core import Job, JobState, Link, Worker
from app.services.database import OUTAGES, db, is_sqlite, reason_for
from app.services.keys import key_paths
from app.services.schema import is_current
from app.services.templating import counted
from app.workflow.admin.health.findings import Finding, fault, ok, warning
from app.workflow.admin.health.mail import mail_counts
from app.workflow.core.history.chain import REGISTER, Sealer
from config import Settings

_WORKER_SILENCE = timedelta(minutes=1)


def check_database(_settings: Settings) -> Finding:
    try:
        if not is_current(db.session.connection()):
            return warning("It is not up to date. The next `esr serve` migrates it.")
    except InputError as error:
        return fault(str(error))
    except (*OUTAGES, sa.exc.DatabaseError) as error:
        return fault(f"It cannot be opened: {reason_for(error)}")
    return ok(f"{'SQLite' if is_sqlite() else 'PostgreSQL'} answers, and is up to date.")


def check_keys(settings: Settings) -> Finding:
    keys = {path.name: path for path in key_paths(settings)}
    folder = settings.data_dir / "keys"
    advice = f"Put the folder {folder} back from a backup."
    if "password" not in keys and db.session.scalar(
        sa.select(sa.exists().where(User.password != ""))
    ):
        return fault(f"The password key is missing, so nobody can sign in. {advice}")
    if first := db.session.get(Link, (REGISTER, 1)):
        if "history" not in keys:
            return fault(f"The history key is missing, so nothing can be verified. {advice}")
        if Sealer().seal(REGISTER, 1, first.changes, "") != first.seal:
            return fault(f"The history key does not fit this database. {advice}")
    if folder.stat().st_mode & stat.S_IRWXO:
        return warning(f"Other users of this machine can open {folder}. Run chmod 700 on it.")
    return ok("They are private, and fit the database.")


def check_workers(_settings: Settings) -> Finding:
    living = sa.select(Worker.host).where(Worker.seen_at > now() - _WORKER_SILENCE)
    if not (hosts := db.session.scalars(living).all()):
        return warning("None is running, so letters, mail and computations wait.")
    return ok(f"{counted(len(hosts), 'worker')}, on {', '.join(sorted(set(hosts)))}.")


def check_jobs(_settings: Settings) -> Finding:
    def count(state: JobState) -> int:
        return db.session.scalar(sa.select(sa.func.count(Job.id)).filter_by(state=state)) or 0

    waiting, failed = count(JobState.WAITING), count(JobState.FAILED)
    if failed:
        return warning(f"{waiting:,} waiting, and {failed:,} failed. An admin can try those again.")
    return ok(f"{waiting:,} waiting, and none failed.")


def check_outbox(_settings: Settings) -> Finding:
    queued, retrying, failed = mail_counts()
    if retrying or failed:
        return warning(f"{queued:,} waiting, {retrying:,} to be tried again, {failed:,} given up.")
    return ok(f"{queued:,} waiting, and none failed.")
