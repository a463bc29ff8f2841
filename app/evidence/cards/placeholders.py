"""Telling what someone wrote from what a template left there."""

import re
from itertools import pairwise

_COMMENT = r"<!--(?:.*?-->|.*)"
_MARKUP = re.compile(rf"{_COMMENT}|</?(?!img\b)[a-z][a-z0-9]*(?:\s[^<>]*)?/?>|&nbsp;", re.S | re.I)
_LEADING_COMMENTS = re.compile(rf"(?:\s*{_COMMENT})+", re.S)
_DECORATION = re.compile(r"^[\s>#*_+•–-]*(?:\d+[.)](?:\s|$))?|[*_`]")
_LABEL = re.compile(r"^[^:\[\]]{1,60}(?:\[optional\])?:(?:\s+|$)")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bal)[.?!][)\"”*_]*(?:\s+|$)")

_STAND_IN = re.compile(
    r"""
    \W*(?: (?:more|further)\ info(?:rmation)?\ (?:is\ )?(?:needed|required)(?:\ for\ [\w ]+)?
         | needs\ more\ info(?:rmation)? | (?:todo|fixme|lorem\ ipsum)\b.* | to[ -]do | tb[acd]
         | to\ be\ (?:added|completed|confirmed|decided|determined|done|filled(?:\ in)?|written)
         | wip | coming\ soon | placeholder | x{3,} | n/?a | not\ applicable
         | (?:your|insert|add|enter|write|type)\ [\w ]{1,40}\ here | [\w ]{1,50}\ goes\ here
    )\W*
    | \W* | <(?:add|insert|describe|enter|provide|fill|your)\b[^>]*>
    | (?: (?: \{\{?[^:{}]*\}\}? | \[(?!\d)[^\[\]]*\](?:\(\))? ) [\s:,.]*+ )+
    """,
    re.I | re.X,
)
# The fields of a model card, which its templates list with nothing after them.
FIELD_NAME = re.compile(
    r"""
    (?: person\ or\ organi[sz]ation\ developing.{0,12} | model\ (?:date|version|type) | licen[cs]e
      | information\ about\ training\ algorithms[^:]* | paper\ or\ other\ resources?[^:]*
      | citation\ details | where\ to\ send\ questions[^:]* | primary\ intended\ use(?:r?s)
      | out.of.scope\ use(?:s|\ cases) | (?:relevant|evaluation)\ factors | decision\ thresholds
      | model\ performance\ measures | variation\ approaches | datasets | motivation
      | preprocessing | (?:unitary|intersectional)\ results
      | (?:training|evaluation|validation|test)\ (?:set|data)
    )\W*
    """,
    re.I | re.X,
)
# Sentences that ask or instruct, and the stock sentences of the common templates.
_PROMPT = re.compile(
    r"""
    \S*\ .*\?\W*$
    | (?:.*,\ |\W*)please\ (?:describe|provide\ (?:a\ )?(?:link|descr|the\ name|any)|explain)
    | \W*if\ [^,]{1,60},\ (?:describe|provide|explain|why|you\ may\ skip)\b | finally,\ list\ when
    | \W*(?:briefly\ )?(?:describe|explain|provide|specify)\ (?:the|an?|any|how|what|why|who)\b
    | \W*(?:this\ section|the\ model\ card)\ (?:should|is\ (?:meant|for)|provides|describes)\b
    | \W*\(e\.g\. | .{0,80}\b(?:questions\ in\ this\ section|these\ questions)\b
    | .{0,80}\bdataset\ creators\ should\b | this\ does\ not\ include\ intentionally
    | users\ .{0,40}should\ be\ made\ aware\ of\ the\ risks,\ biases
    | use\ the\ code\ below\ to\ get\ started | carbon\ emissions\ can\ be\ estimated\ using
    | this\ is\ the\ model\ card\ of\ a\ .{0,30}pushed
    | .{0,20}card\ has\ been\ (?:automatically\ )?gen
    | this\ (?:model|dataset)\ ?card\ aims\ to\ be\ a\ base
    | it\ has\ been\ generated\ using\ \[this
    | basic\ information\ about\ the\ model\W*$ | use\ cases\ that\ were\ envisioned
    | factors\ could\ include\ demographic | metrics\ should\ be\ chosen\ to\ reflect
    | details\ on\ the\ dataset\(s\)\ used | may\ not\ be\ possible\ to\ provide\ in\ practice
    | the\ (?:name|type|value|architecture)\ of\ (?:the\ )?(?:risk|model|performance\ metric)\W*$
    | the\ groups\ or\ individuals\ at\ risk\ of\ being | strategy\ used\ to\ address\ this\ risk
    | expected\ (?:benefits|harms)\ to\ the\ identified
    """,
    re.I | re.X | re.S,
)
# No template's prompt is longer, and the patterns need not be tried on anything that is.
_LONGEST_PROMPT = 1_500


