"""An answer's Markdown as HTML that fetches nothing and runs nothing."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import unescape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from app.evidence.cards.card import MAX_ANSWER_LENGTH

# Characters of one card. Dense Markdown takes 2.5 s a megabyte, which others would wait for.
MOST_RENDERED = 100_000

_TAGS = {
    *("p", "br", "hr", "a", "strong", "em", "b", "i", "s", "sub", "sup", "code", "pre"),
    *("blockquote", "ul", "ol", "li", "table", "caption", "thead", "tbody", "tr", "th", "td"),
}
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={
        "*": set(),
        "a": {"href"},
        "ol": {"start"},
        "th": {"colspan", "rowspan"},
        "td": {"colspan", "rowspan"},
    },
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)
# Cards lay themselves out with these. Any other tag was typed as text, and is shown as text.
_LAYOUT_BLOCK = re.compile(
    r"\s*<(?:!--|/?(?:table|t[rhd]|thead|tbody|details|summary|div|p|center|figure|img|a|br|hr"
    r"|h[1-6]|[ou]l|li|picture)\b)",
    re.I,
)
_LAYOUT_INLINE = re.compile(r"<(?:!--|/?(?:a|br|img|su[bp]|span|font)\b)", re.I)
_PICTURE = re.compile(r"<img\b[^<>]*>", re.I)
# What a card folds away is shown in full, so there is nothing to click.
_INVITATION_TO_UNFOLD = re.compile(r"<summary>\s*click (?:here )?to expand\W*</summary>", re.I)
_ALTERNATIVE = re.compile(r"""\balt=(["'])(.*?)\1""", re.I)
_ONE_LINE_OF_WORDS = re.compile(r"[^\W\d_][^\n\\`*_\[\]<>&~|]*")


def card_renderer() -> Callable[[str], Markup]:
    """`as_html` for the texts of one card. Past its limit, they are shown as they were typed."""
    left = MOST_RENDERED

    def render(text: str) -> Markup:
        nonlocal left
        if len(text) > min(left, MAX_ANSWER_LENGTH):
            return _as_typed(text)
        left -= len(text)
        return as_html(text)

    return render


def as_html(text: str) -> Markup:
    if len(text) > MAX_ANSWER_LENGTH:
        return _as_typed(text)
    if _ONE_LINE_OF_WORDS.fullmatch(text):
        return Markup("<p>{}</p>").format(text)
    return _rendered(text)


def _as_typed(text: str) -> Markup:
    return Markup('<div class="written">{}</div>').format(text)


@lru_cache(maxsize=512)
def _rendered(text: str) -> Markup:
    html = _CLEANER.clean(_MARKDOWN.render(text))
    # A line in bold is a heading inside an answer, and must not outshine the question.
    html = re.sub(r"<p><strong>([^<]*)</strong></p>", r'<p class="kicker">\1</p>', html)
    # A wide table scrolls by itself on a phone, and the keyboard can reach it.
    scrolling = '<div class="scroll" tabindex="0" role="group" aria-label="A table"><table>'
    return Markup(html.replace("<table>", scrolling).replace("</table>", "</table></div>"))


def _in_place_of_picture(description: str) -> str:
    return f"<em>[Picture, not shown{': ' if description else ''}{escape(description)}]</em>"


def _picture(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    return _in_place_of_picture(tokens[place].content)


def _raw_html(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
    def described(tag: re.Match[str]) -> str:
        alternative = _ALTERNATIVE.search(tag[0])
        return _in_place_of_picture(unescape(alternative[2]) if alternative else "")

    token = tokens[place]
    is_block = token.type == "html_block"
    if (_LAYOUT_BLOCK if is_block else _LAYOUT_INLINE).match(token.content):
        return _PICTURE.sub(described, _INVITATION_TO_UNFOLD.sub("", token.content))
    return f"<p>{escape(token.content)}</p>" if is_block else str(escape(token.content))


# The page has its own headings, so those inside an answer become bold lines. Indented text in a
# card is far more often a pasted paragraph than code.
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_MARKDOWN.disable("code")
_MARKDOWN.add_render_rule("heading_open", lambda *_: "<p><strong>")
_MARKDOWN.add_render_rule("heading_close", lambda *_: "</strong></p>")
_MARKDOWN.add_render_rule("image", _picture)
_MARKDOWN.add_render_rule("html_block", _raw_html)
_MARKDOWN.add_render_rule("html_inline", _raw_html)
