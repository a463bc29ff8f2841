"""The lines of a Markdown text, each marked if it could open a part of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from markdown_it import MarkdownIt

from app.evidence.cards.placeholders import FIELD_NAME
from app.evidence.cards.reading.headings import is_question

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
_MARKER = r"(?P<marker>(?P<bullet>[-*+•–] +)|\(?(?:[A-Z]?\d+(?:\.\d+){0,4}|[a-z])\\?[.):]? +)?"
_BOLD = re.compile(
    rf"[\s>]*{_MARKER}(?P<mark>\*\*\*?|__|<b>|<strong>)(?P<title>\S.{{0,600}}?)"
    r"(?:(?P=mark)|</b>|</strong>)(?P<stop>[?:.]*)(?P<rest>.*)"
)
_QUESTION = re.compile(rf"[\s>]*{_MARKER}[*_]?(?P<title>[A-Z][^?]{{10,600}}\?)[*_]?(?P<rest>.*)")
_LABEL = re.compile(rf"\s*{_MARKER}(?P<title>[A-Z][^:`\[]{{1,70}}):(?P<rest>\s.*|)")
_STARTS_TO_ASK = re.compile(rf"[\s>]*{_MARKER}(?P<mark>\*\*|__)?(?P<start>[A-Z].*)")
_ITEM = re.compile(r"\s*[-*+•–] +(?P<title>.{1,200})")
_HTML_HEADING = re.compile(r"\s*<h(?P<level>[1-6])\b[^>]*>(?P<title>.{1,600}?)</h\1>\s*", re.I)
_INLINE_MARKUP = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)|<[^<>]*>|\{#[^{}]*\}|[*`]|\b_+|_+\b")
_LONGEST_UNDERLINED = 120
_MOST_WRAPPED_LINES = 6


class Level(IntEnum):
    """How deep a part lies. Real headings take 1 to 6."""

    # A line that is all bold, or asks a question.
    LINE = 7
    # A paragraph that opens with a label, and a list item that does.
    PARAGRAPH = 8
    ITEM = 9


@dataclass(frozen=True)
class Line:
    text: str
    # Zero for plain text.
    level: int = 0
    title: str = ""
    # What follows the title on the same line.
    rest: str = ""
    # Whether the author set the title off, as a heading or in bold.
    is_marked: bool = False
    is_code: bool = False

    @property
    def indent(self) -> int:
        expanded = self.text.expandtabs(4)
        return len(expanded) - len(expanded.lstrip())


def outline(markdown: str) -> Iterator[Line]:
    lines = markdown.split("\n")
    headings: dict[int, tuple[int, int, str]] = {}
    code: set[int] = set()
    tokens = _BLOCKS.parse(markdown)
    for place, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "fence" or (token.type == "html_block" and _is_literal(token.content)):
            code.update(range(start, end))
        elif token.type == "heading_open":
            title = tokens[place + 1].content
            if token.markup[0] == "#" or _is_title(title):
                headings[start] = end, int(token.tag[1]), title
    number = 0
    while number < len(lines):
        if number in headings:
            end, level, title = headings[number]
            # Text pasted from a PDF wraps a long heading on to the next line.
            if ". " in title and end < len(lines) and lines[end][:1].islower():
                title, end = f"{title} {lines[end]}", end + 1
            yield Line("\n".join(lines[number:end]), level, _plain(title), is_marked=True)
            number = end
        elif number in code:
            yield Line(lines[number], is_code=True)
            number += 1
        else:
            end = number + _lines_of_question(lines[number : number + _MOST_WRAPPED_LINES])
            yield _marked(" ".join([lines[number], *map(str.strip, lines[number + 1 : end])]))
            number = end


def _lines_of_question(lines: list[str]) -> int:
    """How many lines a numbered or bold question is wrapped over. Anything else takes one."""
    found = _STARTS_TO_ASK.match(lines[0])
    if not found or not (found["marker"] or found["mark"]) or not is_question(found["start"]):
        return 1
    for count, line in enumerate(lines, start=1):
        if count > 1 and not re.match(r"\s*[\w(“\"]", line):
            break
        if (found["mark"] or "?") in (found["start"] if count == 1 else line):
            return count
    return 1


def _is_literal(html: str) -> bool:
    return html.lstrip().startswith(("<!--", "<pre", "<script", "<style"))


def _is_title(underlined: str) -> bool:
    """A rule of dashes straight after a paragraph makes it a heading, though none was meant."""
    is_prose = "\n" in underlined or underlined.endswith(".") or ": " in underlined
    return len(underlined) <= _LONGEST_UNDERLINED and not is_prose


def _marked(text: str) -> Line:
    if not text or text.isspace():
        return Line(text)
    if found := _HTML_HEADING.fullmatch(text):
        return Line(text, int(found["level"]), _plain(found["title"]), is_marked=True)
    if found := _BOLD.fullmatch(text):
        title, rest = _plain(found["title"] + found["stop"]), found["rest"].strip()
        is_label = ":" in found["stop"] or found["title"].endswith((":", ".")) or rest[:1] in "-–—:"
        if "?" in title or (not rest and not found["bullet"]):
            return Line(text, Level.LINE, title, rest, is_marked=True)
        if is_label:
            level = Level.ITEM if found["marker"] else Level.PARAGRAPH
            return Line(text, level, title, re.sub(r"^[-–—:]\s+", "", rest), is_marked=True)
    elif found := _QUESTION.fullmatch(text):
        return Line(text, Level.LINE, _plain(found["title"]), found["rest"].strip())
    elif found := _LABEL.fullmatch(text):
        level = Level.ITEM if found["marker"] else Level.PARAGRAPH
        return Line(text, level, _plain(found["title"]), found["rest"].strip())
    elif (found := _ITEM.fullmatch(text)) and FIELD_NAME.fullmatch(found["title"]):
        return Line(text, Level.ITEM, _plain(found["title"]))
    return Line(text)


def _plain(title: str) -> str:
    return " ".join(_INLINE_MARKUP.sub(lambda found: found[1] or "", title).split()).rstrip(":")
