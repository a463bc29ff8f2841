"""When each person first read a revision, so that a late conflict can be weighed."""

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
def record_first_read(user: User, revision: Revision) -> None:
    db.session.merge(FirstRead(revision_id=revision.id, user_id=user.id))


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
