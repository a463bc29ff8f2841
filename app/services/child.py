"""The program that `processes.run` starts. It calls one function, and sends back the outcome."""

import os
import sys
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from threading import Thread

from app.errors import InputError

RESULT, INPUT_ERROR, PROGRESS = "result", "input error", "progress"

_BACKGROUND_NICENESS = 10


def _main(parent: Connection) -> None:
    def progress(share: float, activity: str) -> None:
        parent.send((PROGRESS, (float(share), activity)))

    name, arguments, is_background = parent.recv()
    Thread(target=_end_with, args=(parent,), daemon=True).start()
    if is_background:
        os.nice(_BACKGROUND_NICENESS)
    keywords = {"progress": progress} if is_background else {}
    try:
        parent.send((RESULT, resolve_name(name)(*arguments, **keywords)))
    except InputError as error:
        parent.send((INPUT_ERROR, str(error)))


def _end_with(parent: Connection) -> None:
    """A dead parent enforces no limits. It sends nothing more, so only its end wakes this."""
    parent.poll(None)
    os._exit(1)


if __name__ == "__main__":
    # This stays open until the process ends, so the parent reads a traceback only once it is whole.
    connection = Connection(int(sys.argv[1]))
    _main(connection)
