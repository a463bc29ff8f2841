"""The program of a child process. It calls each function that it is sent, and answers."""

import os
import sys
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from threading import Thread

from app.errors import InputError

RESULT, INPUT_ERROR, PROGRESS = "result", "input error", "progress"


def _main(parent: Connection) -> None:
    def progress(share: float, activity: str) -> None:
        parent.send((PROGRESS, (float(share), activity)))

    Thread(target=_end_with_parent, daemon=True).start()
    while True:
        name, arguments, is_watched = parent.recv()
        keywords = {"progress": progress} if is_watched else {}
        try:
            parent.send((RESULT, resolve_name(name)(*arguments, **keywords)))
        except InputError as error:
            parent.send((INPUT_ERROR, str(error)))


def _end_with_parent() -> None:
    """A dead parent enforces no limits. It writes nothing here, so only its end wakes this."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    # This stays open until the process ends, so the parent reads a traceback only once it is whole.
    connection = Connection(int(sys.argv[1]))
    _main(connection)
