"""The file that holds a backup: a ZIP archive, laid out as a data folder is, with a manifest."""

import errno
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel

from app.errors import InputError
from app.models.base import now
from app.services.files import sync

DATABASE = "esr.sqlite3"

_MANIFEST = "esr-backup.json"
_FORMAT = 1
_MEMBER = re.compile(rf"{re.escape(DATABASE)}|keys/[\w-]+|files/[0-9a-f]{{2}}/[0-9a-f]{{64}}")
# A damaged archive raises any of these, depending on where the damage is.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class Manifest(BaseModel):
    format: int
    release: str
    made_at: datetime
    members: list[str]


def pack(members: Mapping[str, Path], path: Path) -> None:
    manifest = Manifest(
        format=_FORMAT, release=version("esr-desk"), made_at=now(), members=list(members)
    )
    path.touch(mode=0o600)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        for name, source in members.items():
            archive.write(source, name)
    sync(path)


def unpack(path: Path, folder: Path) -> Manifest:
    """Every member is checked against its checksum, and none can land outside the folder."""
    with _damage_refused(path), ZipFile(path) as archive:
        manifest = _manifest_of(archive, path)
        for name in manifest.members:
            target = folder / name
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            target.touch(mode=0o600)
            with archive.open(name) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            sync(target)
            sync(target.parent)
    return manifest


def _manifest_of(archive: ZipFile, path: Path) -> Manifest:
    if _MANIFEST not in archive.namelist():
        raise InputError(f"{path.name} is not a backup made by `esr backup`.")
    manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
    if manifest.format != _FORMAT:
        raise InputError(f"{path.name} needs ESR Desk {manifest.release} or later to be restored.")
    if DATABASE not in manifest.members or not all(map(_MEMBER.fullmatch, manifest.members)):
        raise BadZipFile
    return manifest


@contextmanager
def _damage_refused(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        # A damaged offset gives EINVAL. Any other system error is a fault of the disk.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise InputError(
            f"{path.name} is damaged or cut short, or is not a backup made by `esr backup`. "
            "Nothing was restored."
        ) from error
