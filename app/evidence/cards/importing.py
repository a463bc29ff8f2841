"""What was read from a file, and how it joins a card without overwriting anything unasked."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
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

    def as_card(self) -> Card:
        return apply(self, Card(kind=self.kind), {})


class OnClash(StrEnum):
    """What to do where the card already has another answer."""

    KEEP = auto()
    ADD = auto()
    REPLACE = auto()


def clashes(reading: Reading, card: Card) -> dict[str, Answer]:
    """The file's answers to questions that the card answers differently."""
    return {
        key: theirs
        for key, theirs in reading.answers().items()
        if not (ours := card.answer(key)).is_blank and not _holds(ours, theirs)
    }


def apply[AnyCard: Card](
    reading: Reading, card: AnyCard, choices: Mapping[str, OnClash]
) -> AnyCard:
    """The card with the file's text. What answers no question is kept beside the answers."""
    answers = dict(card.answers)
    leftovers = [
        passage.as_leftover()
        for passage in reading.passages
        if not passage.questions and not passage.is_excerpt
    ]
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
    rows, kept = set(card.rows), set(card.unmapped)
    # The same file may be imported again, to give a question to text that had none.
    placed = {passage.as_leftover() for passage in reading.passages if passage.questions}
    placed -= set(leftovers)
    return card.model_copy(
        update={
            "name": reading.name or card.name,
            "answers": answers,
            "results": card.claimed + [row for row in reading.results if row not in rows],
            "unmapped": [each for each in card.unmapped if each not in placed]
            + [each for each in leftovers if each not in kept],
            "metadata": card.metadata | reading.metadata,
        }
    )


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
