"""Finding proposals by their words or their references."""

import re
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSQUERY

from app.errors import InputError
from app.models.folding import folded
from app.models.proposals import Proposal
from app.models.search import SEARCH_TEXTS
from app.services.database import is_sqlite
from app.workflow.core.access import Clause, Identity, Right, visible_to

MAX_SEARCH_LENGTH = 500
# PostgreSQL's index holds no more of a word than this.
_INDEXED_LENGTH = 50

_REFERENCE = re.compile(r"(?:\besr[\s\-‐‑–]?|#)0*([0-9]{1,9})\b", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"\s*0*([0-9]{1,9})\s*")
_PHRASE_OR_WORD = re.compile(r'["“”„][^"“”„]+["“”„]|\S+')


@dataclass(frozen=True)
class Search:
    """A proposal matches if it has one of the numbers, or if it has all of the terms."""

    numbers: tuple[int, ...]
    # Each is one or more folded words in a row. The last may be only the start of a word.
    terms: tuple[str, ...]

    def parameters(self) -> dict[str, Any]:
        if not is_sqlite():
            patterns = [f"% {term}%" for term in self.terms]
            words = " ".join(self.terms).split()
            starts = " & ".join(f"'{word[:_INDEXED_LENGTH]}':*" for word in words)
            wanted = {"anywhere": patterns, "in_heading": patterns, "starts": starts}
            return {"numbers": self.numbers, **wanted}
        # Folding leaves no quotation mark that could end a term.
        phrases = " ".join(f'"{term}"*' for term in self.terms)
        return {"numbers": self.numbers, "anywhere": phrases, "in_heading": f"heading: ({phrases})"}


def read_search(typed: str) -> Search:
    if len(typed) > MAX_SEARCH_LENGTH:
        raise InputError(f"A search can have at most {MAX_SEARCH_LENGTH} characters.")
    numbers = _REFERENCE.findall(typed)
    terms = map(folded, _PHRASE_OR_WORD.findall(_REFERENCE.sub(" ", typed)))
    if bare := _BARE_NUMBER.fullmatch(typed):
        numbers = [bare[1]]
    return Search(tuple(map(int, numbers)), tuple(dict.fromkeys(filter(None, terms))))


def number_in(reference: str) -> int:
    found = _REFERENCE.fullmatch(reference) or _BARE_NUMBER.fullmatch(reference)
    if found is None:
        raise InputError("A reference looks like ESR-0042.", field="reference")
    return int(found[1])


def matching(identity: Identity, *, has_terms: bool, on_sqlite: bool) -> Clause:
    """The condition that `Search.parameters` fills in. A hidden abstract never matches."""
    numbered = Proposal.id.in_(sa.bindparam("numbers", expanding=True))
    if not has_terms:
        return numbered
    heading, abstract = SEARCH_TEXTS.c.heading, SEARCH_TEXTS.c.abstract

    def found(name: str, text: sa.ColumnElement[str]) -> Clause:
        if on_sqlite:
            has_all = sa.literal_column(SEARCH_TEXTS.name).match(sa.bindparam(name))
        else:
            # The index finds the words, and the patterns check their order and place.
            starts = sa.cast(sa.bindparam("starts"), TSQUERY)
            patterns = sa.bindparam(name, type_=sa.ARRAY(sa.Text))
            has_all = sa.column("words").bool_op("@@")(starts) & text.like(sa.all_(patterns))
        return Proposal.id.in_(sa.select(SEARCH_TEXTS.c.rowid).where(has_all))

    may_know = visible_to(identity, Right.SEE_ABSTRACT) | found("in_heading", heading)
    return numbered | found("anywhere", heading + abstract) & may_know
