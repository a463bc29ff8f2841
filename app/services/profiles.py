"""Profiles of stored tables. Each is made in a process of its own, so the server stays small."""

import logging
import subprocess
import sys
from dataclasses import replace
from threading import Lock, Semaphore

from app.tables.profile import Profile, ProfileOrder

logger = logging.getLogger(__name__)

_SECONDS = 120
_KEPT = 64
_readers = Semaphore(2)
_lock = Lock()
_kept: dict[ProfileOrder, Profile] = {}


def profile_for(order: ProfileOrder) -> Profile:
    """Stored files never change, so a profile is kept. Call this outside any transaction."""
    _forget_removed_files()
    if kept := _kept.get(order):
        return kept
    try:
        profile = _in_process(order)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        logger.error("A table could not be previewed: %s %s", error, error.stderr)
        return Profile(
            error=f"{order.source.name} needs more time or memory than this server has free. "
            "Try again, or remove the columns that are not needed."
        )
    # The next order will name the sheet and header row that this one found.
    found = replace(order.source, sheet=profile.sheet, header_row=profile.header_row)
    with _lock:
        _kept[order] = _kept[order.model_copy(update={"source": found})] = profile
        while len(_kept) > _KEPT:
            del _kept[next(iter(_kept))]
    return profile


def _forget_removed_files() -> None:
    """A profile holds a table's first rows, which must go when the table is purged or deleted."""
    with _lock:
        for order in [order for order in _kept if not order.source.path.exists()]:
            del _kept[order]


def _in_process(order: ProfileOrder) -> Profile:
    with _readers:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", "app.tables.profiling"],
            input=order.model_dump_json().encode(),
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
    return Profile.model_validate_json(finished.stdout)
