"""A datasheet as Croissant 1.0, with the Responsible AI fields."""

import json
from typing import Any

from app.evidence.cards.card import Card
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


def to_croissant(card: Card) -> str:
    """It describes the data set, and lists no files: a datasheet does not hold them."""
    document: dict[str, Any] = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": card.name or "Data set",
    }
    if version := as_text(card.metadata.get("version")):
        document["version"] = version
    further = []
    for key, question in card.form.questions.items():
        if not (text := str(card.answer(key))):
            continue
        if key == "creators":
            document["creator"] = {"@type": "sc:Organization", "name": text}
        elif key in _FIELD_OF:
            document[_FIELD_OF[key]] = text
        else:
            further.append(_property(question.label, text) | {"propertyID": key})
    further += [_property(each.heading, each.text) for each in card.unmapped]
    if further:
        document["additionalProperty"] = further
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _property(name: str, text: str) -> dict[str, str]:
    return {"@type": "sc:PropertyValue", "name": name, "value": text}
