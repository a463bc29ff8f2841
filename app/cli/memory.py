"""Running a command so that it says plainly when it has too little memory."""

import ctypes
import os
import platform
import resource
import signal
import sys
from collections.abc import Callable
from functools import wraps
from threading import Thread
from typing import Any, NoReturn

from app.errors import InputError, Refusal
from app.services import memory

_CAPS = {"ulimit -v": resource.RLIMIT_AS, "ulimit -d": resource.RLIMIT_DATA}
_BYTES_FOR_A_THREAD = 2**30
_M_ARENA_MAX = -8
_STANDARD_ERROR = 2
_ADVICE = (
    "Allow it about 700 MB, plus ten times the size of its tables as CSV, plus what any pretrained "
    "model takes. Or remove the columns that it does not use, or try a sample of the items."
)
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def watched(command: Callable[..., None]) -> Callable[..., None]:
    """The command goes on in a fork, which costs no second start of Python, as a new child would.

    It must not yet have loaded NumPy or polars, whose threads a fork loses.
    """

    @wraps(command)
    def run(**given: Any) -> None:
        # A program that calls the command with streams of its own must not be forked.
        if sys.stderr is sys.__stderr__:
            _spend_less()
            _fork()
        try:
            command(**given)
        except InputError as error:
            # A file or a model that found no room has been taken for a damaged one.
            if error.__cause__ and memory.is_complaint(repr(error.__cause__).encode()):
                raise MemoryError from error
            raise

    return run


def _lowest_cap() -> tuple[int, str] | None:
    caps = ((resource.getrlimit(limit)[0], name) for name, limit in _CAPS.items())
    return min((cap for cap in caps if cap[0] != resource.RLIM_INFINITY), default=None)


def _spend_less() -> None:
    """A cap counts what is merely reserved, which each thread and allocator does generously."""
    if cap := _lowest_cap():
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        threads = max(1, min(cap[0] // _BYTES_FOR_A_THREAD, os.process_cpu_count() or 1))
        for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS"):
            os.environ.setdefault(name, str(threads))
        # The allocator of polars then gives back at once what is freed.
        os.environ["_RJEM_MALLOC_CONF"] = "retain:false,narenas:1,dirty_decay_ms:0,muzzy_decay_ms:0"


def _fork() -> None:
    """Returns only in the child. The parent ends as the child did, or says what was lacking."""
    (from_parent, to_child), (from_child, to_parent) = os.pipe(), os.pipe()
    if child := os.fork():
        os.close(to_parent)
        _watch(child, from_child)
    os.close(to_child)
    _divert_crashes(to_parent)
    # Only the parent answers Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_end_with_parent, args=[from_parent], daemon=True).start()


def _divert_crashes(to_parent: int) -> None:
    """Notes and progress still reach the user. Tracebacks and libraries' own output wait."""
    diverted = sys.stderr
    sys.stderr = os.fdopen(os.dup(_STANDARD_ERROR), "w", 1, diverted.encoding, diverted.errors)
    os.dup2(to_parent, _STANDARD_ERROR)

    def report(*error: Any) -> None:
        sys.stderr = diverted
        sys.__excepthook__(*error)

    sys.excepthook = report


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def _watch(child: int, pipe: int) -> NoReturn:
    printed = b""
    while chunk := os.read(pipe, 1 << 16):
        printed += chunk
        if memory.is_complaint(printed):
            # Once it has lost a thread, polars may wait for it without end.
            os.kill(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    code, cap = os.waitstatus_to_exitcode(status), _lowest_cap()
    peak = f"{usage.ru_maxrss * _MAXRSS_UNIT // 2**20:,} MB"
    # Under a cap, some libraries crash without a word.
    if cap and (memory.is_complaint(printed) or -code in (signal.SIGSEGV, signal.SIGABRT)):
        allowed = f"{cap[0] // 2**20:,} MB that “{cap[1]}” allows"
        raise Refusal(f"This needs more memory than the {allowed}. {_ADVICE}")
    if memory.ran_out(code, printed):
        raise Refusal(
            f"The system stopped this at {peak}, as it does when memory runs out. {_ADVICE}"
        )
    sys.stderr.buffer.write(printed)
    sys.exit(code if code >= 0 else 128 - code)
