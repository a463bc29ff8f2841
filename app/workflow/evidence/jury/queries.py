"""Short work for the jury's pages, done in a process of its own so that the server stays small."""

import logging
import subprocess
import sys
from functools import lru_cache
from threading import Semaphore

from app.errors import InputError, Refusal
from app.evidence.jury import queries
from app.evidence.jury.queries import Answer, Query

logger = logging.getLogger(__name__)

_SECONDS = 120
_BUSY_SECONDS = 20
_running = Semaphore(2)


def answer_to(query: Query) -> Answer:
    """Call this outside any transaction. Stored files never change, so answers are kept."""
    return _answer_to(query.model_dump_json())


@lru_cache(maxsize=32)
def _answer_to(query: str) -> Answer:
    if not _running.acquire(timeout=_BUSY_SECONDS):
        raise Refusal("The server is busy with other juries. Try again in a minute.")
    try:
        command = [sys.executable, "-P", "-m", queries.__name__]
        finished = subprocess.run(
            command, input=query.encode(), capture_output=True, timeout=_SECONDS, check=True
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        logger.error("A query for a jury failed: %s %s", error, error.stderr)
        raise Refusal(
            "That needs more time or memory than this server has free. Try again, and tell the "
            "admin if it happens twice."
        ) from error
    finally:
        _running.release()
    answer = Answer.model_validate_json(finished.stdout)
    if answer.error:
        raise InputError(answer.error)
    return answer
