import logging
import signal
import subprocess
import sys
import time
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import psutil
import pytest

from app.jobs.running import run_waiting_jobs
from app.models.proposals import Purpose
from app.services import attachments
from app.services.logs import DiscreetFormatter
from app.services.processes import Limits, Stopped, run
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.uploads import upload_file
from tests.support.client import text_of

LIMITS = Limits(seconds=30, megabytes=100, advice="Use less.")
LINGER, HOARD = "tests.support.children:linger", "tests.support.children:hoard"
LABELS = b"item,annotator,label\nq1,a1,1\nq1,a2,0\nq2,a1,0\nq2,a2,0\n"


@pytest.fixture(autouse=True)
def _children_find_the_tests(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"computation_megabytes": 5})


def test_work_is_stopped_at_the_limits_of_time_and_memory(tmp_path):
    with pytest.raises(Stopped, match=r"limit of 1 second\. Use less\."):
        run(LINGER, tmp_path / "pid", limits=replace(LIMITS, seconds=1))
    with pytest.raises(Stopped, match=r"limit of 100 MB of memory\. Use less\."):
        run(HOARD, limits=LIMITS)


def test_work_reports_its_progress_and_ends_when_it_is_cancelled(tmp_path):
    def until_half_done(share, activity):
        return (share, activity) != (0.5, "Waiting")

    with pytest.raises(Stopped, match="Cancelled"):
        run(LINGER, tmp_path / "pid", limits=LIMITS, on_progress=until_half_done)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_child_ends_when_its_parent_is_killed(tmp_path):
    pid_file = tmp_path / "pid"
    code = (
        "import pathlib, sys; from app.services.processes import Limits, run; "
        f"run({LINGER!r}, pathlib.Path(sys.argv[1]), limits={LIMITS!r})"
    )
    with subprocess.Popen([sys.executable, "-c", code, pid_file]) as parent:
        while parent.poll() is None and not (pid_file.exists() and pid_file.read_text()):
            time.sleep(0.02)
        child = psutil.Process(int(pid_file.read_text()))
        parent.kill()
    deadline = time.monotonic() + 10
    while not _has_ended(child):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_crash_is_logged_with_its_frames_and_without_the_data(caplog):
    caplog.handler.setFormatter(DiscreetFormatter())
    with caplog.at_level(logging.ERROR), pytest.raises(Stopped, match="a fault in ESR Desk"):
        run("builtins:int", "a private cell", limits=LIMITS)
    assert "in _main\nValueError" in caplog.text
    assert "private" not in caplog.text


@pytest.mark.parametrize(
    "call", [("signal:raise_signal", signal.SIGKILL), ("builtins:bytearray", 2**60)]
)
def test_a_child_that_the_system_denies_memory_is_no_fault_of_ours(call):
    with pytest.raises(Stopped, match="the server ran out of memory"):
        run(*call, limits=LIMITS)


def test_the_memory_limit_holds_for_a_preview_and_for_a_computation(desk, client_of):
    proposal = desk.proposal_at("draft")
    artifact = add_artifact(desk.pi, proposal.id, "metric_report")
    upload = upload_file(desk.pi, proposal.id, Purpose.TABLE, "labels.csv", BytesIO(LABELS))
    start_computation(desk.pi, proposal.id, artifact.id, {"labels": Chosen(upload.id)}, {})
    run_waiting_jobs()
    client, page = client_of(desk.pi), f"/proposals/{proposal.id}/evidence/{artifact.id}"
    stopped = "It was stopped at this server's limit of 5 MB of memory. Remove the columns"
    assert stopped in text_of(client.get(page))
    assert f"labels.csv could not be read. {stopped}" in text_of(client.get(f"{page}/setup"))


def test_a_pdf_that_keeps_its_reader_busy_is_refused(desk, client_of, monkeypatch):
    monkeypatch.setattr(attachments, "_LIMITS", replace(attachments._LIMITS, seconds=1))
    objects = b"".join(b"%d 0 obj 1 endobj\n" % number for number in range(1, 1_000_000))
    crafted = b"%PDF-1.7\n" + objects + b"trailer<</Root 1 0 R>>\nstartxref\n5\n%%EOF\n"
    url = f"/proposals/{desk.proposal_at('draft').id}/details"
    refused = client_of(desk.pi).submit(url, {"document": (BytesIO(crafted), "plan.pdf")})
    assert "plan.pdf could not be checked. It was stopped at" in text_of(refused)
