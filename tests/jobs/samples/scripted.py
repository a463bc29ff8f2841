"""A job that does what its script says: one word for each attempt, and after them its work."""

import os
import signal
import time

from app.errors import Refusal
from app.jobs.running import PermanentFailure
from app.services.application import current_settings

RETRY_SECONDS = (1, 3600)


def run(number):
    folder = current_settings().data_dir
    attempts = folder / f"attempts-{number}"
    with attempts.open("a") as record:
        print(os.getpid(), file=record)
    script = (folder / f"script-{number}").read_text().split()
    match script[len(attempts.read_text().split()) - 1 :]:
        case ["break", *_]:
            raise ValueError("A sentence from a proposal.")
        case ["refuse", *_]:
            raise Refusal("The mail server does not answer.")
        case ["despair", *_]:
            raise PermanentFailure("There is no such address.")
        case ["crash", *_]:
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGKILL)
        case ["dawdle", *_]:
            time.sleep(3)
        case ["hang", *_]:
            time.sleep(600)


def fail(number, message):
    folder = current_settings().data_dir
    if "fumble" in (folder / f"script-{number}").read_text():
        raise ValueError("Even giving up has failed.")
    (folder / f"failure-{number}").write_text(message)
