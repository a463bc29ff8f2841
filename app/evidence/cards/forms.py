"""The questions of each kind of card. They are data, in the folder `questions`."""

import tomllib
from functools import cache, cached_property
from importlib.resources import files

from pydantic import BaseModel

from app.evidence.cards.choices import Choice

ABOUT_PEOPLE = "about_people"
# The question of a model card that the table of results belongs to.
RESULTS = "results"

# A cue is a set of words that a heading must hold, in any order and any inflection, with "|"
# between alternatives. The cue with the most words wins.
Cues = tuple[str, ...]


class Question(BaseModel, frozen=True, extra="forbid"):
    key: str
    label: str
    ask: str
    help: str
    example: str
    # A fact that fits on a line or two.
    short: bool = False
    yes_or_no: bool = False
    # One of these is ticked, and the text says more.
    choices: tuple[Choice, ...] = ()
    # Asked only when the card is about people.
    about_people: bool = False
    cues: Cues = ()
    # Vague headings, which count only under no known heading, or only within this section.
    cues_alone: Cues = ()
    cues_within: Cues = ()
    # Where no heading answers it, a paragraph of these sections that matches this pattern may.
    mention: str = ""
    mentioned_in: tuple[str, ...] = ()


class Section(BaseModel, frozen=True, extra="forbid"):
    key: str
    title: str
    purpose: str
    cues: Cues
    # The question that takes text which stands directly under the section's heading.
    default: str
    questions: tuple[Question, ...]


class Form(BaseModel, frozen=True, extra="forbid"):
    kind: str
    # The question that takes a general description.
    opening: str
    # Headings whose text answers nothing, such as instructions for installing.
    asides: Cues
    sections: tuple[Section, ...]

    @cached_property
    def questions(self) -> dict[str, Question]:
        return {each.key: each for section in self.sections for each in section.questions}

    @cached_property
    def section_of(self) -> dict[str, Section]:
        return {each.key: section for section in self.sections for each in section.questions}


@cache
def form_of(kind: str) -> Form:
    text = (files(__package__) / "questions" / f"{kind}.toml").read_text(encoding="utf-8")
    return Form(kind=kind, **tomllib.loads(text))
