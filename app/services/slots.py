"""Short-lived encrypted values, which any process or host that knows their secret can read.

They are files, so writing one needs no database lock, and none is backed up.
"""

import fcntl
import hmac
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from cryptography.fernet import Fernet, InvalidToken
from flask import current_app

from app.services.application import current_settings
from app.services.digests import digest_of

LIFE = timedelta(hours=1)


class Slot:
    """A value that was written under the same name with another secret reads as none."""

    def __init__(self, name: str, secret: str) -> None:
        key = hmac.digest(current_app.config["SECRET_KEY"].encode(), secret.encode(), "sha256")
        self._cipher = Fernet(urlsafe_b64encode(key))
        self._path = _folder() / digest_of(name)[:32]

    def lock(self, before_waiting: Callable[[], object]) -> IO[bytes]:
        """Wait for the slot's lock, which is held until the returned file is closed."""
        _folder().mkdir(exist_ok=True)
        file = self._path.open("ab")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            before_waiting()
            fcntl.flock(file, fcntl.LOCK_EX)
        return file

    def read(self) -> bytes | None:
        with suppress(FileNotFoundError, InvalidToken):
            token = self._path.read_bytes()
            # Fernet's own check of age would also refuse what a faster clock has written.
            if time.time() - self._cipher.extract_timestamp(token) <= LIFE.total_seconds():
                return self._cipher.decrypt(token)
        return None

    def write(self, value: bytes) -> None:
        _folder().mkdir(exist_ok=True)
        self._path.write_bytes(self._cipher.encrypt(value))

    def empty(self) -> None:
        self._path.unlink(missing_ok=True)


def sweep_slots() -> None:
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - LIFE.total_seconds():
                path.unlink()


def _folder() -> Path:
    return current_settings().data_dir / "answers"
