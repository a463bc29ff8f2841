"""Running a computation in a process of its own, so that it can be limited and stopped."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from app.evidence.child import Answer, Order, Progress, carry_out
from app.evidence.report import Provenance
from app.services import files
from app.services.application import current_settings

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.1
_REPORT_SECONDS = 1.0


@dataclass(frozen=True)
class Finished:
    result: dict[str, Any] | None = None
    team_result: dict[str, Any] | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    error: str = ""


def compute_in_process(
    kind: str, provenance: Provenance, on_progress: Callable[[float, str], bool]
) -> Finished:
    """`on_progress` is called about once a second, and stops the work by returning False."""
    with _order_for(kind, provenance) as order:
        # The order goes by standard input, because its options may hold a secret.
        command = [sys.executable, "-P", "-m", "app.evidence.child", str(os.getpid())]
        with (
            _complaints(order).open("wb") as stderr,
            psutil.Popen(
                command, stdin=subprocess.PIPE, stderr=stderr, text=True, start_new_session=True
            ) as process,
        ):
            process.stdin.write(order.model_dump_json())
            process.stdin.close()
            try:
                stopped_because = _watch(process, order, on_progress)
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return Finished(error=stopped_because) if stopped_because else _collect(order)


def compute_here(kind: str, provenance: Provenance) -> Finished:
    """With no limits and no new process, for inputs that we made ourselves."""
    with _order_for(kind, provenance) as order:
        order.answer.write_bytes(carry_out(order).model_dump_json().encode())
        return _collect(order)


@contextmanager
def _order_for(kind: str, provenance: Provenance) -> Iterator[Order]:
    paths = {name: files.path_of(each.digest) for name, each in provenance.inputs.items()}
    with TemporaryDirectory(prefix="esr-") as temporary:
        order = Order(kind=kind, provenance=provenance, paths=paths, folder=Path(temporary))
        order.outputs.mkdir()
        yield order


def _watch(
    process: psutil.Popen, order: Order, on_progress: Callable[[float, str], bool]
) -> str | None:
    settings = current_settings()
    started = reported = time.monotonic()
    while process.poll() is None:
        if time.monotonic() - started > settings.computation_seconds:
            return (
                f"It was stopped at this server's limit of {settings.computation_seconds:,} "
                "seconds. Try a sample of the items."
            )
        with suppress(psutil.NoSuchProcess):
            if process.memory_info().rss > settings.computation_megabytes * 2**20:
                return (
                    f"It was stopped at this server's limit of {settings.computation_megabytes:,} "
                    "MB of memory. Remove the columns that it does not use, or try a sample."
                )
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported, progress = time.monotonic(), Progress.read(order)
            if not on_progress(progress.share, progress.activity):
                return "Cancelled."
        time.sleep(_WATCH_SECONDS)
    return None


def _complaints(order: Order) -> Path:
    return order.folder / "stderr"


def _collect(order: Order) -> Finished:
    if not order.answer.exists():
        # Of bytes the log keeps only the traceback's frames, and so no cell of a table.
        complaints = _complaints(order).read_bytes()
        logger.error("A computation of kind %s ended without an answer.%s", order.kind, complaints)
        return Finished(
            error="It stopped because of a fault in ESR Desk, not in your files. "
            "Try again, and tell the admin if it happens twice."
        )
    answer = Answer.model_validate_json(order.answer.read_bytes())
    outputs = {}
    for path in sorted(order.outputs.iterdir()) if answer.result else ():
        with path.open("rb") as stream:
            outputs[path.name] = files.store(stream).digest
    return Finished(answer.result, answer.team_result, outputs, answer.error)
