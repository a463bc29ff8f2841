"""Each person's first opening of a revision."""

import sqlalchemy as sa
from sqlalchemy.orm import contains_eager

from app.models.accounts import User
from app.models.openings import Opening
from app.models.proposals import Proposal, Revision
from app.services.database import db, operation


def is_opened_by(user: User) -> sa.Label[bool]:
    """A column for the query that loads a revision, so that later openings cost no query."""
    opened = sa.exists().where(Opening.revision_id == Revision.id, Opening.user_id == user.id)
    return opened.label("is_opened")


@operation
def record_opening(user: User, revision: Revision) -> None:
    db.session.merge(Opening(revision_id=revision.id, user_id=user.id))


def openings_of(proposal: Proposal) -> list[Opening]:
    return list(
        db.session.scalars(
            sa.select(Opening)
            .join(Opening.revision)
            .where(Revision.proposal_id == proposal.id)
            .options(contains_eager(Opening.revision).defer(Revision.text))
            .order_by(Revision.number)
        )
    )
