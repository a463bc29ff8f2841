"""Which groups of people a text names, and whether two names mean the same group."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

# The usual names of each group, in English. Any other group is matched by its own words.
_KNOWN = {
    "women": r"wom[ae]n|females?|girls?",
    "men": r"m[ae]n|males?|boys?",
    "non-binary": r"non[- ]?binary",
    "trans": r"trans(?:gender)?",
    "queer": r"lgbt\w*|queer|gay|lesbians?|bisexuals?|homosexuals?",
    "black": r"black(?![- ]?(?:box|list))|african[- ]americans?",
    "white": r"white(?![- ]?(?:box|list|space|noise))|caucasians?",
    "asian": r"asians?",
    "latino": r"hispanics?|latin[oax]s?",
    "indigenous": r"indigenous|native americans?|first nations|aboriginal",
    "muslim": r"muslims?|islam",
    "jewish": r"jewish|jews?|judaism",
    "christian": r"christians?|christianity",
    "disabled": r"disabled|disabilit(?:y|ies)",
    "migrant": r"(?:im)?migrants?|refugees?",
    "older": r"old(?:er)?(?! (?:version|model|data|text|device|comment))|elderly|seniors",
    "younger": r"young(?:er)?|youths?",
    "children": r"child(?:ren)?|minors|teen(?:ager)?s?|adolescents?",
    "dialect": r"dialects?|aave|aae|vernacular",
    "non-native": r"non[- ]native|second[- ]language",
    "minority": r"(?:racial|ethnic) minorit(?:y|ies)|(?:people|communities) of colou?r",
}
_PATTERN = re.compile("|".join(rf"(?<![\w-])({spelling})\b" for spelling in _KNOWN.values()), re.I)
_MINORITIES = {"black", "asian", "latino", "indigenous"}
_AGE = re.compile(r"(?<![a-z])(?:aged?|years?|people|adults)(?![a-z])", re.I)
_UPPER_BOUND = re.compile(r"under|below|less|younger|<|≤", re.I)
_LOWER_BOUND = re.compile(r"over|above|more|older|[>≥+]", re.I)
_YOUNGER_UP_TO, _CHILDREN_UP_TO, _OLDER_FROM = 35, 18, 55
# Words that name people in general, and so set no group apart.
_GENERAL = re.compile(
    r"people|persons?|users?|members?|speakers?|groups?|communit(?:y|ies)|individuals?|those"
    r"|everyone|anyone|all|others?|none|society|public|the|an?|of|in|on|who|with|and|or|from|are",
    re.I,
)
_BETWEEN_PHRASES = re.compile(r"[\n,;:]|\.(?:\s|$)|\b(?:such as|especially|including|e\.g\.)", re.I)
_LEAD_IN = re.compile(r"^(?:[\s*•_-]|\d+\)|(?:and|or|mostly|mainly|also)\b)+", re.I)
_LONGEST_PHRASE = 8


@dataclass(frozen=True)
class Group:
    name: str
    # The column that it is a value of, such as "age".
    attribute: str = ""

    @cached_property
    def known(self) -> frozenset[str]:
        """The known groups that its name speaks of."""
        keys = list(_KNOWN)
        name = self.name.replace("_", " ")
        # In a column such as "disability", the value is only "yes".
        text = self.attribute if name.casefold() in ("yes", "true", "1") else name
        found = {keys[(match.lastindex or 1) - 1] for match in _PATTERN.finditer(text)}
        if re.search(r"sex|gender", self.attribute, re.I):
            found |= {"f": {"women"}, "w": {"women"}, "m": {"men"}}.get(name.casefold(), set())
        return frozenset(found | self._ages())

    @cached_property
    def words(self) -> frozenset[str]:
        words = re.findall(r"[^\W_]+", self.name.casefold())
        return frozenset(word.removesuffix("s") for word in words if not _GENERAL.fullmatch(word))

    def is_covered_by(self, *parts: Group) -> bool:
        """Whether a result or a seat is for this group. An intersection has several parts."""
        known = {key for part in parts for key in part.known}
        if known & _MINORITIES:
            known.add("minority")
        if self.known:
            return self.known <= known
        return any(
            part.words and (part.words <= self.words or self.words <= part.words) for part in parts
        )

    def _ages(self) -> set[str]:
        ages = [int(number) for number in re.findall(r"\b\d{1,2}\b", self.name)]
        if not ages or not _AGE.search(f"{self.attribute} {self.name}"):
            return set()
        lowest = 0 if _UPPER_BOUND.search(self.name) else min(ages)
        highest = 120 if _LOWER_BOUND.search(self.name) else max(ages)
        holds = {
            "older": lowest >= _OLDER_FROM,
            "younger": highest <= _YOUNGER_UP_TO,
            "children": highest <= _CHILDREN_UP_TO,
        }
        return {key for key, is_true in holds.items() if is_true}


def groups_named(text: str, *, is_list: bool) -> Iterator[Group]:
    """In a list of groups every short phrase names one. In other text only known names do."""
    for sentence in _BETWEEN_PHRASES.split(text):
        joined = re.split(r"\b(?:and|or)\b(?! (?:over|under|above))", sentence)
        for part in joined if _PATTERN.search(sentence) else [sentence]:
            phrase = _LEAD_IN.sub("", part).strip(" *_()")
            group = Group(phrase)
            if len(phrase.split()) > _LONGEST_PHRASE:
                yield from (Group(match[0]) for match in _PATTERN.finditer(phrase))
            elif group.known or (is_list and group.words):
                yield group
