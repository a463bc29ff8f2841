"""Asking before a step that cannot be undone."""

from collections.abc import Sequence

from flask import g, request

from app.services.digests import digest_of
from app.workflow.core.warnings import has_warnings, take_warnings

# The field that carries the answer: the digest of the question that was agreed to, or this word.
ANSWER, CANCELLED = "confirmed", "no"


class Unconfirmed(Exception):
    """Undoes the transaction. The page that asks then posts the same form again, with an answer."""

    def __init__(
        self,
        question: str,
        explanation: str,
        button: str,
        items: Sequence[str],
        warnings: list[str],
    ) -> None:
        super().__init__(question)
        self.question, self.explanation, self.button = question, explanation, button
        self.items, self.warnings = items, warnings
        self.digest = digest_of(repr((question, explanation, items, warnings)))


def confirm(question: str, explanation: str, button: str, items: Sequence[str] = ()) -> None:
    """Call this in an action, naming who or what. If the words have changed, it asks again.

    Called after the operation, it asks only about a step that the rules would allow.
    """
    asked = Unconfirmed(question, explanation, button, items, take_warnings())
    if asked.digest not in request.form.getlist(ANSWER):
        raise asked
    g.setdefault("confirmed", []).append(asked.digest)


def confirm_warnings() -> None:
    """Ask about whatever the operations have warned of, and no question has shown yet."""
    if has_warnings():
        confirm("Go ahead all the same?", "Nothing has been done yet.", "Go ahead")
