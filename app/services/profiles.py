"""Profiles of stored tables. Each is made in a child process, so the server stays small."""

from dataclasses import replace
from threading import Lock

from app.services.application import current_settings
from app.services.processes import Limits, Stopped, run_for_page
from app.tables.profile import Profile, ProfileOrder

_SECONDS = 120
_KEPT = 64
_lock = Lock()
_kept: dict[ProfileOrder, Profile] = {}


def profile_for(order: ProfileOrder) -> Profile:
    """Stored files never change, so profiles are cached. Call this outside any transaction."""
    _forget_removed_files()
    if kept := _kept.get(order):
        return kept
    try:
        profile = _in_process(order)
    except Stopped as error:
        return Profile(error=f"{order.source.name} could not be read. {error}")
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
    advice = "Remove the columns that are not needed, or use a sample."
    limits = Limits(_SECONDS, current_settings().computation_megabytes, advice)
    profile: Profile = run_for_page("app.tables.profiling:profile", order, limits=limits)
    return profile
