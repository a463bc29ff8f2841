"""PDFs that are kept for reuse, in a folder that every host shares and no backup holds."""

import fcntl
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import IO

from app.models.base import now
from app.services.application import current_settings
from app.services.digests import digest_of
from app.services.pdf import NotMade

LIFE = timedelta(days=1)
MOST_BYTES = 1000**3
FAILURE_MINUTES = 5
# The folder of the PDFs that hold more than one proposal.
_OF_SEVERAL = "several"


class Entry:
    """One person's latest PDF at one address. A `key` names the content that it was made from."""

    def __init__(self, number: int | None, user_id: int, address: str) -> None:
        self.user_id = user_id
        self._stem = _folder() / str(number or _OF_SEVERAL) / digest_of(f"{user_id} {address}")[:32]

    def path(self, ending: str) -> Path:
        return self._stem.with_name(f"{self._stem.name}.{ending}")

    def open(self, key: str) -> IO[bytes] | None:
        """Once open, it can still be read if it is swept or replaced."""
        with suppress(FileNotFoundError):
            if _is_newer(failure := self.path(f"{key}.txt"), timedelta(minutes=FAILURE_MINUTES)):
                wait = f"Unless its content changes, wait {FAILURE_MINUTES} minutes to try again."
                raise NotMade(f"{failure.read_text()} {wait}")
        with suppress(FileNotFoundError):
            return self.path(f"{key}.pdf").open("rb")
        return None

    def claim(self, key: str) -> Claim | None:
        self._stem.parent.mkdir(parents=True, exist_ok=True)
        # On a full disk this fails, in a request that can say so.
        self.path("lock").write_text(key)
        lock = self._locked(fcntl.LOCK_EX)
        return Claim(self, key, lock) if lock else None

    @property
    def is_being_made(self) -> bool:
        with suppress(FileNotFoundError):
            if (lock := self._locked(fcntl.LOCK_SH)) is None:
                return True
            lock.close()
        return False

    @property
    def progress(self) -> str:
        with suppress(FileNotFoundError):
            return self.path("progress").read_text()
        return ""

    def _locked(self, mode: int) -> IO[bytes] | None:
        lock = self.path("lock").open("r+b")
        try:
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            return None
        return lock


@dataclass(frozen=True)
class Claim:
    """The sole right to make an entry's PDF. It ends when `lock` is closed or its process dies."""

    entry: Entry
    key: str
    lock: IO[bytes]

    def report(self, progress: str) -> bool:
        """False once the proposal's PDFs have been discarded."""
        return self._write("progress", progress.encode())

    def keep(self, pdf: bytes) -> None:
        _make_room(self.entry.path("pdf").parents[1], len(pdf))
        self._end_with(f"{self.key}.pdf", pdf)

    def fail(self, message: str) -> None:
        self._end_with(f"{self.key}.txt", message.encode())

    def _end_with(self, ending: str, content: bytes) -> None:
        if self.report(""):
            outcomes = self.entry.path("*.*")
            for earlier in outcomes.parent.glob(outcomes.name):
                earlier.unlink(missing_ok=True)
            self._write(ending, content)

    def _write(self, ending: str, content: bytes) -> bool:
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self.lock.fileno()), self.entry.path("lock").stat()):
                self.entry.path("part").write_bytes(content)
                self.entry.path("part").replace(self.entry.path(ending))
                return True
        return False


def discard_pdfs(number: int) -> None:
    """Call this when anything of a proposal is deleted or purged. It stops those being made too."""
    for name in (str(number), _OF_SEVERAL):
        shutil.rmtree(_folder() / name, ignore_errors=True)


def sweep_pdfs() -> None:
    for path in _folder().glob("*/*"):
        with suppress(FileNotFoundError):
            if not _is_newer(path, LIFE):
                path.unlink()


def _make_room(folder: Path, needed: int) -> None:
    kept = []
    for path in folder.glob("*/*.pdf"):
        with suppress(FileNotFoundError):
            kept.append((path.stat().st_mtime, path.stat().st_size, path))
    for _, size, path in sorted(kept, reverse=True):
        if (needed := needed + size) > MOST_BYTES:
            path.unlink(missing_ok=True)


def _is_newer(path: Path, age: timedelta) -> bool:
    return path.stat().st_mtime > (now() - age).timestamp()


def _folder() -> Path:
    return current_settings().data_dir / "pdfs"
