"""Reading Croissant 0.8 to 1.1 as plain JSON. Its `@context` is never fetched or expanded."""

import re
from typing import Any

from app.evidence.cards import DATASHEET
from app.evidence.cards.forms import form_of
from app.evidence.cards.importing import Reading
from app.evidence.cards.placeholders import says_nothing
from app.evidence.cards.reading.documents import as_list, as_mapping, as_text
from app.evidence.cards.reading.structured import add, add_fields, add_rest, take

# The question that each field of the Responsible AI vocabulary answers. Export uses it backwards.
RAI_FIELDS = {
    "dataCollection": "acquisition",
    "dataCollectionType": "mechanisms",
    "dataCollectionMissingData": "missing_information",
    "dataCollectionRawData": "raw_data",
    "dataCollectionTimeframe": "timeframe",
    "dataCollectionTimeFrame": "timeframe",
    "dataPreprocessingProtocol": "preprocessing",
    "dataImputationProtocol": "preprocessing",
    "dataManipulationProtocol": "preprocessing",
    "dataDataManipulationProtocol": "preprocessing",
    "dataAnnotationProtocol": "labelling",
    "dataAnnotationPlatform": "labelling",
    "dataAnnotationAnalysis": "labelling",
    "annotationsPerItem": "labelling",
    "annotatorDemographics": "annotators",
    "machineAnnotationTools": "software",
    "dataUseCases": "other_uses",
    "dataUseCase": "other_uses",
    "dataBiases": "future_harms",
    "dataBias": "future_harms",
    "dataSocialImpact": "future_harms",
    "dataLimitations": "unsuitable_uses",
    "dataLimitation": "unsuitable_uses",
    "personalSensitiveInformation": "sensitive",
    "dataReleaseMaintenancePlan": "updates",
}
_FIELDS = {
    "description": "instances",
    "inLanguage": "instances",
    "creator": "creators",
    "publisher": "creators",
    "funder": "funding",
    "funding": "funding",
    "license": "licence",
    "url": "distribution_method",
    "datePublished": "release_date",
    "maintainer": "maintainer",
    "isBasedOn": "external_resources",
}
# Our export gives these answers whole, and beside each the field that it drew from it.
_DRAWN_FROM = {"creators": "creator", "distribution_method": "url", "release_date": "datePublished"}
_KINDS_OF_CREATOR = {"Person": "person", "Organization": "organisation"}
_PREFIX = re.compile(r"^(?:(?:sc|schema|cr|ml|rai|dct):|https?://.*/)(?=\w+$)")


def is_croissant(document: dict[str, Any]) -> bool:
    return any(
        _PREFIX.sub("", as_text(each)) == "Dataset" for each in as_list(document.get("@type"))
    )


def read_croissant(original: dict[str, Any]) -> Reading:
    reading = Reading(DATASHEET.key, "Croissant")
    reading.scaffolding.append(
        as_text({key: original.pop(key, None) for key in ("@context", "@type")})
    )
    document = _unprefixed(original)
    name = take(document, "name")
    reading.name = as_text(as_mapping(name).get("en") or name)
    reading.scaffolding.append(as_text(name))
    _add_further_answers(reading, document)
    _mark_creators(document)
    for key in _FIELDS:
        reading.scaffolding += [as_text(take(each, "@type")) for each in as_list(document.get(key))]
    add_fields(reading, document, _FIELDS | RAI_FIELDS)
    add(reading, "Citation", take(document, "citeAs") or take(document, "citation"))
    record_sets = map(as_mapping, as_list(document.get("recordSet")))
    fields = [
        _described(field)
        for each in record_sets
        if "Enumeration" not in as_text(each.get("dataType"))
        for field in as_list(each.get("field"))
    ]
    if not any("fields" in passage.questions for passage in reading.passages):
        add(reading, "Fields", fields, "fields")
    add_rest(reading, document)
    return reading


def _unprefixed(value: Any) -> Any:
    if isinstance(value, list):
        return [_unprefixed(each) for each in value]
    if not isinstance(value, dict):
        return value
    short = {key: _PREFIX.sub("", key) for key in value}
    is_unique = len(set(short.values())) == len(short)
    return {short[key] if is_unique else key: _unprefixed(each) for key, each in value.items()}


def _mark_creators(document: dict[str, Any]) -> None:
    """In the answer's own text, where the team can correct it and the export finds it again."""
    for creator in map(as_mapping, as_list(document.get("creator"))):
        kind = _KINDS_OF_CREATOR.get(_PREFIX.sub("", as_text(creator.get("@type"))))
        if kind and not says_nothing(name := as_text(creator.get("name"))):
            creator["name"] = f"{name} ({kind})"


def _add_further_answers(reading: Reading, document: dict[str, Any]) -> None:
    """Our own export puts here the answers for which Croissant has no field."""
    questions = form_of(reading.kind).questions
    others = []
    for each in as_list(take(document, "additionalProperty")):
        key = as_text(as_mapping(each).get("propertyID"))
        if key in questions:
            add(reading, questions[key].label, each.get("value"), key)
            if key in _DRAWN_FROM:
                reading.scaffolding.append(as_text(take(document, _DRAWN_FROM[key])))
        elif isinstance(each, dict) and each.keys() == {"@type", "name", "value"}:
            add(reading, as_text(each["name"]), each["value"])
        else:
            others.append(each)
    document["additionalProperty"] = others


def _described(field: Any) -> str:
    values = as_mapping(field)
    name, description = as_text(values.get("name") or values.get("@id")), values.get("description")
    return f"`{name}`: {as_text(description)}" if description else name and f"`{name}`"
