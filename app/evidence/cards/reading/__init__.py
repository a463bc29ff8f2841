"""Reading a model card or datasheet from a file, in any format that we know."""

import re
from typing import Any

from app.errors import InputError
from app.evidence.cards import CARDS, DATASHEET, MODEL_CARD
from app.evidence.cards.importing import Passage, Reading
from app.evidence.cards.reading.croissant import is_croissant, read_croissant
from app.evidence.cards.reading.documents import as_mapping, load_json
from app.evidence.cards.reading.front_matter import (
    MODEL_INDEX,
    add_front_matter,
    split_front_matter,
)
from app.evidence.cards.reading.headings import matcher_for
from app.evidence.cards.reading.markdown import read_markdown
from app.evidence.cards.reading.outline import Line, outline
from app.evidence.cards.reading.own import is_own, read_own
from app.evidence.cards.reading.toolkit import (
    is_cyclonedx,
    is_toolkit,
    read_cyclonedx,
    read_toolkit,
)
from app.text import Decoded, decode, printable

MAX_CARD_BYTES = 5 * 1000 * 1000
# As many as a team could look through. Any after these are kept together.
MAX_PASSAGES = 300
# Many times the longest real card. It bounds the work that a file of tiny lines can cause.
MAX_LINES = 10_000

_THE_REST = "The rest of the file"
_JSON_FORMATS = (
    (is_own, read_own),
    (is_cyclonedx, read_cyclonedx),
    (is_croissant, read_croissant),
    (is_toolkit, read_toolkit),
)
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{"])')
_TITLES = {
    MODEL_CARD.key: re.compile(r"\bmodel[ -]?card\b", re.I),
    DATASHEET.key: re.compile(r"\bdata ?(?:set)?[ -]?(?:card|sheet|statement)\b", re.I),
}
_FRONT_MATTER_KEYS = {
    MODEL_CARD.key: {"model-index", "base_model", "pipeline_tag", "library_name", "datasets"},
    DATASHEET.key: {"task_categories", "size_categories", "dataset_info", "pretty_name", "configs"},
}


def read_card(data: bytes, name: str, kind: str | None = None) -> Reading:
    """`kind` settles what a Markdown file is. Any other format must agree with it."""
    try:
        text, notes = _decode(name, data)
        reading = _read(text, name, kind)
    except InputError as error:
        raise InputError(f"{name} cannot be read. {error}", field="file") from None
    reading.notes += notes
    if rest := reading.passages[MAX_PASSAGES:]:
        text = "\n\n".join(passage.with_heading for passage in rest if not passage.is_excerpt)
        reading.passages[MAX_PASSAGES:] = [Passage(_THE_REST, text)]
        reading.notes.append(f"Only the first {MAX_PASSAGES} passages were matched to questions.")
    return reading


def _decode(name: str, data: bytes) -> Decoded:
    if len(data) > MAX_CARD_BYTES:
        raise InputError(f"It is over the limit of {MAX_CARD_BYTES // 1_000_000} MB.")
    if data.startswith((b"%PDF-", b"PK\x03\x04", b"{\\rtf")):
        raise InputError("It is a PDF or an office document. Save its text as Markdown.")
    if (decoded := decode(name, data)) is None:
        raise InputError("It is not a text file. Choose Markdown or JSON.")
    if not (text := printable(decoded.text)).strip():
        raise InputError("It is empty.")
    return Decoded(re.sub(r"\r\n?", "\n", text), decoded.notes)


def _read(text: str, name: str, kind: str | None) -> Reading:
    if name.casefold().endswith((".json", ".jsonld")) or _LOOKS_LIKE_JSON.match(text):
        reading = _read_json(as_mapping(load_json(text)))
        if kind and kind != reading.kind:
            found, wanted = (CARDS[each].title.lower() for each in (reading.kind, kind))
            raise InputError(f"It holds a {found}, not a {wanted}.")
        return reading
    values, written, body = split_front_matter(text)
    # Text pasted from a web page has no-break spaces, after which "#" would start no heading.
    first_lines = body.replace("\N{NO-BREAK SPACE}", " ").split("\n", MAX_LINES)
    rest = first_lines.pop().strip() if len(first_lines) > MAX_LINES else ""
    lines = list(outline("\n".join(first_lines)))
    stated = _stated_kind(lines, values)
    reading = read_markdown(
        lines, kind or stated or _likelier_kind(lines), has_index=MODEL_INDEX in values
    )
    if rest:
        reading.passages.append(Passage(_THE_REST, rest))
        reading.notes.append(f"Only the first {MAX_LINES:,} lines were matched to questions.")
    if stated not in (None, reading.kind):
        reading.notes.append(f"The file looks like a {CARDS[str(stated)].title.lower()}.")
    if written:
        add_front_matter(reading, values, written)
    return reading


def _read_json(document: dict[str, Any]) -> Reading:
    for is_format, read in _JSON_FORMATS:
        if is_format(document):
            return read(document)
    raise InputError("It is JSON, but not Croissant, Model Card Toolkit, CycloneDX or our own.")


def _stated_kind(lines: list[Line], front_matter: dict[str, Any]) -> str | None:
    title = next((line.title for line in lines if line.is_marked), "")
    by_title = [kind for kind, pattern in _TITLES.items() if pattern.search(title)]
    by_keys = [kind for kind, keys in _FRONT_MATTER_KEYS.items() if keys & front_matter.keys()]
    return next((kinds[0] for kinds in (by_title, by_keys) if len(kinds) == 1), None)


def _likelier_kind(lines: list[Line]) -> str:
    titles = [line.title for line in lines if line.level][:MAX_PASSAGES]

    def fit(kind: str) -> int:
        matches = filter(None, map(matcher_for(kind).match, titles))
        answered = {key for match in matches if match.is_whole for key in match.questions}
        subject = "model" if kind == MODEL_CARD.key else "dataset"
        return len(answered) + sum(subject in title.casefold() for title in titles)

    if fit(MODEL_CARD.key) == fit(DATASHEET.key):
        raise InputError(
            "It does not say whether it is a model card or a datasheet. Say which with --kind."
        )
    return max(CARDS, key=fit)
