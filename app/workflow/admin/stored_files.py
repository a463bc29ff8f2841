"""Which stored files are still needed, and removing the others."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from app.models.accounts import Institution
from app.models.base import now
from app.models.decisions import Letter
from app.models.evidence import Computation
from app.models.proposals import Upload
from app.services import files
from app.services.database import db

# A table that is being imported has no row, and must outlast the time that its preview is open.
_GRACE = timedelta(days=1)


def remove_unless_needed(digests: Collection[str]) -> None:
    """Call this after the commit. While files are being stored or copied, it is left to a sweep."""
    with files.exclusive_lock() as is_locked:
        for digest in set(digests) - _needed():
            if is_locked:
                files.remove(digest)
            else:
                files.mark_unsettled(digest)


def sweep_files() -> None:
    """Remove what a refused request, a crash or a busy moment has left behind.

    Only unsettled files are looked at. Otherwise a server that was started on the wrong database
    would find that it needs none of them.
    """
    with files.exclusive_lock() as is_locked:
        if not is_locked:
            return
        for path in files.unfinished_paths():
            path.unlink()
        needed = _needed()
        for digest, since in files.unsettled().items():
            if digest in needed:
                files.settle(digest)
            elif since < now() - _GRACE:
                files.remove(digest)


def _needed() -> set[str]:
    """A new column that names a stored file must be listed here."""
    named = select(Upload.digest).filter_by(purged_at=None)
    digests = set(
        db.session.scalars(named.union(select(Letter.digest), select(Institution.logo_digest)))
    )
    for outputs in db.session.scalars(select(Computation.outputs).filter_by(purged_at=None)):
        digests.update(outputs.values())
    return digests
