"""Stored files, in a folder, each named by its SHA-256.

Proposals share a file that has the same bytes, and a file is stored before the row that names it.
So whoever stores or copies files holds a shared lock, and files are removed only while nobody does.
"""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from flask import g

from app.services.admission import make_way
from app.services.application import FILES_LOCK, current_settings

_CHUNK_BYTES = 1 << 20
_UNFINISHED = "incoming-"
_DIGEST = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class StoredFile:
    digest: str
    size: int


def path_of(digest: str) -> Path:
    return _folder() / digest[:2] / digest


def stored_paths() -> list[Path]:
    return sorted(path for path in _folder().glob("??/*") if _DIGEST.fullmatch(path.name))


def unfinished_paths() -> list[Path]:
    """Files that are being written now, or that a killed process left half written."""
    return list(_folder().glob(f"{_UNFINISHED}*"))


def store(stream: IO[bytes]) -> StoredFile:
    """Write a file durably. Do this before the transaction that names it."""
    make_way()
    hold()
    folder = _folder()
    folder.mkdir(exist_ok=True)
    sha256 = hashlib.sha256()
    with NamedTemporaryFile(dir=folder, prefix=_UNFINISHED, delete=False) as incoming:
        try:
            while chunk := stream.read(_CHUNK_BYTES):
                sha256.update(chunk)
                incoming.write(chunk)
            incoming.flush()
            os.fsync(incoming.fileno())
            stored = StoredFile(sha256.hexdigest(), incoming.tell())
            mark_unsettled(stored.digest)
            target = path_of(stored.digest)
            target.parent.mkdir(exist_ok=True)
            Path(incoming.name).replace(target)
        finally:
            Path(incoming.name).unlink(missing_ok=True)
    sync(target.parent)
    return stored


def mark_unsettled(digest: str) -> None:
    """Mark a file that may have no row naming it, so that the next sweep checks it."""
    _unsettled_folder().mkdir(exist_ok=True)
    (_unsettled_folder() / digest).touch()


def unsettled() -> dict[str, datetime]:
    """Each digest, with when it was last marked."""
    return {
        note.name: datetime.fromtimestamp(note.stat().st_mtime, UTC)
        for note in _unsettled_folder().glob("*")
    }


def settle(digest: str) -> None:
    (_unsettled_folder() / digest).unlink(missing_ok=True)


def remove(digest: str) -> None:
    """The caller must hold `exclusive_lock`."""
    path_of(digest).unlink(missing_ok=True)
    settle(digest)


def hold() -> None:
    """Keep every file from being removed until this request, job or command ends."""
    if "files_lock" not in g:
        g.files_lock = _open_lock()
        fcntl.flock(g.files_lock, fcntl.LOCK_SH)


def unlock(_error: BaseException | None = None) -> None:
    if lock := g.pop("files_lock", None):
        lock.close()


@contextmanager
def exclusive_lock() -> Iterator[bool]:
    """Try to take the lock that removing files needs, and yield whether that succeeded.

    It releases the caller's own shared lock, so first commit the rows that name what was stored.
    Call it outside any transaction.
    """
    unlock()
    with _open_lock() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            is_locked = False
        else:
            is_locked = True
        yield is_locked


def _open_lock() -> IO[bytes]:
    return (current_settings().data_dir / FILES_LOCK).open("a+b")


def _folder() -> Path:
    return current_settings().data_dir / "files"


def _unsettled_folder() -> Path:
    return current_settings().data_dir / "files.unsettled"


def sync(path: Path) -> None:
    """Have the disk keep a file's content, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
