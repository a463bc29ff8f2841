"""Teams take turns in the queue of computations, and see their place."""

import pytest
from sqlalchemy import event, select

from app.jobs.running import run_job
from app.models.core import Job
from app.services import queue
from app.services.database import db, transaction
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import cancel_computation, report_progress
from app.workflow.proposals.deletions import delete_draft
from tests.support.client import text_of
from tests.support.computing import start

TABLE = b"item,annotator,label\nq1,a1,yes\n"


@pytest.fixture
def begin(desk):
    """Start a computation on a new draft."""

    def begin(pi):
        draft = desk.proposal_at("draft", pi=pi)
        return start(pi, add_artifact(pi, draft.id, "metric_report"), TABLE)

    return begin


def test_a_team_does_not_wait_for_all_of_anothers(desk, begin, client_of, api_of):
    many = [begin(desk.pi) for _ in range(3)]
    late = begin(desk.stranger)
    client, api = client_of(desk.stranger), api_of(desk.stranger)
    page = f"/proposals/{late.proposal_id}/evidence/{late.artifact_id}"
    assert "number 2 in the queue" in text_of(client.get(page))
    assert api.get(page.replace("evidence", "artifacts")).json["computation"]["place"] == 2

    cancel_computation(desk.pi, many[0].proposal_id, many[0].artifact_id)
    assert "next in the queue" in text_of(client.get(page))

    with transaction():
        db.session.scalars(select(Job).filter_by(subject_id=late.id)).one().worker_id = "busy"
    assert "in the queue" not in text_of(client.get(page))
    assert queue.place_of("computations", many[1].id) == 1


def test_accounts_that_keep_coming_back_starve_nobody(query):
    waiting, order = {}, []

    def add(account):
        job = query(account=account).job
        waiting[job.subject_id] = job

    for account in (1, 1, 1, 2, 3):
        add(account)
    for _ in range(9):
        (first,) = (each for each in waiting if queue.place_of("scripted", each) == 1)
        job = waiting.pop(first)
        run_job(job.id)
        order.append(job.account_id)
        if job.account_id != 1:
            add(job.account_id)
    assert order == [1, 2, 3] * 3


def test_progress_is_written_only_when_it_would_show(desk, begin):
    run, commits = begin(desk.pi), []
    run_id, number = run.id, run.proposal_id
    event.listen(db.engine, "commit", commits.append)
    for share, activity in ((0.1, "Reading"), (0.1, "Reading"), (0.11, "Reading"), (0.11, "Next")):
        assert report_progress(run_id, share, activity)
    assert len(commits) == 2
    delete_draft(desk.pi, number)
    assert not report_progress(run_id, 0.11, "Next")
