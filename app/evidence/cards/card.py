"""A model card or datasheet, as it is stored and as the panel reads it."""

import re
from typing import Any, Self

from pydantic import BaseModel, model_validator

from app.evidence.cards.choices import Choice
from app.evidence.cards.forms import ABOUT_PEOPLE, Form, form_of
from app.evidence.report import Evidence

MAX_ANSWER_LENGTH = 20_000
NOT_APPLICABLE = re.compile(r"[*_]*(?:not applicable|n/a)[*_]*(?:\s*[.:;,(–—-][*_]*\s*|$)", re.I)
_LONG_DECIMAL = re.compile(r"-?[0-9]{1,15}\.[0-9]{5,}")
YES_OR_NO = re.compile(r"[*_]*(?:(?P<yes>yes)|no)[*_]*(?:\s*[.,:;!(–—-]|$)", re.I | re.M)


class Answer(BaseModel, frozen=True):
    # For a question that does not apply, this is the reason.
    text: str = ""
    not_applicable: bool = False
    # The answer to a question of yes or no.
    yes: bool | None = None
    choice: Choice | None = None

    @property
    def is_blank(self) -> bool:
        return self == BLANK

    def __str__(self) -> str:
        if self.choice:
            return f"{self.choice.sentence}\n\n{self.text}".strip()
        return f"{self.lead_in} {self.text}".strip()

    @property
    def lead_in(self) -> str:
        """What was ticked, in words, unless the text opens by saying so."""
        if self.not_applicable:
            return "" if NOT_APPLICABLE.match(self.text) else "Not applicable."
        said = YES_OR_NO.match(self.text)
        if self.yes is None or (said and bool(said["yes"]) == self.yes):
            return ""
        return "Yes." if self.yes else "No."


BLANK = Answer()


class Result(BaseModel, frozen=True):
    """One figure. Its value is text, so that it stays as it was written."""

    metric: str = ""
    value: str = ""
    dataset: str = ""
    # Empty for a figure over everyone.
    group: str = ""

    @property
    def is_blank(self) -> bool:
        return not (self.metric or self.value or self.dataset or self.group)

    @property
    def is_figure(self) -> bool:
        return bool(self.metric) and any(map(str.isdigit, self.value))

    @property
    def rounded(self) -> str:
        """For reading: a number as a program printed it keeps three digits."""
        if not _LONG_DECIMAL.fullmatch(self.value):
            return self.value
        value = float(self.value)
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}"


class Leftover(BaseModel, frozen=True):
    """Imported text that answers no question."""

    heading: str
    text: str


class Original(BaseModel, frozen=True):
    """A file that was imported."""

    upload_id: int
    name: str
    digest: str


class Card(BaseModel):
    """All that can be carried from one place to another."""

    kind: str
    # Of the model or the data set.
    name: str = ""
    answers: dict[str, Answer] = {}
    # Blank rows hold their place, so that a form which is open keeps its row numbers.
    results: list[Result] = []
    unmapped: list[Leftover] = []
    # Hugging Face front matter, kept for export.
    metadata: dict[str, Any] = {}

    @property
    def form(self) -> Form:
        return form_of(self.kind)

    @property
    def is_about_people(self) -> bool | None:
        return self.answer(ABOUT_PEOPLE).yes

    @property
    def claimed(self) -> list[Result]:
        return [row for row in self.results if not row.is_blank]

    @property
    def rows(self) -> list[Result]:
        return self.claimed

    def answer(self, key: str) -> Answer:
        return self.answers.get(key, BLANK)

    def lacks_choice(self, key: str) -> bool:
        """A file is not held to the choices, which are made on a page."""
        return False


class ProposalCard(Card):
    """A card with its ties to one proposal. No file can set these."""

    originals: list[Original] = []
    # The metric reports that the team says measure this model, by artifact id.
    reports: list[int] = []
    # Those of them whose figures it shows.
    quoted: list[int] = []
    # What those reports give, and their findings. A draft stores neither: see `with_measured`.
    measured: list[Result] = []
    cautions: list[str] = []
    # The questions whose choice is owed. An answer from before there were choices stands without.
    must_choose: list[str] = []

    @model_validator(mode="after")
    def _part_copied_rows(self) -> Self:
        """Release 0.1.0 copied a report's figures in among the team's own."""
        if self.measured and not self.quoted:
            copied = set(self.measured)
            self.results = [row for row in self.results if row not in copied]
            self.quoted = self.reports
        return self

    @property
    def rows(self) -> list[Result]:
        return self.claimed + self.measured

    def lacks_choice(self, key: str) -> bool:
        answer = self.answer(key)
        return key in self.must_choose and not (answer.choice or answer.not_applicable)

    def replacing(self, earlier: Card) -> Self:
        """As it is to be stored: an answer that has changed owes its choice."""
        changed = (
            key
            for key, question in self.form.questions.items()
            if question.choices and self.answer(key) != earlier.answer(key)
        )
        return self.model_copy(update={"must_choose": sorted({*self.must_choose, *changed})})

    @classmethod
    def of(cls, evidence: Evidence) -> ProposalCard:
        return cls.model_validate({**evidence.content, "kind": evidence.kind})
