"""Data about people, for which a datasheet states no consent or no ethics review."""

import re
from collections.abc import Iterator
from textwrap import shorten

from app.evidence.cards.card import Card
from app.evidence.cards.placeholders import says_nothing

_SAFEGUARDS = {"consent": "consent", "ethics_review": "ethics review"}
_DENIES = re.compile(
    r"""
    ^\W*(?:no|none|not|never|neither|unknown|unclear)\b
    | \b(?:no|without)\ (?:\w+\ ){0,2}(?:ethic|irb|consent|review|approval)
    | (?<!who\ )(?<!that\ )\b(?:was|were|has|have|had|did|do|is|are|could)(?:\ not|\ never|n['’]t)\b
    """,
    re.I | re.X,
)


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
        opening = re.split(r"(?<=[.;])\s|\n\n(?!$)", re.sub(r"^\*\*.*\*\*\n\n", "", answer.text))[0]
        finding = f"{title} describes data about people, and states no {safeguard}"
        if says_nothing(answer.text):
            yield f"{finding}."
        elif answer.not_applicable or (
            _DENIES.search(opening) and not re.match(r"\W*yes\b", opening, re.I)
        ):
            yield f"{finding}: “{shorten(str(answer), 200, placeholder='…')}”"
