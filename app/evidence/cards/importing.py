"""What was read from a file, and how it joins a card without overwriting anything unasked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any

from app.evidence.cards.card import (
    MAX_ANSWER_LENGTH,
    NOT_APPLICABLE,
    YES_OR_NO,
    Answer,
    Card,
    Leftover,
    Result,
)
from app.evidence.cards.forms import ABOUT_PEOPLE, Question, form_of

# Beside its answers, the parts of a card in which a file may differ from it.
TABLE, UNMAPPED = "table_of_results", "unmapped"

_DENIAL = re.compile(r"\b(?:not?|none)\b|n['’]t\b", re.I)


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str
    # The keys of the questions that it answers.
    questions: tuple[str, ...] = ()
    # Whether the heading only names the question, so that the answer can do without it.
    is_named: bool = False
    # Whether it repeats part of another passage, so that nothing is lost by leaving it out.
    is_excerpt: bool = False
    # Given by a format that holds answers as we do.
    answer: Answer | None = None

    @property
    def with_heading(self) -> str:
        return f"**{self.heading}**\n\n{self.text}" if self.heading else self.text

    def as_leftover(self) -> Leftover:
        return Leftover(heading=self.heading, text=self.text)


@dataclass
class Reading:
    kind: str
    format: str
    name: str = ""
    passages: list[Passage] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    # The file's own headings, prompts, stand-ins and front matter, as they were written.
    scaffolding: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def remapped(self, choices: Mapping[int, Sequence[str]]) -> Reading:
        """With the questions that the team chose, by the passage's place in the list."""
        known = form_of(self.kind).questions
        passages = list(self.passages)
        for place, passage in enumerate(passages):
            wanted = choices.get(place, passage.questions)
            keys = tuple(dict.fromkeys(key for key in wanted if key in known))
            if keys != passage.questions:
                passages[place] = replace(passage, questions=keys, is_named=False, answer=None)
        return replace(self, passages=passages)

    def answers(self) -> dict[str, Answer]:
        form = form_of(self.kind)
        gathered = defaultdict(list)
        for passage in self.passages:
            for key in passage.questions:
                gathered[key].append(passage)
        return {
            key: _answer_from(question, gathered[key])
            for key, question in form.questions.items()
            if key in gathered
        }

    def leftovers(self) -> list[Leftover]:
        unplaced = (each for each in self.passages if not each.questions and not each.is_excerpt)
        return [passage.as_leftover() for passage in unplaced]

    def as_card(self) -> Card:
        return apply(self, Card(kind=self.kind), {})


class OnClash(StrEnum):
    """What to do where the card already has another answer."""

    KEEP = auto()
    ADD = auto()
    REPLACE = auto()


@dataclass(frozen=True)
class Clash:
    """Something that the card has already, and the file has differently."""

    title: str
    ours: str
    theirs: str


def clashes(reading: Reading, card: Card) -> dict[str, Clash]:
    """By the key of the question, or by `TABLE` or `UNMAPPED`."""
    found = {
        key: Clash(card.form.questions[key].ask, str(ours), str(theirs))
        for key, theirs in reading.answers().items()
        if not (ours := card.answer(key)).is_blank and not _holds(ours, theirs)
    }
    if reading.results and (own := _beyond(card.claimed, reading.results)):
        new = _beyond(reading.results, card.rows)
        found[TABLE] = Clash("The rows of results that differ", listed(own), listed(new))
    if earlier := _superseded(reading, card):
        headings = {each.heading for each in earlier}
        later = [each for each in reading.leftovers() if each.heading in headings]
        texts = (
            "\n\n".join(f"{each.heading}: {each.text}" for each in side)
            for side in (earlier, later)
        )
        found[UNMAPPED] = Clash("Text that fits no question", *texts)
    return found


def listed(rows: list[Result]) -> str:
    return "\n".join(f"- {', '.join(filter(None, dict(row).values()))}" for row in rows)


