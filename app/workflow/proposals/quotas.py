"""How much one account may hold. All that a team does counts for its PI's account."""

import sqlalchemy as sa

from app.errors import Refusal
from app.models.awards import Fulfilment
from app.models.evidence import Computation, ComputationState, Snapshot
from app.models.proposals import Proposal, Purpose, Revision, Upload
from app.services import locks
from app.services.application import current_settings
from app.services.database import db, lock_name
from app.tables.spelling import counted

MEGABYTE = 1000 * 1000
# For each proposal's PDFs and cards, however full the account is, so that it can be submitted.
RESERVE = 100 * MEGABYTE

_IS_SENT = sa.or_(
    sa.exists().where(
        Snapshot.proposal_id == Upload.proposal_id, Snapshot.text.contains(Upload.digest)
    ),
    sa.exists().where(
        Revision.proposal_id == Upload.proposal_id,
        Upload.purpose == Purpose.DOCUMENT,
        Revision.text.contains('"' + Upload.digest + '"'),
    ),
    sa.exists().where(Fulfilment.upload_id == Upload.id),
)


def account_lock(user_id: int) -> locks.Lock:
    return locks.on_name(_lock_name(user_id))


def lock_account(user_id: int) -> None:
    """Call this before a check whose answer must hold until the commit."""
    lock_name(_lock_name(user_id))


def _lock_name(user_id: int) -> str:
    return f"quotas of {user_id}"


def storage_quota() -> int:
    return current_settings().quota_megabytes * MEGABYTE


def is_sent(upload: Upload) -> bool:
    """Such a file is part of the record. It cannot be removed, and so does not count."""
    return (
        db.session.scalar(sa.select(Upload.id).filter_by(id=upload.id).where(_IS_SENT)) is not None
    )


def stored_bytes(pi_id: int) -> dict[int, int]:
    """What counts towards the quota, by proposal."""
    return _bytes_by_proposal(Proposal.pi_id == pi_id, ~_IS_SENT)


def room_for(proposal: Proposal, wanted: int) -> int:
    """How many of the wanted bytes the quota still allows."""
    held = _bytes_by_proposal(Proposal.pi_id == proposal.pi_id)
    if sum(held.values()) + wanted > storage_quota():
        # Only now is it worth searching the record.
        held = stored_bytes(proposal.pi_id)
    return max(0, min(wanted, storage_quota() - sum(held.values())))


def has_room(proposal: Proposal, purpose: Purpose, size: int) -> bool:
    if room_for(proposal, size) == size:
        return True
    if purpose == Purpose.TABLE:
        return False
    own = Proposal.id == proposal.id, Upload.purpose != Purpose.TABLE, ~_IS_SENT
    return sum(_bytes_by_proposal(*own).values()) + size <= RESERVE


def require_room(proposal: Proposal, purpose: Purpose, name: str, size: int, digest: str) -> None:
    """The same bytes are stored once, whatever they are called."""
    if has_room(proposal, purpose, size):
        return
    if _bytes_by_proposal(Proposal.id == proposal.id, Upload.digest == digest):
        return
    raise Refusal(
        f"There is no room for {name}. The proposals of one PI may hold at most "
        f"{storage_quota() // MEGABYTE:,} MB of files that they have not yet sent for review. "
        "Remove some under “Uploaded files”, in a proposal's “More actions”, or ask the admin to "
        "raise the limit."
    )


def _bytes_by_proposal(*conditions: sa.ColumnElement[bool]) -> dict[int, int]:
    held = (
        sa.select(Upload.proposal_id, Upload.digest, Upload.size)
        .join(Proposal, Proposal.id == Upload.proposal_id)
        .where(Upload.purged_at.is_(None), *conditions)
        .distinct()
        .subquery()
    )
    sums = sa.select(held.c.proposal_id, sa.func.sum(held.c.size)).group_by(held.c.proposal_id)
    return {number: int(size) for number, size in db.session.execute(sums)}


def require_room_for_draft(pi_id: int, round_id: int) -> None:
    lock_account(pi_id)
    drafts = sa.select(sa.func.count(Proposal.id))
    count = db.session.scalar(drafts.filter_by(pi_id=pi_id, round_id=round_id, submitted_at=None))
    if (count or 0) >= (most := current_settings().quota_drafts):
        raise Refusal(
            f"One person may have at most {counted(most, 'draft')} in a round. To start another, "
            "submit one, or open one from Home and choose “Delete the draft”."
        )


def require_room_for_computation(pi_id: int) -> None:
    lock_account(pi_id)
    underway = Computation.state.in_((ComputationState.QUEUED, ComputationState.RUNNING))
    runs = sa.select(sa.func.count(Computation.id)).join(
        Proposal, Proposal.id == Computation.proposal_id
    )
    count = db.session.scalar(runs.where(Proposal.pi_id == pi_id, underway))
    if (count or 0) >= (most := current_settings().quota_computations):
        raise Refusal(
            f"The proposals of one PI may have at most {counted(most, 'computation')} waiting or "
            "running. Start this one when another has finished, or cancel one on its page."
        )
