"""Reading a card that is written in Markdown, by its headings."""

import re
import textwrap
from dataclasses import dataclass, field

from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import MAX_ANSWER_LENGTH, NOT_APPLICABLE
from app.evidence.cards.forms import RESULTS
from app.evidence.cards.importing import Passage, Reading
from app.evidence.cards.placeholders import says_nothing, split_prompt
from app.evidence.cards.reading.headings import Match, is_question, matcher_for
from app.evidence.cards.reading.outline import Level, Line

# Headings of our own export. Its table only repeats the figures in its front matter.
TABLE_OF_RESULTS = "Table of results"
FURTHER_TEXT = "Text that fits no question"

_KIND_IN_TITLE = re.compile(r"(?:model|data ?set|data)[ -]?(?:card|sheet)\b(?: for\b)?", re.I)
_ROW_OF_TWO = re.compile(r"^\|([^|\n]{1,60})\|([^|\n]+)\| *$(?!\n[|: ]*---)", re.M)
_FIGURES = re.compile(r"(?<![\w./-])\d+(?:\.\d+| ?%)|^ *\||<table|!\[|<img", re.M)


@dataclass
class _Part:
    opener: Line
    questions: tuple[str, ...] = ()
    match: Match | None = None
    is_aside: bool = False
    # Whether labels inside it may open parts of their own. In a narrow answer they are its content.
    is_open: bool = True
    is_title: bool = False
    lines: list[Line] = field(default_factory=list)

    @property
    def text(self) -> str:
        body = textwrap.dedent("\n".join(line.text for line in self.lines))
        return f"{self.opener.rest}\n{body}"

    @property
    def code_share(self) -> float:
        code = sum(len(line.text) for line in self.lines if line.is_code)
        return code / len(self.text) if "```" in self.text or "~~~" in self.text else 0.0


def read_markdown(lines: list[Line], kind: str, *, has_index: bool) -> Reading:
    reading = Reading(kind, "Markdown")
    for part in _Divider(kind, lines).divide():
        if part.is_title:
            reading.name = _KIND_IN_TITLE.sub("", part.opener.title).strip(' :-–—"“”')
        if (
            has_index
            and part.opener.title == TABLE_OF_RESULTS
            and "| Metric | Value |" in part.text
        ):
            reading.scaffolding.append(f"{part.opener.text}{part.text}")
        else:
            _add(reading, part)
    reading.passages += _table_rows(reading)
    reading.passages += _mentions(reading)
    return reading


class _Divider:
    """Walks down the lines, with the parts that the current line lies within."""

    def __init__(self, kind: str, lines: list[Line]) -> None:
        self.lines = lines
        self.top_headings = sum(line.level == 1 for line in lines)
        self.matcher = matcher_for(kind)
        self.form = self.matcher.form
        # A model card opens by describing the model. A datasheet's opening is seldom an answer.
        self.introduction = (self.form.opening,) if kind == MODEL_CARD.key else ()
        self.parts = [_Part(Line(""), self.introduction, is_title=True)]
        self.within = list(self.parts)

    def divide(self) -> list[_Part]:
        for line in self.lines:
            self._leave_list_item(line)
            if line.level and (part := self._part_opened_by(line)):
                self.within = [*self._around(line), part]
                self.parts.append(part)
                continue
            if line.is_marked and line.level == Level.PARAGRAPH:
                self.within = self._around(line)
            self.within[-1].lines.append(line)
        return self.parts

    def _leave_list_item(self, line: Line) -> None:
        opener = self.within[-1].opener
        is_one_line = opener.level == Level.PARAGRAPH and opener.rest and not opener.is_marked
        if (opener.level == Level.ITEM or is_one_line) and line.text.strip():
            held = self.within[-1].lines
            follows_gap = bool(held) and not held[-1].text.strip() and bool(opener.rest or held[1:])
            is_next = line.level or re.match(r"\s*[-*+•–] ", line.text)
            if line.indent <= opener.indent and (follows_gap or is_next):
                self.within.pop()

    def _around(self, line: Line) -> list[_Part]:
        return [part for part in self.within if part.opener.level < line.level]

    def _part_opened_by(self, line: Line) -> _Part | None:
        parent = self._around(line)[-1]
        inherited = () if parent.is_title else parent.questions
        match = self.matcher.match(line.title, inherited)
        if FURTHER_TEXT in (line.title, parent.opener.title) and line.level < Level.LINE:
            return _Part(line, is_aside=True)
        if line.level >= Level.LINE and not self._stands_alone(line, match, parent):
            return None
        if self._is_title(line, match):
            return _Part(line, self.introduction, is_title=True)
        if match:
            is_open = match.is_section or match.questions == (self.form.opening,)
            is_open = is_open and not is_question(line.title)
            return _Part(line, match.questions, match, not match.questions, is_open)
        if is_question(line.title) and parent.is_open:
            return _Part(line, is_open=False)
        return _Part(line, inherited, is_aside=parent.is_aside, is_open=parent.is_open)

    def _is_title(self, line: Line, match: Match | None) -> bool:
        if len(self.parts) > 1 or line.level >= Level.LINE:
            return False
        if match is None or _KIND_IN_TITLE.search(line.title):
            return True
        # A model may well be called "Toxicity" or "Bias detector".
        is_topic = match.is_whole and (match.is_section or self.top_headings > 1)
        return line.level == 1 and not is_topic and not is_question(line.title)

    def _stands_alone(self, line: Line, match: Match | None, parent: _Part) -> bool:
        """Whether a bold line, a question or a label opens a part, or is only text."""
        if parent.is_aside or (is_question(parent.opener.title) and parent.match):
            return False
        if "?" in line.title:
            is_numbered = line.text.lstrip()[:1].isdigit()
            return parent.is_open and bool(match or line.is_marked or is_numbered)
        if match is None:
            return False
        if line.level == Level.LINE:
            return match.is_whole or len(line.title.split()) <= 6
        if not match.questions or (match.is_section and not match.is_whole):
            return False
        if parent.is_open:
            return line.is_marked or match.is_whole or not line.rest
        is_fact = self.form.questions[match.questions[0]].short
        return line.is_marked and line.level == Level.PARAGRAPH and not is_fact


