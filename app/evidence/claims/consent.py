"""Data about people that may lack consent or ethics review. Prose is quoted, never judged."""

from collections.abc import Iterator
from textwrap import shorten

from app.evidence.cards.card import Card
from app.evidence.cards.choices import Choice
from app.evidence.cards.placeholders import says_nothing

_SAFEGUARDS = {"consent": "consent", "ethics_review": "ethics review"}
_IN_PLACE = {Choice.ALL_AGREED, Choice.APPROVED, Choice.EXEMPT}


def missing_safeguards(datasheet: Card, title: str, *, screened_as_people: bool) -> Iterator[str]:
    if datasheet.is_about_people is False:
        if screened_as_people:
            yield (
                f"{title} says that its data is not about people, and so states no consent. The "
                "screening answers say that the project's data is about people."
            )
        return
    if not (datasheet.is_about_people or screened_as_people):
        return
    for key, safeguard in _SAFEGUARDS.items():
        answer = datasheet.answer(key)
        if answer.not_applicable or (answer.choice and answer.choice not in _IN_PLACE):
            said = shorten(str(answer), 200, placeholder="…")
            yield f"{title} describes data about people, and says of {safeguard}: “{said}”"
        elif not answer.choice and says_nothing(answer.text):
            yield f"{title} describes data about people, and leaves {safeguard} unanswered."
