from datetime import timedelta

import pytest
from croniter import croniter
from sqlalchemy import select

from app.errors import Refusal
from app.jobs.periodic import schedules
from app.jobs.running import run_job, run_waiting_jobs
from app.models.base import now
from app.models.core import Job, JobState
from app.services import queue
from app.services.database import db, transaction


def test_a_job_exists_only_if_its_transaction_commits(app):
    with pytest.raises(Refusal), transaction():  # noqa: PT012
        queue.enqueue("letters", 1)
        raise Refusal("No.")
    assert db.session.scalars(select(Job)).all() == []
    assert queue.client().list_workflows() == []


def test_a_retry_waits_in_the_queue_and_says_why(query):
    mail = query("refuse refuse")
    run_job(mail.job.id)
    run_job(mail.job.id)
    assert (mail.job.state, mail.job.error) == ("waiting", "The mail server does not answer.")
    assert mail.job.due_at - now() > timedelta(minutes=59)
    assert queue.client().list_workflows()[-1].status == "DELAYED"
    run_job(mail.job.id)
    assert (mail.job.state, mail.job.error) == ("done", "")


def test_an_earlier_attempt_does_not_run(query):
    mail = query("refuse")
    run_job(mail.job.id, attempt=1)
    run_job(mail.job.id, attempt=1)
    assert len(mail.attempts) == 1


def test_a_job_is_given_up_after_its_last_retry_and_can_be_tried_again(query):
    broken = query("break break break break")
    run_waiting_jobs()
    message = "It failed with ValueError. The server's log has the details."
    assert (broken.job.state, broken.job.error, broken.failure) == ("failed", message, message)
    with transaction():
        queue.retry(broken.job)
    run_waiting_jobs()
    assert (broken.job.state, len(broken.attempts)) == ("done", 5)
    with pytest.raises(Refusal, match="has failed"), transaction():
        queue.retry(broken.job)


def test_a_hopeless_job_is_given_up_at_once(query):
    mail = query("despair")
    run_waiting_jobs()
    assert (mail.failure, len(mail.attempts)) == ("There is no such address.", 1)


def test_a_job_that_this_release_does_not_know_fails_and_holds_up_no_other(query):
    with transaction():
        unknown = queue.enqueue("long_gone", 1)
    known = query()
    run_waiting_jobs()
    assert (unknown.state, known.job.state) == ("failed", "done")


def test_every_periodic_job_runs_and_never_overlaps_itself(desk):
    for _ in range(2):
        for name in [*schedules()] * 2:
            queue.enqueue_periodic(name)
        run_waiting_jobs()
    jobs = db.session.scalars(select(Job).filter_by(subject_id=None))
    assert {job.name: (job.state, job.attempt) for job in jobs} == dict.fromkeys(
        schedules(), (JobState.DONE, 2)
    )
    assert all(map(croniter.is_valid, schedules().values()))
