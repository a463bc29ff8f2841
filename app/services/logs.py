"""The server's log. It says what ran and where it failed, and never what anyone wrote.

An exception's message may quote a proposal or a password, and so may a library's own. So an
exception is logged as its type and its frames, and a library's message without what it fills in.
"""

import errno
import logging
import re
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import TextIO

UNLABELLED = "-"
# The request or job that is being worked on.
label: ContextVar[str] = ContextVar("label", default=UNLABELLED)

_QUIET_SECONDS = 60
_WITHHELD = "…"
_PLACEHOLDER = re.compile(r"%[-#.\d]*[a-z]")
_FRAME = re.compile(r'^  File "[^"\n]+", line \d+, in \S+$|^[\w.]+Error(?=:|$)', re.MULTILINE)


def start(level: str, stream: TextIO | None = None) -> None:
    """By default to standard error. From libraries, only warnings and errors are logged."""
    handler = logging.StreamHandler(stream)
    handler.setFormatter(DiscreetFormatter())
    handler.addFilter(_WithoutRepeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    # A line that cannot be written would otherwise be reported with all its arguments.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    logging.getLogger("app").setLevel(level)
    # With no handler, DBOS would add one of its own, which prints everything.
    logging.getLogger("dbos").handlers = [logging.NullHandler()]
    logging.getLogger("dbos").propagate = True
    threading.excepthook = _log_end_of_thread


@contextmanager
def labelled(name: str) -> Iterator[None]:
    token = label.set(name)
    try:
        yield
    finally:
        label.reset(token)


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = _our_message(record) if _is_ours(record) else _library_message(record)
        lines = [f"{time} {record.levelname} [{label.get()}] {message}"]
        if record.exc_info and record.exc_info[1]:
            lines += _trace(record.exc_info[1])
        return "\n".join(lines)


class _WithoutRepeats(logging.Filter):
    """Log each line of a library once a minute: in an outage it repeats several times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if _is_ours(record):
            return True
        line = (record.pathname, record.lineno)
        if record.created < self._quiet_until.get(line, 0):
            return False
        self._quiet_until[line] = record.created + _QUIET_SECONDS
        return True


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] == "app"


def _our_message(record: logging.LogRecord) -> str:
    if not (record.args and isinstance(record.args, tuple)):
        return record.getMessage()
    return str(record.msg) % tuple(map(_fit_to_log, record.args))


def _fit_to_log(argument: object) -> object:
    if isinstance(argument, BaseException):
        return _name_of(argument)
    if isinstance(argument, bytes):
        # What a child process wrote as it failed.
        return "".join(f"\n{line}" for line in _FRAME.findall(argument.decode(errors="replace")))
    return argument


def _library_message(record: logging.LogRecord) -> str:
    source = f"{record.name} ({record.filename}, line {record.lineno})"
    # With no arguments, the values may have been written into the message already.
    if not (record.args and isinstance(record.args, tuple)):
        return source
    kept = (str(each) if isinstance(each, int | float) else _WITHHELD for each in record.args)
    return f"{source}: {_PLACEHOLDER.sub(lambda _: next(kept, _WITHHELD), str(record.msg))}"


def _trace(error: BaseException) -> list[str]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    lines = []
    for each in reversed(chain):
        lines += [
            f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
            for frame, line in traceback.walk_tb(each.__traceback__)
        ]
        lines.append(_name_of(each))
    return lines


def _name_of(error: BaseException) -> str:
    """Its type, with the code that the system or the database gave."""
    code = (
        errno.errorcode.get(error.errno or 0)
        if isinstance(error, OSError)
        else getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    )
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def _log_end_of_thread(failure: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread failed.", exc_info=failure.exc_value)