def apply[AnyCard: Card](
    reading: Reading, card: AnyCard, choices: Mapping[str, OnClash]
) -> AnyCard:
    """The card with the file's text. What answers no question is kept beside the answers."""
    answers, leftovers = dict(card.answers), reading.leftovers()
    for key, theirs in reading.answers().items():
        label, ours = card.form.questions[key].label, card.answer(key)
        choice = OnClash.REPLACE if ours.is_blank else choices.get(key, OnClash.KEEP)
        if _holds(ours, theirs):
            continue
        if choice == OnClash.KEEP:
            leftovers.append(Leftover(heading=label, text=str(theirs)))
            continue
        if choice == OnClash.ADD:
            theirs = ours.model_copy(update={"text": f"{ours.text}\n\n{theirs}".strip()})
        fitting, overflow = _cut(theirs.text)
        answers[key] = theirs.model_copy(update={"text": fitting})
        if overflow:
            leftovers.append(Leftover(heading=f"{label}, continued", text=overflow))
    if ABOUT_PEOPLE not in answers and _tells_of_people(reading):
        answers[ABOUT_PEOPLE] = Answer(yes=True)
    results, passed_over = _results(reading, card, choices.get(TABLE, OnClash.KEEP))
    if passed_over:
        leftovers.append(Leftover(heading="Table of results", text=listed(passed_over)))
    # The same file may be imported again, to give a question to text that had none.
    dropped = {passage.as_leftover() for passage in reading.passages if passage.questions}
    if choices.get(UNMAPPED) == OnClash.REPLACE:
        dropped.update(_superseded(reading, card))
    return card.model_copy(
        update={
            "name": reading.name or card.name,
            "answers": answers,
            "results": results,
            "unmapped": _beyond(card.unmapped, dropped - set(leftovers))
            + _beyond(leftovers, card.unmapped),
            "metadata": card.metadata | reading.metadata,
        }
    )


def _results(reading: Reading, card: Card, choice: OnClash) -> tuple[list[Result], list[Result]]:
    """The card's own rows after the import, and those of the file that it does not take."""
    own, new = _beyond(card.claimed, reading.results), _beyond(reading.results, card.rows)
    if not (own and reading.results) or choice == OnClash.ADD:
        return card.claimed + new, []
    if choice == OnClash.KEEP:
        return card.claimed, new
    return _beyond(card.claimed, own) + new, []


def _superseded(reading: Reading, card: Card) -> list[Leftover]:
    """Text from an earlier file, under a heading that this one has other text for."""
    headings = {each.heading for each in _beyond(reading.leftovers(), card.unmapped)}
    return [
        each for each in _beyond(card.unmapped, reading.leftovers()) if each.heading in headings
    ]


def _beyond[T](these: Iterable[T], those: Iterable[T]) -> list[T]:
    known = set(those)
    return [each for each in these if each not in known]


def _holds(ours: Answer, theirs: Answer) -> bool:
    return ours == theirs or f"\n\n{theirs}\n\n" in f"\n\n{ours}\n\n"


def _tells_of_people(reading: Reading) -> bool:
    """A file that does not say is taken to be about people if it says much about them."""
    questions = form_of(reading.kind).questions
    return any(
        questions[key].about_people
        and (len(passage.text) > 100 or not _DENIAL.search(passage.text))
        for passage in reading.passages
        if passage.answer is None and not NOT_APPLICABLE.match(passage.text)
        for key in passage.questions
    )


def _answer_from(question: Question, passages: list[Passage]) -> Answer:
    first, is_alone = passages[0], len(passages) == 1
    if is_alone and first.answer:
        return first.answer
    if question.yes_or_no:
        return _yes_or_no([passage.text for passage in passages])
    opening, _, rest = first.text.partition("\n\n")
    for choice in question.choices if is_alone else ():
        # As our exports write it. Nothing else in a file is taken for a choice.
        if opening == choice.sentence:
            return Answer(text=rest, choice=choice)
    if is_alone and NOT_APPLICABLE.match(first.text):
        return Answer(text=first.text.removeprefix("Not applicable.").strip(), not_applicable=True)
    # The first can do without a heading that names the question. The rest need theirs to part them.
    texts = [first.text if first.is_named else first.with_heading]
    return Answer(text="\n\n".join(texts + [each.with_heading for each in passages[1:]]))


def _yes_or_no(texts: list[str]) -> Answer:
    text, opening = "\n\n".join(texts), texts[0].split(".")[0]
    if said := [match for each in texts if (match := YES_OR_NO.match(each))]:
        marked = Answer(yes=any(match["yes"] for match in said))
        return Answer(text=text.removeprefix(str(marked)).strip(), yes=marked.yes)
    is_clear = re.search(r"\b(?:relates?|related|about)\b.{0,20}\b(?:people|humans)\b", opening)
    return Answer(text=text, yes=not _DENIAL.search(opening) if is_clear else None)


def _cut(text: str) -> tuple[str, str]:
    if len(text) <= MAX_ANSWER_LENGTH:
        return text, ""
    breaks = (text.rfind(gap, 0, MAX_ANSWER_LENGTH) for gap in ("\n\n", "\n", " "))
    end = next((place for place in breaks if place > MAX_ANSWER_LENGTH // 2), MAX_ANSWER_LENGTH)
    return text[:end], text[end:].lstrip()
