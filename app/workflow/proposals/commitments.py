"""A guess at which commitments nobody could check. It knows only English, and only ever hints."""

import re

from app.models.content import Statement

_GOOD_INTENTIONS = re.compile(
    r"\b(careful\w*|cautio\w+|mindful|aware|in mind|seriously|consider\w*|into account|think"
    r"|try|aim|hope|intend|seek|strive|endeavou?r|best|utmost|efforts?|committed|steps|measures"
    r"|avoid|minimi[sz]e|mitigate|respect|values?|responsibly|ethical\w*|fair(ly|ness)?"
    r"|appropriate\w*|relevant|possible|necessary|as needed)\b",
    re.IGNORECASE,
)
_NUMBER_OR_TIME = re.compile(
    r"\d|\b(two|three|four|five|six|ten|twelve|half|before|after|until|within|each"
    r"|(day|week|month|quarter|year)(s|ly)?|daily|annual(ly)?)\b",
    re.IGNORECASE,
)
_FEWEST_WORDS = 5


def seems_vague(commitment: str) -> bool:
    """It names no number and no time, and is either very short or speaks of good intentions."""
    if not commitment or _NUMBER_OR_TIME.search(commitment):
        return False
    # Some scripts put no spaces between words.
    is_short = commitment.isascii() and len(commitment.split()) < _FEWEST_WORDS
    return is_short or bool(_GOOD_INTENTIONS.search(commitment))


def vague_risks(statement: Statement) -> list[str]:
    """The keys of the risks whose commitment gets a hint."""
    return [risk.key for risk in statement.risks if seems_vague(risk.commitment)]
