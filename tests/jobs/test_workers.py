"""Workers as real processes, which are really killed."""

import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from sqlalchemy import func, select

from app.jobs.periodic import spent_attempts
from app.jobs.running import MOST_CRASHES
from app.models.core import Worker
from app.services import queue
from app.services.database import db
from tests.support.server import environment_for, eventually

pytestmark = [pytest.mark.full, pytest.mark.hosts]


@pytest.fixture
def start_worker(app, settings):
    """Returns the new process, which ends with the test."""
    started = []

    def start():
        script = Path(__file__).with_name("samples") / "worker.py"
        environment = environment_for(settings.data_dir, settings.database_url)
        started.append(subprocess.Popen([sys.executable, "-P", script], env=environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def workers():
    return db.session.scalar(select(func.count()).select_from(Worker))


def test_two_workers_run_each_job_and_each_tick_once(start_worker, query, settings):
    start_worker(), start_worker()
    eventually(lambda: workers() == 2)
    slow, retried, *quick = [query("dawdle"), query("refuse"), *(query() for _ in range(20))]
    eventually(lambda: all(each.job.state == "done" for each in (slow, retried, *quick)))
    assert [len(each.attempts) for each in (slow, retried, *quick)] == [1, 2] + [1] * 20

    ticks = settings.data_dir / "ticks"
    times = eventually(lambda: ticks.exists() and ticks.read_text().split()[3:])
    starts = queue.client().list_workflows(name="start_periodic_job", sort_desc=True)
    moments = [each.input["args"][0] for each in starts if "periodic.ticking" in each.input["args"]]
    assert all(later > earlier for earlier, later in pairwise(sorted(moments)))
    assert len(times) + 3 <= len(moments)


def test_jobs_start_in_the_order_of_the_places_shown(start_worker, query):
    from_before_turns = query(lane=queue.Lane.COMPUTATIONS)
    jobs = [from_before_turns, *(query(account=each) for each in (1, 1, 1, 2, 2, 3))]
    places = [queue.place_of("scripted", each.job.subject_id) for each in jobs]
    assert places == [1, 2, 5, 7, 3, 6, 4]
    start_worker()
    eventually(lambda: all(each.job.state == "done" for each in jobs))
    ends = [each.job.finished_at for each in jobs]
    assert [sorted(ends).index(each) + 1 for each in ends] == places


def test_spent_turns_are_cleared_and_a_broken_one_is_repeated(start_worker, query):
    broken, _ = query("despair fumble"), start_worker()
    (spent,) = eventually(lambda: queue.client().list_workflows(status="ERROR"))
    assert broken.job.state == "waiting"
    spent_attempts.run()
    eventually(lambda: broken.job.state == "done")
    assert queue.client().list_workflows(workflow_ids=[spent.workflow_id]) == []


def test_a_killed_workers_job_resumes_on_another(start_worker, query):
    letter = query("hang")
    pair = {process.pid: process for process in (start_worker(), start_worker())}
    pair.pop(eventually(lambda: letter.attempts)[0]).kill()
    eventually(lambda: letter.job.state == "done")
    assert letter.attempts[1:] == list(pair)
    assert (letter.job.crashes, workers()) == (1, 1)


def test_stopping_a_worker_hands_its_job_on_and_is_no_crash(start_worker, query):
    letter, first = query("hang"), start_worker()
    eventually(lambda: letter.attempts)
    first.send_signal(signal.SIGTERM)
    assert (first.wait(), workers()) == (0, 0)
    start_worker()
    eventually(lambda: letter.job.state == "done")
    assert letter.job.crashes == 0


def test_a_job_that_keeps_crashing_its_worker_fails_and_its_neighbour_does_not(start_worker, query):
    guilty, innocent = query("crash " * 9), query("dawdle " * 9)
    running = [start_worker()]

    def both_have_ended():
        if running[-1].poll() is not None:
            running.append(start_worker())
        return "waiting" not in (guilty.job.state, innocent.job.state)

    eventually(both_have_ended, seconds=300)
    assert guilty.failure == guilty.job.error
    assert guilty.job.error == "The worker crashed 4 times while it ran this, so it gave up."
    assert (len(guilty.attempts), innocent.job.state) == (MOST_CRASHES, "done")