def says_nothing(text: str) -> bool:
    """Whether the text is only markup, stand-ins such as "TBD", and a template's prompts."""
    paragraphs = re.split(r"\n\s*\n", _MARKUP.sub("", text))
    return all(
        _is_prompt(paragraph) or all(map(_is_empty_line, _lines_and_cells(paragraph)))
        for paragraph in paragraphs
    )


def split_prompt(text: str) -> tuple[str, str]:
    """The prompts with which the text opens, and the rest."""
    position = 0
    while True:
        if comments := _LEADING_COMMENTS.match(text, position):
            position = comments.end()
        ahead = text[position : position + _LONGEST_PROMPT]
        paragraph = re.split(r"(?<=\S)[ \t]*\n\s*\n", ahead, maxsplit=1)[0]
        if not (length := _prompt_length(paragraph)):
            return text[:position].strip(), text[position:]
        position += length


def _prompt_length(paragraph: str) -> int:
    stripped = paragraph.strip()
    is_set_off = len(stripped) > 2 and stripped[0] == stripped[-1] and stripped[0] in "*_"
    if is_set_off and any(map(_asks, _sentences(stripped))):
        return len(paragraph)
    length = 0
    for sentence in _sentences(paragraph):
        is_list = re.search(r"\S.*\n\s*(?:[-*+|]|```)", sentence)
        if is_list or not _asks(sentence):
            break
        length += len(sentence)
    return length


def _asks(sentence: str) -> bool:
    return bool(_PROMPT.match(" ".join(sentence.split())))


def _sentences(paragraph: str) -> list[str]:
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(paragraph)), len(paragraph)]
    return [paragraph[start:end] for start, end in pairwise(ends) if start < end]


def _is_prompt(paragraph: str) -> bool:
    return len(paragraph) <= _LONGEST_PROMPT and _prompt_length(paragraph) == len(paragraph)


def _lines_and_cells(paragraph: str) -> list[str]:
    """A template fills in a table's header and first column, so those say nothing by themselves."""
    lines = paragraph.strip().splitlines()
    if len(lines) < 2 or not re.fullmatch(r"[\s:-]*\|[\s:|-]*", lines[1]):
        return lines
    rows = [line.strip().removeprefix("|").removesuffix("|").split("|") for line in lines[2:]]
    return [cell for row in rows for cell in row[1:] or row]


def _is_empty_line(line: str) -> bool:
    if len(line) > _LONGEST_PROMPT:
        return not any(map(str.isalnum, line))
    bare = _DECORATION.sub("", line).strip()
    if FIELD_NAME.fullmatch(bare) or _STAND_IN.fullmatch(bare):
        return True
    value = _LABEL.sub("", bare)
    return bool(_STAND_IN.fullmatch(value)) or all(
        _asks(sentence) or _STAND_IN.fullmatch(sentence) for sentence in _sentences(value)
    )
