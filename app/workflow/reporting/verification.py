"""Checking every chain, stored file and digest, and the clearance of every payment."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial

import sqlalchemy as sa

from app.models.awards import Payment
from app.models.core import Event
from app.models.decisions import Decision, Letter
from app.models.evidence import Computation, Snapshot
from app.models.proposals import Proposal, Revision, Upload, reference_of
from app.services import files
from app.services.database import db, snapshot
from app.services.digests import digest_of, digest_of_file
from app.workflow.accounts.institution import get_institution
from app.workflow.awards.clearance import uncleared_releases
from app.workflow.awards.record import awards_of
from app.workflow.core.history.faults import chain_faults, read_register
from app.workflow.core.history.records import batches
from app.workflow.core.tags import Tag

Check = Callable[[Collection[int]], Iterator[str]]

_PROPOSALS_AT_ONCE = 200
# What reading a row raises when its values are not ones that ESR Desk writes.
_UNREADABLE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)


@dataclass(frozen=True)
class Verification:
    proposals: int
    files: int
    faults: list[str]


def verify_everything() -> Verification:
    """Safe while the server runs. Call it outside any transaction."""
    files.hold()
    with snapshot():
        submitted, faults = read_register()
        file_fault = cache(stored_file_fault)
        for numbers in batches(submitted, _PROPOSALS_AT_ONCE):
            faults += record_faults(numbers)
        # A draft has no chain, but its files are kept like any others.
        for numbers in batches(db.session.scalars(sa.select(Proposal.id)).all()):
            faults += _checked(partial(_file_faults, fault_of=file_fault), numbers)
        if (logo := get_institution().logo_digest) and (fault := file_fault(logo)):
            faults.append(f"The institution's logo {fault} (files, {logo}).")
        return Verification(len(submitted), file_fault.cache_info().currsize, faults)


def proposal_faults(number: int, *, with_files: bool = False) -> list[str]:
    """One proposal's records and payments, and on request its files, which may be large."""
    with snapshot():
        faults = record_faults([number])
        if with_files:
            faults += _checked(partial(_file_faults, fault_of=stored_file_fault), [number])
        return faults


def stored_file_fault(digest: str) -> str | None:
    path = files.path_of(digest)
    if not path.is_file():
        return "is missing"
    return None if digest_of_file(path) == digest else "was changed"


def record_faults(numbers: Collection[int]) -> list[str]:
    checks = (chain_faults, _digest_faults, _payment_faults)
    return list(dict.fromkeys(fault for check in checks for fault in _checked(check, numbers)))


def _checked(check: Check, numbers: Collection[int]) -> list[str]:
    """A row that cannot be read is a fault of its own proposal, and must not hide the others'."""
    try:
        return list(check(numbers))
    except _UNREADABLE as error:
        if len(numbers) > 1:
            return [fault for number in numbers for fault in _checked(check, [number])]
        cause = str(error).partition("\n")[0]
        return [f"{reference_of(min(numbers))}: a record cannot be read ({cause})."]


def _digest_faults(numbers: Collection[int]) -> Iterator[str]:
    for model, name in ((Revision, Revision.number), (Snapshot, Snapshot.digest)):
        rows = sa.select(model.proposal_id, name, model.text, model.digest)
        for number, which, text, digest in db.session.execute(
            rows.where(model.proposal_id.in_(numbers))
        ):
            if digest_of(text) != digest:
                what = f"{model.__name__.lower()} {which}"
                yield f"{reference_of(number)}: {what} does not match its digest."


def _payment_faults(numbers: Collection[int]) -> Iterator[str]:
    paid = sa.select(Payment.proposal_id).where(Payment.proposal_id.in_(numbers))
    proposals = db.session.scalars(sa.select(Proposal).where(Proposal.id.in_(paid))).all()
    for award in awards_of(proposals) if proposals else ():
        for entry, reasons in uncleared_releases(award):
            yield (
                f"{award.proposal.reference}: the payment with ledger reference "
                f"“{entry.reference}” was released without clearance. {' '.join(reasons)}"
            )


def _file_faults(numbers: Collection[int], fault_of: Callable[[str], str | None]) -> Iterator[str]:
    purges = sa.select(Event.proposal_id, Event.facts).filter_by(tag=Tag.FILE_PURGED)
    purged = {
        (number, digest)
        for number, facts in db.session.execute(purges.where(Event.proposal_id.in_(numbers)))
        for digest in facts.get("digests", ())
    }
    for number, what, digest, may_be_gone in _files_of(numbers):
        if not (may_be_gone and (number, digest) in purged) and (fault := fault_of(digest)):
            yield f"{reference_of(number)}: {what} {fault} (files, {digest})."


def _files_of(numbers: Collection[int]) -> Iterator[tuple[int, str, str, bool]]:
    """Each file's proposal, description and digest, and whether a purge could have taken it."""
    for upload in db.session.scalars(sa.select(Upload).where(Upload.proposal_id.in_(numbers))):
        # Its name may be part of the draft, and an auditor reads this.
        what = f"the stored {upload.purpose} of upload {upload.id}"
        yield upload.proposal_id, what, upload.digest, upload.purged_at is not None
    letters = sa.select(Decision.proposal_id, Letter.code, Letter.digest).join(Decision.letters)
    for number, code, digest in db.session.execute(
        letters.where(Decision.proposal_id.in_(numbers))
    ):
        yield number, f"the letter {code}", digest, False
    outputs = sa.select(Computation.proposal_id, Computation.outputs)
    for number, named in db.session.execute(outputs.where(Computation.proposal_id.in_(numbers))):
        for name, digest in named.items():
            yield number, f"the computed file “{name}”", digest, True