def _add(reading: Reading, part: _Part) -> None:
    opener, questions = part.opener, _questions_of(part, reading.kind)
    prompt, text = split_prompt(part.text) if questions else ("", part.text)
    text = textwrap.dedent(text.lstrip("\n")).strip()
    if says_nothing(text) and not (part.match and questions and NOT_APPLICABLE.fullmatch(text)):
        prompt, text = f"{prompt}\n{text}", ""
    written_heading = opener.text.removesuffix(opener.rest) if opener.rest else opener.text
    if scaffolding := f"{written_heading}\n{prompt}".strip():
        reading.scaffolding.append(scaffolding)
    if text:
        is_named = part.is_title or bool(part.match and part.match.is_whole)
        reading.passages.append(Passage(opener.title, text, questions, is_named))


def _questions_of(part: _Part, kind: str) -> tuple[str, ...]:
    """What the heading promises, less what the text shows it not to be."""
    questions = part.questions
    if kind != MODEL_CARD.key:
        return questions
    if part.is_aside and re.fullmatch(r"\W*(?:model )?usage\W*", part.opener.title, re.I):
        is_about_purpose = re.search(r"\b(?:intended|designed|meant) (?:for|to)\b", part.text)
        return ("uses",) if is_about_purpose and not part.code_share else ()
    if part.code_share > 0.5 and re.search(r"\bimport \w|\bpip install\b", part.text):
        questions = tuple(key for key in questions if key not in ("uses", "overview", RESULTS))
    if len(questions) > 1 and not _FIGURES.search(part.text):
        questions = tuple(key for key in questions if key != RESULTS)
    return questions


def _table_rows(reading: Reading) -> list[Passage]:
    """Facts that an opening table gives as rows of a name and a value."""
    matcher = matcher_for(reading.kind)
    answered = {key for passage in reading.passages for key in passage.questions}
    excerpts = []
    for passage in reading.passages:
        if passage.questions not in ((), (matcher.form.opening,)):
            continue
        for name, value in _ROW_OF_TWO.findall(passage.text[:MAX_ANSWER_LENGTH]):
            match = matcher.match(name.strip(" *_:"))
            keys = set(match.questions) - answered if match and match.is_whole else set()
            if len(keys) == 1 and not says_nothing(value):
                heading, text = name.strip(" *_:"), value.strip()
                excerpts.append(Passage(heading, text, tuple(keys), is_named=True, is_excerpt=True))
    return excerpts


def _mentions(reading: Reading) -> list[Passage]:
    """Paragraphs that answer a question to which the file gives no heading."""
    form = matcher_for(reading.kind).form
    answered = {key for passage in reading.passages for key in passage.questions}
    excerpts = []
    for key, question in form.questions.items():
        if not question.mention or key in answered:
            continue
        pattern = re.compile(question.mention, re.I)
        found = (
            Passage(passage.heading, paragraph, (key,), is_named=True, is_excerpt=True)
            for passage in reading.passages
            if any(form.section_of[each].key in question.mentioned_in for each in passage.questions)
            # A paragraph that ends in a colon keeps what it introduces.
            for paragraph in re.split(r"(?<![:\s])[ \t]*\n\s*\n", passage.text)
            if pattern.search(paragraph)
        )
        if excerpt := next(found, None):
            excerpts.append(excerpt)
    return excerpts
