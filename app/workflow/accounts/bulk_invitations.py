"""Making many accounts at once, and inviting their owners."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from app.models.accounts import Invitation, User
from app.models.folding import folded
from app.services.database import db
from app.services.inserting import insert_with_ids
from app.workflow.accounts.invitations import hand_out_links
from app.workflow.core.history import record_event, writing_together
from app.workflow.core.outbox import is_mail_on
from app.workflow.core.tags import Tag


def open_accounts(actor: User, profiles: Sequence[Mapping[str, str]]) -> dict[str, int]:
    """For normal addresses that have none, under the lock on accounts. Returns ids by address.

    With no mail, nobody has a link until one is asked for.
    """
    rows = [
        {**each, "folded_name": folded(each["name"]), "inviter_id": actor.id} for each in profiles
    ]
    made = insert_with_ids(User.__table__, rows)
    ids = {each["email"]: user_id for each, user_id in zip(profiles, made, strict=True)}
    with writing_together():
        for email, user_id in ids.items():
            record_event(actor, None, Tag.ACCOUNT_INVITED, f"Invited {email}", user_id=user_id)
        if is_mail_on():
            hand_out_links(actor, ids)
    return ids


def renew_invitations(actor: User, ids: Mapping[str, int]) -> dict[str, str]:
    """For people whom the actor may invite again. Returns links by address, unless mail is on."""
    db.session.execute(sa.delete(Invitation).where(Invitation.user_id.in_(ids.values())))
    with writing_together():
        return hand_out_links(actor, ids)
