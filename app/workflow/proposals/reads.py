"""When each person first read a revision, so that a late conflict can be weighed."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.orm import contains_eager

from app.models.accounts import User
from app.models.proposals import FirstRead, Proposal, Revision
from app.services.database import db, operation


def was_read_by(user: User) -> sa.Label[bool]:
    """A column for the query that loads a revision, so that reading it again costs no query."""
    opened = sa.exists().where(FirstRead.revision_id == Revision.id, FirstRead.user_id == user.id)
    return opened.label("was_read")


@operation
def record_first_reads(user: User, revision_ids: Collection[int]) -> None:
    theirs = sa.select(FirstRead.revision_id).filter_by(user_id=user.id)
    read = db.session.scalars(theirs.where(FirstRead.revision_id.in_(revision_ids)))
    unread = sorted(set(revision_ids) - set(read))
    db.session.add_all(FirstRead(revision_id=each, user_id=user.id) for each in unread)


def first_reads_of(proposal: Proposal) -> list[FirstRead]:
    return list(
        db.session.scalars(
            sa.select(FirstRead)
            .join(FirstRead.revision)
            .where(Revision.proposal_id == proposal.id)
            .options(contains_eager(FirstRead.revision).defer(Revision.text))
            .order_by(Revision.number)
        )
    )
