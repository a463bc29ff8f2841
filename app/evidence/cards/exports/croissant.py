"""A datasheet as Croissant 1.0, with the Responsible AI fields."""

import json
from typing import Any

from app.evidence.cards.card import Card
from app.evidence.cards.exports.publication import creators_in, date_in, url_in
from app.evidence.cards.reading.croissant import RAI_FIELDS
from app.evidence.cards.reading.documents import as_text

_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
}
# The first field that reads into a question is the one that it is written to. A time frame
# must be a date there, and ours is prose.
_FIELD_OF = {"instances": "description", "licence": "license"} | {
    key: f"rai:{field}" for field, key in reversed(RAI_FIELDS.items()) if key != "timeframe"
}

# What Croissant requires, and what a datasheet that lacks it should say.
_REQUIRED = {
    "description": "what the data is",
    "license": "a licence",
    "creator": "each creator on a line, followed by “(person)” or “(organisation)”",
    "url": "one address or DOI under “Access”",
    "datePublished": "the date on which it was released, such as 2022-10-25",
}


def to_croissant(card: Card) -> str:
    return json.dumps(_document(card), ensure_ascii=False, indent=2) + "\n"


def croissant_gaps(card: Card) -> str:
    document = _document(card)
    wanted = "; ".join(what for field, what in _REQUIRED.items() if field not in document)
    return wanted and f"For a complete Croissant file, the datasheet must also give: {wanted}."


def _document(card: Card) -> dict[str, Any]:
    """It describes the data set, and lists no files: a datasheet does not hold them."""
    document: dict[str, Any] = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": card.name or "Data set",
    }
    if version := as_text(card.metadata.get("version")):
        document["version"] = version
    for field, key, find in (
        ("creator", "creators", creators_in),
        ("url", "distribution_method", url_in),
        ("datePublished", "release_date", date_in),
    ):
        answer = card.answer(key)
        if not answer.not_applicable and (value := find(answer.text)):
            document[field] = value
    further = []
    for key, question in card.form.questions.items():
        if not (text := str(card.answer(key))):
            continue
        if key in _FIELD_OF:
            document[_FIELD_OF[key]] = text
        else:
            further.append(_property(question.label, text) | {"propertyID": key})
    further += [_property(each.heading, each.text) for each in card.unmapped]
    if further:
        document["additionalProperty"] = further
    return document


def _property(name: str, text: str) -> dict[str, str]:
    return {"@type": "sc:PropertyValue", "name": name, "value": text}
