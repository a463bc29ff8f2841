"""Which questions a heading stands for, judged by its words and never by its number."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
lazy import snowballstemmer

from app.evidence.cards.forms import form_of

_SPELLINGS = re.compile(
    r"\b(?:(pre|fine|hyper|sub)[- ](?=proc|tun|train|param|pop|group)|(data) ?sets?\b)"
)
_ASIDE_IN_BRACKETS = re.compile(r"\([^()]*\)?|\[optional\]")
_SEVERAL_TOPICS = re.compile(r"[,&/]|\band\b", re.I)
_ASKS = re.compile(r"\W*(?:wh(?:o|at|en|y)|how|is|are|was|were|does|did|has|have|will|if)\b", re.I)
_FILLER = (
    "a an the of for and or to in on by with about from this that its their our any other is are"
    " was were be been do does did has have will there it s model data card information details"
    " what who how why when where"
)
# A cue of one word says little about a heading with more words than this.
_SHORT_HEADING = 4
_LONGEST_HEADING = 400
_SHORTEST_RESPELT = 6


class Scope(Enum):
    ANYWHERE = auto()
    ALONE = auto()
    WITHIN = auto()


@dataclass(frozen=True)
class Cue:
    written: str
    # For each word, the stems that may stand for it.
    words: tuple[frozenset[str], ...]
    # None for an aside.
    question: str | None
    scope: Scope = Scope.ANYWHERE
    is_section: bool = False


@dataclass(frozen=True)
class Match:
    # Empty for an aside.
    questions: tuple[str, ...]
    # Whether the heading says nothing beyond what matched.
    is_whole: bool
    is_section: bool = False


def is_question(heading: str) -> bool:
    return "?" in heading or (bool(_ASKS.match(heading)) and len(heading.split()) > 3)


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def words_in(text: str) -> list[str]:
    joined = _SPELLINGS.sub(lambda match: match[1] or match[2], text.casefold())
    return re.findall(r"[^\W\d_]{1,40}", joined)


def stems(text: str) -> list[str]:
    return [stem(word) for word in words_in(text)]


class Matcher:
    def __init__(self, kind: str) -> None:
        self.form = form = form_of(kind)
        self._labels = {each.label.casefold(): key for key, each in form.questions.items()}
        self._filler = set(stems(_FILLER))
        cues = [_cue(text, None) for text in form.asides]
        for section in form.sections:
            cues += [_cue(text, section.default, is_section=True) for text in section.cues]
        for key, question in form.questions.items():
            cues += [_cue(text, key) for text in question.cues]
            cues += [_cue(text, key, Scope.ALONE) for text in question.cues_alone]
            cues += [_cue(text, key, Scope.WITHIN) for text in question.cues_within]
        self._by_first_word = defaultdict(list)
        for cue in cues:
            for word in cue.words[0]:
                self._by_first_word[word].append(cue)
        self._vocabulary = {word for cue in cues for words in cue.words for word in words}
        written = {word for cue in cues for word in words_in(cue.written)}
        self._long_words = sorted(word for word in written if len(word) >= _SHORTEST_RESPELT)

    def match(self, heading: str, inherited: tuple[str, ...] = ()) -> Match | None:
        """`inherited` holds the questions of the heading that this one stands under."""
        heading = heading[:_LONGEST_HEADING]
        # What follows the first sentence only elaborates, and is a last resort.
        bare = _ASIDE_IN_BRACKETS.sub(" ", heading)
        first = re.split(r"\?|(?<=[a-z]{3})\. ", bare, maxsplit=1)[0]
        asks = is_question(heading)
        found = self._match(first, inherited, asks)
        if found is None and asks and first != bare:
            found = self._match(bare, inherited, asks)
        # Stems cannot tell every label apart: “annotators” has that of “annotations”.
        named = self._labels.get(heading.casefold())
        if named and not (found and found.questions == (named,) and found.is_whole):
            return Match((named,), is_whole=True)
        return found

    def _match(self, text: str, inherited: tuple[str, ...], asks: bool) -> Match | None:
        words = [stem(self._respelt(word)) for word in words_in(text)]
        present = set(words)
        telling = present - self._filler
        has_several = not asks and bool(_SEVERAL_TOPICS.search(text))
        sections = {self.form.section_of[key].key for key in inherited}
        candidates = []
        for cue in (
            cue for word in dict.fromkeys(words) for cue in self._by_first_word.get(word, ())
        ):
            if not all(choices & present for choices in cue.words):
                continue
            matched = frozenset(max(each & present, key=words.index) for each in cue.words)
            if cue.scope != Scope.ANYWHERE:
                if not (telling <= matched and self._is_in_scope(cue, sections)):
                    continue
            elif len(cue.words) == 1 and len(telling) > _SHORT_HEADING + 2 * has_several - asks:
                continue
            # Among equals the last word wins, as the noun of an English title comes last.
            rank = len(cue.words), cue.scope == Scope.WITHIN, max(map(words.index, matched))
            candidates.append((rank, cue, matched))
        if not candidates:
            return None
        candidates.sort(key=lambda candidate: candidate[0], reverse=True)
        _, best, covered = candidates[0]
        questions = [best.question]
        for _, cue, matched in candidates[1:] if has_several else ():
            if not matched <= covered:
                questions.append(cue.question)
                covered |= matched
        keys = tuple(key for key in dict.fromkeys(questions) if key)
        return Match(keys, asks or telling <= covered, best.is_section)

    def _is_in_scope(self, cue: Cue, sections: set[str]) -> bool:
        if cue.scope == Scope.ALONE:
            return not sections
        return self.form.section_of[str(cue.question)].key in sections

    def _respelt(self, word: str) -> str:
        """Mend one letter that is missing, extra or swapped. A changed one may be another word."""
        if len(word) < _SHORTEST_RESPELT or stem(word) in self._vocabulary:
            return word
        near = process.extractOne(word, self._long_words, scorer=OSA.distance, score_cutoff=1)
        is_slip = near and (len(near[0]) != len(word) or sorted(near[0]) == sorted(word))
        return near[0] if near and is_slip else word


def _cue(
    text: str, question: str | None, scope: Scope = Scope.ANYWHERE, *, is_section: bool = False
) -> Cue:
    return Cue(
        text, tuple(frozenset(stems(word)) for word in text.split()), question, scope, is_section
    )


@cache
def matcher_for(kind: str) -> Matcher:
    return Matcher(kind)
