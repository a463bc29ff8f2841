"""A revision as labelled passages of text, each with a key that it keeps in the next revision."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from html.parser import HTMLParser
from typing import Any

from app.evidence.registry import KINDS
from app.models.content import Content, ExceptionRequest, ProposalField, Section
from app.services.templating import day, money, words
from app.workflow.proposals.screening import QUESTIONS
from app.workflow.proposals.themes import THEMES

_HEADINGS = {"h3", "h4"}
_BLOCKS = {"p", "div", "li", "tr", "dd", "caption", "br", "pre", "h5", "h6"}
_CELLS = {"td", "th", "dt"}


@dataclass(frozen=True)
class Passage:
    label: str
    text: str


Passages = dict[str, Passage]


@dataclass(frozen=True)
class Part:
    title: str
    passages: Passages


def parts_of(content: Content, currency: str) -> dict[str, Part]:
    """All but the evidence itself, and the replies, which are read beside their concerns."""
    details, statement = content.details, content.statement
    proposal = {
        **_texts(details, currency),
        "Team": "\n".join(
            each.name + (" (PI)" if each.is_pi else "" if each.has_joined else " (invited)")
            for each in content.team
        ),
        **{answer.question: answer.text for answer in details.answers},
    }
    screening = {
        QUESTIONS[key]: "Yes" if answer else "No"
        for key, answer in content.screening
        if answer is not None
    }
    exceptions = {KINDS[kind].title: _request(each) for kind, each in content.exceptions.items()}
    return {
        "details": _part("The proposal", proposal),
        "no risks": _part("The statement", _texts(statement, currency)),
        **{
            f"risk:{risk.key}": _part(f"Risk {position}", _texts(risk, currency))
            for position, risk in enumerate(statement.risks, start=1)
        },
        "screening": _part("Screening answers", screening),
        "exceptions": _part("Requests for exceptions", exceptions),
    }


def texts_of(content: Content, currency: str) -> dict[str, str]:
    """The same passages and the replies, each under a label that names its part."""
    texts = {
        f"{part.title}: {passage.label}": passage.text
        for part in parts_of(content, currency).values()
        for passage in part.passages.values()
    }
    replies = (content.replies[point] for point in sorted(content.replies))
    return texts | {f"Reply {position}": text for position, text in enumerate(replies, start=1)}


def _part(title: str, texts: dict[str, str]) -> Part:
    return Part(title, {label: Passage(label, text) for label, text in texts.items()})


def _texts(section: Section, currency: str) -> dict[str, str]:
    return {
        field.label: _text(field, getattr(section, name), currency)
        for name, field in section.FIELDS.items()
    }


def _text(field: ProposalField, value: Any, currency: str) -> str:
    match field.control:
        case "money":
            return money(value, currency)
        case "pdf" if value:
            return f"{value.name} (SHA-256 {value.digest[:12]})"
        case "theme" if value in THEMES:
            return THEMES[value].title
        case "reach" if value:
            return words(value)
    return value or ""


def _request(request: ExceptionRequest) -> str:
    until = f" until {day(request.due_on)}" if request.due_on else ""
    return f"To be {request.status}{until}. {request.reason}"


# Reading is half the cost of a comparison, and every reader is shown the same evidence.
@lru_cache(maxsize=32)
def passages_in(html: str) -> Passages:
    """Evidence as it is drawn, by heading, so that any kind is compared as people read it."""
    reader = _HeadingReader()
    reader.feed(html)
    reader.close()
    passages, seen = {}, Counter[str]()
    for heading, body in reader.sections:
        label = " ".join("".join(heading).split())
        lines = (" ".join(line.split()).strip("· ") for line in "".join(body).split("\0"))
        seen[label] += 1
        passages[f"{label}\n{seen[label]}"] = Passage(label, "\n".join(filter(None, lines)))
    return passages


class _HeadingReader(HTMLParser):
    """Gathers the text under each heading, with a NUL between blocks, and without charts."""

    def __init__(self) -> None:
        super().__init__()
        self.sections: list[tuple[list[str], list[str]]] = [(["Summary"], [])]
        self.in_heading = self.in_chart = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HEADINGS:
            self.sections.append(([], []))
            self.in_heading = True
        self.in_chart |= tag == "figure"
        if tag == "br":
            self.handle_data("\0")

    def handle_endtag(self, tag: str) -> None:
        self.in_heading &= tag not in _HEADINGS
        self.in_chart &= tag != "figure"
        if tag in _BLOCKS or tag in _CELLS:
            self.handle_data("\0" if tag in _BLOCKS else " · ")

    def handle_data(self, data: str) -> None:
        if not self.in_chart:
            heading, body = self.sections[-1]
            (heading if self.in_heading else body).append(data)
