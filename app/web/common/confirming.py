"""Asking before a step that cannot be undone."""

from collections.abc import Sequence

from flask import request

from app.services.digests import digest_of

# The field that carries the answer: the digest of the question that was agreed to, or this word.
ANSWER, CANCELLED = "confirmed", "no"


class Unconfirmed(Exception):
    """Undoes the transaction. The page that asks then posts the same form again, with an answer."""

    def __init__(self, question: str, explanation: str, button: str, items: Sequence[str]) -> None:
        super().__init__(question)
        self.question, self.explanation, self.button = question, explanation, button
        self.items = items
        self.digest = digest_of(repr((question, explanation, items)))


def confirm(question: str, explanation: str, button: str, items: Sequence[str] = ()) -> None:
    """Call this in an action, naming who or what. If the words have changed, it asks again.

    Called after the operation, it asks only about a step that the rules would allow.
    """
    asked = Unconfirmed(question, explanation, button, items)
    if request.form.get(ANSWER) != asked.digest:
        raise asked
