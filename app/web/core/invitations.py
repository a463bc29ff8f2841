"""Telling an inviter that the invitation is mailed, or showing them its link once."""

from flask import flash, session

from app.web.core.answers import mark_done
from app.workflow.accounts.invitations import Invited


def announce(invited: Invited) -> None:
    if invited.is_mailed:
        flash(f"An invitation is being mailed to {invited.user.email}.")
    elif invited.link:
        session["invitation"] = (invited.user.email, invited.link)


def invitation_to_show() -> tuple[str, str] | None:
    """The address and the link. The page that shows them is kept, for a reload."""
    if "invitation" not in session:
        return None
    mark_done()
    invitation: tuple[str, str] = session.pop("invitation")
    return invitation
