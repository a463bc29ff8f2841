import json
import re

import mlcroissant


def passes_mlcroissant(text):
    """The metadata as the reference library reads it. It raises on any error."""
    return mlcroissant.Dataset(jsonld=json.loads(text)).metadata


def words_lost(path, printed):
    """The words of a file that are nowhere in what `esr card --json` printed for it."""
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        text = " ".join(_values(json.loads(text, parse_float=str, parse_int=str)))
    parts = printed["sections" if printed["kind"] == "model-card" else "answers"]
    kept = " ".join([*parts.values(), printed["unmapped"]])
    return set(re.findall(r"\w+", text)) - set(re.findall(r"\w+", kept))


def _values(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    elif isinstance(value, str) and not re.fullmatch(r"[\w+/=]{500,}", value):
        # Pictures stay in the original file.
        yield value
