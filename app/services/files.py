"""Stored files, in a folder, each named by its SHA-256."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from app.services.application import current_settings

_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class StoredFile:
    digest: str
    size: int


def path_of(digest: str) -> Path:
    return current_settings().data_dir / "files" / digest[:2] / digest


def store(stream: IO[bytes]) -> StoredFile:
    """Write a file durably. Do this before the transaction that names it."""
    folder = current_settings().data_dir / "files"
    folder.mkdir(exist_ok=True)
    sha256 = hashlib.sha256()
    with NamedTemporaryFile(dir=folder, prefix="incoming-", delete=False) as incoming:
        try:
            while chunk := stream.read(_CHUNK_BYTES):
                sha256.update(chunk)
                incoming.write(chunk)
            incoming.flush()
            os.fsync(incoming.fileno())
            stored = StoredFile(sha256.hexdigest(), incoming.tell())
            target = path_of(stored.digest)
            target.parent.mkdir(exist_ok=True)
            Path(incoming.name).replace(target)
        finally:
            Path(incoming.name).unlink(missing_ok=True)
    _sync_folder(target.parent)
    return stored


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
