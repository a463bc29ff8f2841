"""Showing an invitation's link once, to whoever must pass it on."""

from flask import flash

from app.workflow.accounts import Invited


def announce(invited: Invited) -> None:
    if invited.link:
        flash(f"{invited.user.email} {invited.link}", "invitation")
