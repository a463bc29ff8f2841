"""The job that sends mail: on several workers, when it is cut off, and after an upgrade."""

import subprocess
import sys
import threading
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

from app.jobs.running import run_job
from app.models.base import now
from app.models.core import Job, JobState, Worker
from app.services import schema
from app.services.database import db, transaction
from app.workflow.accounts.registration import ask_to_reset_password
from app.workflow.admin.health.jobs import failed_jobs
from app.workflow.admin.health.mail import mail_counts, retry_mail, undelivered_mail
from app.workflow.inbox import sending
from tests.support.mail import drop_waiting_mail, invite_many, let_pass, recipients_of
from tests.support.server import environment_for, eventually


@pytest.fixture
def settings(settings, mail_server):
    return mail_server.settings(settings)


@pytest.mark.full
@pytest.mark.hosts
def test_two_workers_send_each_mail_once_and_a_kill_loses_none(desk, settings, mail_server):
    drop_waiting_mail()
    script = Path(__file__).with_name("samples") / "worker.py"
    environment = environment_for(settings.data_dir, settings.database_url)
    workers = []

    def start_worker():
        command = [sys.executable, "-P", script]
        workers.append(subprocess.Popen(command, env=environment | mail_server.environment()))

    def kill_both_at_the_sixtieth(message):
        if len(mail_server.received) == 60 and len(workers) == 2:
            for each in workers:
                each.kill()
            start_worker()

    mail_server.on_data = kill_both_at_the_sixtieth
    try:
        start_worker(), start_worker()
        eventually(lambda: db.session.scalar(sa.select(sa.func.count(Worker.id))) == 2)
        # Each wakes a job of its own, and both workers take some of those.
        expected = [*invite_many(100), *(each.email for each in desk.panelists)]
        for each in desk.panelists:
            ask_to_reset_password(each.email)
        eventually(lambda: set(recipients_of(mail_server.received)) == set(expected))
    finally:
        for each in workers:
            each.kill()
            each.wait()
    received = recipients_of(mail_server.take())
    assert len(set(received[:61])) == 61
    assert max(Counter(received).values()) == 2
    assert len(received) <= len(expected) + sending.LARGEST_BATCH


def test_a_worker_that_stops_first_records_what_it_has_sent(app, desk, mail_server):
    drop_waiting_mail()
    invite_many(3)

    def stop():
        with app.app_context():
            sending.stop_sending()

    def stop_meanwhile(message):
        stopping.start()
        eventually(lambda: app.extensions["mail_switch"].is_stopping)

    stopping, mail_server.on_data = threading.Thread(target=stop), stop_meanwhile
    waiting = sa.select(Job.id).filter_by(state=JobState.WAITING)
    run_job(db.session.scalars(waiting).one())
    stopping.join()
    assert (len(mail_server.take()), mail_counts().queued) == (1, 2)
    assert len(db.session.scalars(waiting).all()) == 1


def store_as_0_1_0(address, state, error="", minutes=0):
    """One mail, with a job of its own."""
    moment = now() + timedelta(minutes=minutes)
    mail = sa.table("mail", *map(sa.column, ("id", "purpose", "address", "created_at", "due_at")))
    stamp = sa.literal(moment, Job.due_at.type)
    row = {"purpose": "password_reset", "address": address, "created_at": stamp, "due_at": stamp}
    mail_id = db.session.scalar(sa.insert(mail).values(row).returning(mail.c.id))
    outcome = {"state": state, "error": error, "failures": int(bool(error)), "due_at": moment}
    db.session.execute(
        sa.insert(Job).values(name="mail", subject_id=mail_id, lane="mail", **outcome)
    )


def test_mail_that_0_1_0_left_is_sent_on_time_or_listed_as_failed(app, desk, mail_server):
    drop_waiting_mail()
    db.session.close()
    with app.app_context():
        alembic = schema.alembic_for(app)
        connection = alembic.migration_context.connection
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        alembic.downgrade("0007")
        connection.commit()
        connection.invalidate()
    with transaction():
        store_as_0_1_0("admin@example.org", JobState.DONE)
        store_as_0_1_0("finance@example.org", JobState.WAITING, "451 Try later", minutes=30)
        store_as_0_1_0("pi@example.org", JobState.WAITING)
        store_as_0_1_0("officer@example.org", JobState.WAITING)
        store_as_0_1_0("auditor@example.org", JobState.FAILED, "550 5.4.5 Daily limit")
    schema.migrate(app)

    def sent():
        return recipients_of(mail_server.work_on_what_is_due_and_take())

    assert sent() == ["pi@example.org", "officer@example.org"]
    admin = db.session.merge(desk.admin)
    assert failed_jobs(admin) == []
    assert [(each.state, each.error) for each in undelivered_mail(admin)] == [
        ("failed", "550 5.4.5 Daily limit"),
        ("waiting", "451 Try later"),
    ]
    let_pass(minutes=31)
    assert sent() == ["finance@example.org"]
    retry_mail(admin)
    assert sent() == ["auditor@example.org"]
