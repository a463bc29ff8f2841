"""Calling a function in a child process, which can be limited, cancelled and killed."""

import logging
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from tempfile import TemporaryFile
from threading import Lock, Timer
from typing import Any

import psutil

from app.errors import InputError, Refusal
from app.services import child, memory
from app.services.limiters import Busy, Limiter
from app.tables.spelling import counted
lazy from app.services.database import release_connection

logger = logging.getLogger(__name__)

# Called about once a second with the share that is done and the activity. False cancels the work.
OnProgress = Callable[[float, str], bool]

# Niceness. Both give way to people's saves, and long work also to what someone is waiting for.
AWAITED, BACKGROUND = 5, 10

_WATCH_SECONDS = 0.1
_PROGRESS_SECONDS = 1.0
_IDLE_SECONDS = 600
_ENDING_SECONDS = 5
_STANDARD_ERROR = 2
# Each function has its own, so that large tables cannot hold up the upload of a PDF.
_limiters: defaultdict[str, Limiter] = defaultdict(
    lambda: Limiter(at_once=2, waiting=10, seconds=20)
)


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
    release_connection()
    try:
        with _limiters[function].turn():
            return run(function, *arguments, limits=limits)
    except Busy:
        raise Stopped("The server is busy. Try again in a minute.") from None


def run(
    function: str, *arguments: object, limits: Limits, on_progress: OnProgress | None = None
) -> Any:
    """`function` is named as `module:name`, so that only the child imports its libraries.

    With `on_progress` it is background work: it runs at a low priority, and is given a `progress`
    function to report to.
    """
    with closing(_Child(BACKGROUND if on_progress else 0)) as process:
        return process.call(function, arguments, limits, on_progress)


class KeptChild:
    """One process for call after call, which so loads its libraries once. It ends when it is idle.

    What it prints goes to the log.
    """

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._child: _Child | None = None
        self._lock = Lock()
        self._timer: Timer | None = None

    def run(
        self,
        function: str,
        *arguments: object,
        limits: Limits,
        on_progress: OnProgress | None = None,
    ) -> Any:
        with self._lock:
            if self._child is None or not self._child.is_alive:
                self._child = _Child(self._niceness, stdout=_STANDARD_ERROR)
            try:
                return self._child.call(function, arguments, limits, on_progress)
            finally:
                self._end_later()

    def close(self) -> None:
        with self._lock:
            if self._child:
                self._child.close()

    def _end_later(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = Timer(_IDLE_SECONDS, self.close)
        self._timer.daemon = True
        self._timer.start()


class _Child:
    def __init__(self, niceness: int, stdout: int = subprocess.DEVNULL) -> None:
        self._connection, theirs = Pipe()
        self._stderr = TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = psutil.Popen(
                [sys.executable, "-P", "-m", child.__name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=self._stderr,
                # Out of reach of Ctrl-C. In a new session, Linux could ignore its niceness.
                process_group=0,
            )
        self._process.nice(max(self._process.nice(), niceness))

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self,
        function: str,
        arguments: tuple[object, ...],
        limits: Limits,
        on_progress: OnProgress | None,
    ) -> Any:
        try:
            self._connection.send((function, arguments, on_progress is not None))
            return _answer(self._process, self._connection, limits, on_progress)
        except EOFError, ConnectionError:
            self._stderr.seek(0)
            printed = self._stderr.read()
            # The log keeps only a traceback's frames from bytes, so it quotes no cell of a table.
            logger.error("%s ended without an answer.%s", function, printed)
            # Its own exit code must not be taken for that of the kill in `close`.
            code = 0
            with suppress(psutil.TimeoutExpired):
                code = self._process.wait(_ENDING_SECONDS) or 0
            self.close()
            if memory.ran_out(code, printed):
                logger.error("%s ran out of memory before it reached its own limit.", function)
                raise Stopped(
                    "It was stopped because the server ran out of memory. Try again later, and "
                    f"tell the admin if it happens twice. {limits.advice}"
                ) from None
            raise Stopped(
                "It stopped because of a fault in ESR Desk, not in your files. "
                "Try again, and tell the admin if it happens twice."
            ) from None
        except BaseException:
            # It may still be at work, and its answer must not be taken for a later call's.
            self.close()
            raise

    def close(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._process.wait()
        for end in (self._process.stdin, self._connection, self._stderr):
            end.close()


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
