"""Secrets. Each is made on first use, and kept in the data folder, outside the database."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from config import Settings

_UNFINISHED = ".candidate-"


def key_paths(settings: Settings) -> list[Path]:
    found = settings.data_dir.glob("keys/*")
    return sorted(path for path in found if not path.name.startswith(_UNFINISHED))


def read_key(settings: Settings, name: str) -> str:
    path = settings.data_dir / "keys" / name
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=path.parent, prefix=_UNFINISHED) as candidate:
            candidate.write(secrets.token_urlsafe(32))
            candidate.flush()
            os.fsync(candidate.fileno())
            # A link never replaces a file, so processes that start together agree on one key.
            with suppress(FileExistsError):
                path.hardlink_to(candidate.name)
    return path.read_text()
