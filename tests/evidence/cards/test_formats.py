import copy
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InputError
from app.evidence.cards.card import Result
from app.evidence.cards.exports import EXPORTS, export
from app.evidence.cards.reading import read_card

FILES = Path(__file__).parent / "files"


def read(name):
    card = read_card((FILES / name).read_bytes(), name).as_card()
    return card, {key: answer.text for key, answer in card.answers.items()}


def test_croissant_is_read_without_its_remote_context():
    card, found = read("croissant.json")
    assert (card.kind, card.name) == ("datasheet", "Quay comments")
    assert found["creators"] == "The Quay Language Lab (organisation)"
    assert found["annotators"] == "Twelve sailors and three pilots."
    assert found["future_harms"] == "- Few landlubbers.\n- Mostly written in winter."
    assert found["fields"] == "`text`: What was said."
    assert card.unmapped[-1].text == "- Version: 1.10"


def test_the_singular_spellings_of_croissants_fields_are_read():
    fields = {"rai:dataBias": "Winter.", "rai:dataUseCase": "Triage.", "rai:dataLimitation": "Old."}
    card = read_card(json.dumps({"@type": "sc:Dataset", **fields}).encode(), "a.json").as_card()
    exported = json.loads(export(card, "croissant"))
    for singular, plural in zip(fields, ("Biases", "UseCases", "Limitations"), strict=True):
        assert exported[f"rai:data{plural}"].endswith(fields[singular])
    assert card.unmapped == []


def test_model_card_toolkit_json_is_read():
    card, found = read("toolkit.json")
    assert card.rows == [
        Result(metric="accuracy", value="0.90"),
        Result(metric="accuracy", value="0.84", group="women"),
    ]
    assert (found["version"], found["contact"]) == ("1.10", "quay@example.org")
    assert found["training_data"].endswith("Winter comments")
    assert found["evaluation_datasets"].endswith("Summer test comments")
    assert found["uncertainty"] == "accuracy (women): lower bound 0.8, upper bound 0.88"
    assert (found["risks"], found["mitigations"]) == ("It may silence dialect.", "People decide.")
    assert "A puffin" in card.unmapped[-1].text


def test_a_cyclonedx_model_card_is_read():
    card, found = read("cyclonedx.json")
    assert card.rows == [Result(metric="F1", value="0.81", group="pilots")]
    assert found["overview"] == "A fictional model that scores comments."
    assert (found["affected_groups"], card.is_about_people) == ("Dialect speakers", True)
    assert "tidetables" in card.unmapped[0].text


def test_cyclonedx_data_sets_are_found_by_their_references():
    document = json.loads((FILES / "cyclonedx.json").read_text()) | {"serialNumber": "urn:uuid:1"}
    refs = ("winter", "winter", "urn:cdx:1/1#summer%20split", "urn:cdx:2/1#winter")
    document["components"][1]["modelCard"]["modelParameters"]["datasets"] = [
        {"ref": each} for each in refs
    ]
    split = {"bom-ref": "summer split", "name": "Summer test comments"}
    document["components"] += [
        {"bom-ref": "winter", "name": "Winter comments", "description": "From the quay."},
        {"name": "Splits", "data": [split]},
    ]
    reading = read_card(json.dumps(document).encode(), "bom.json")
    card = reading.as_card()
    training = card.answer("training_data").text
    assert (training.count("Winter comments"), "From the quay." in training) == (1, True)
    assert "urn:cdx:2/1#winter" in training
    assert card.answer("evaluation_datasets").text.endswith("Summer test comments")
    assert "comments" not in card.unmapped[0].text
    assert "data sets that it does not describe" in reading.notes[0]


def test_cyclonedx_with_no_model_card_says_so():
    with pytest.raises(InputError, match="none of its components has a model card"):
        read_card(b'{"bomFormat": "CycloneDX", "components": []}', "bom.json")


def places_in(value):
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


DOCUMENTS = [json.loads(path.read_text()) for path in sorted(FILES.glob("*.json"))]
ODD_VALUES = st.sampled_from([None, True, 1e999, "", "\ud800\0", [], [[1]], {}, {"name": [None]}])


@given(st.sampled_from(DOCUMENTS), ODD_VALUES, st.data())
def test_a_value_of_the_wrong_type_is_read_or_refused(original, odd, data):
    document = copy.deepcopy(original)
    parent, key = data.draw(st.sampled_from(list(places_in(document))))
    parent[key] = odd
    with suppress(InputError):
        card = read_card(json.dumps(document).encode(), "card.json").as_card()
        for format_key in (key for key, each in EXPORTS.items() if card.kind in each.kinds):
            assert export(card, format_key).encode()
