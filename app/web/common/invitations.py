"""Telling an inviter that the invitation is mailed, or showing them its link once."""

from flask import flash

from app.workflow.accounts import Invited


def announce(invited: Invited) -> None:
    if invited.is_mailed:
        flash(f"An invitation is being mailed to {invited.user.email}.")
    elif invited.link:
        flash(f"{invited.user.email} {invited.link}", "invitation")
