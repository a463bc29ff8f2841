"""Keeping readers' names out of whatever is written to the team."""

import re

from app.errors import InputError
from app.models.folding import folded
from app.models.proposals import Proposal
from app.models.staffing import Duty
from app.workflow.core.warnings import warn

_BETWEEN_WORDS = re.compile(r"[\s.,()\"“”'’·・‐–-]+")
_TITLES = re.compile("dr|prof|professor|mr|mrs|ms|mx|sir|jr|sr|phd")
_PARTICLES = re.compile("a[fl]|bin|bint|d[aeiou]s?|de[lnr]|della|el|ibn|l[ae]|te[nr]|v[ao]n|zu")
# Chinese, Japanese and Korean put no space between the family name and the given name.
_UNSPACED_NAME = re.compile("[\u3040-\u30ff\u3005\u3400-\u9fff\uac00-\ud7a3]{2,}")


def require_no_reader_named(proposal: Proposal, text: str, field: str | None = None) -> None:
    """Refuse a reader's full name or address, and warn of a part of the name.

    What someone on the team is also called gives nobody away.
    """
    team = {proposal.pi.name, *(member.name for member in proposal.collaborators)}
    shared = {folded(part) for name in team for part in _parts_of(name)}
    bare = folded(text)
    for reader in (each.user for each in proposal.assignments if each.duty == Duty.READER):
        for name in sorted({reader.name, reader.email} - team - {""}):
            if _occurs(name, text):
                message = f"“{name}” is a reader, and the team reads this. Leave the name out."
                raise InputError(message, field=field)
        for part in _parts_of(reader.name):
            if folded(part) not in shared and _occurs(folded(part), bare):
                warn(
                    f"“{part}” is part of a reader's name, and the team reads this. "
                    "Reword it, unless you mean someone or something else."
                )


def _occurs(name: str, text: str) -> bool:
    # Many scripts join a name to an ending or to the next word, so few letters rule a match out.
    pattern = r"\s+".join(map(re.escape, name.split()))
    return bool(re.search(rf"(?<![a-zα-ωа-я]){pattern}(?![a-z])", text, re.IGNORECASE))


def _parts_of(name: str) -> list[str]:
    """The words of a name, less its initials, titles and particles."""
    words = [word for word in _BETWEEN_WORDS.split(name) if folded(word)]
    if len(words) == 1 and _UNSPACED_NAME.fullmatch(word := words[0]):
        return [word[:2], word[-2:], *([word[0]] if len(word) <= 3 else [])]
    return [
        word
        for position, word in enumerate(words, start=1)
        if not (len(folded(word)) == 1 and word.lower() != word.upper())
        and not _TITLES.fullmatch(word.lower())
        # At either end, a capitalised "Le" or "Al" is a name of its own.
        and not (
            _PARTICLES.fullmatch(word.lower()) and (word.islower() or 1 < position < len(words))
        )
    ]
