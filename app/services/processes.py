"""Calling a function in a child process, which can be limited, cancelled and killed."""

import logging
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from tempfile import TemporaryFile
from threading import Semaphore
from typing import Any

import psutil

from app.errors import InputError, Refusal
from app.services import child
from app.tables.spelling import counted

logger = logging.getLogger(__name__)

# Called about once a second with the share that is done and the activity. False cancels the work.
OnProgress = Callable[[float, str], bool]

_WATCH_SECONDS = 0.1
_PROGRESS_SECONDS = 1.0
_BUSY_SECONDS = 20
# Each function has its own, so that large tables cannot hold up the upload of a PDF.
_semaphores: defaultdict[str, Semaphore] = defaultdict(lambda: Semaphore(2))


class Stopped(Refusal):
    """The child gave no answer. An `InputError` that it raises is passed on as it is."""


@dataclass(frozen=True)
class Limits:
    seconds: int
    megabytes: int
    # What the user can do about work that passes a limit.
    advice: str


def run_for_page(function: str, *arguments: object, limits: Limits) -> Any:
    """Like `run`, but only two calls of a function run at once. Call it outside any transaction."""
    semaphore = _semaphores[function]
    if not semaphore.acquire(timeout=_BUSY_SECONDS):
        raise Stopped("The server is busy. Try again in a minute.")
    try:
        return run(function, *arguments, limits=limits)
    finally:
        semaphore.release()


def run(
    function: str, *arguments: object, limits: Limits, on_progress: OnProgress | None = None
) -> Any:
    """`function` is named as `module:name`, so that only the child imports its libraries.

    With `on_progress` it is background work: it runs at a low priority, and is given a `progress`
    function to report to.
    """
    ours, theirs = Pipe()
    with ours, TemporaryFile() as stderr:
        with theirs:
            process = psutil.Popen(
                [sys.executable, "-P", "-m", child.__name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
            )
        try:
            ours.send((function, arguments, on_progress is not None))
            return _answer(process, ours, limits, on_progress)
        except EOFError, ConnectionError:
            stderr.seek(0)
            # The log keeps only a traceback's frames from bytes, so it quotes no cell of a table.
            logger.error("%s ended without an answer.%s", function, stderr.read())
            raise Stopped(
                "It stopped because of a fault in ESR Desk, not in your files. "
                "Try again, and tell the admin if it happens twice."
            ) from None
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def _answer(
    process: psutil.Popen, connection: Connection, limits: Limits, on_progress: OnProgress | None
) -> Any:
    started = reported = time.monotonic()
    progress = 0.0, "Starting"
    while True:
        if connection.poll(_WATCH_SECONDS):
            message, content = connection.recv()
            if message == child.RESULT:
                return content
            if message == child.INPUT_ERROR:
                raise InputError(content)
            progress = content
        if limit := _limit_passed(process, time.monotonic() - started, limits):
            raise Stopped(f"It was stopped at this server's limit of {limit}. {limits.advice}")
        if on_progress and time.monotonic() - reported > _PROGRESS_SECONDS:
            reported = time.monotonic()
            if not on_progress(*progress):
                raise Stopped("Cancelled.")


def _limit_passed(process: psutil.Popen, seconds: float, limits: Limits) -> str | None:
    if seconds > limits.seconds:
        return counted(limits.seconds, "second")
    with suppress(psutil.NoSuchProcess):
        if process.memory_info().rss > limits.megabytes * 2**20:
            return f"{limits.megabytes:,} MB of memory"
    return None
