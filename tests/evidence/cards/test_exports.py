import json
import socket
from pathlib import Path

import pytest
import yaml
from huggingface_hub import DatasetCard, ModelCard
from hypothesis import given
from hypothesis import strategies as st

from app.evidence.cards.card import Answer, Card, Leftover, Result
from app.evidence.cards.exports import export
from app.evidence.cards.forms import form_of
from app.evidence.cards.reading import read_card
from app.text import printable
from tests.evidence.cards.checks import passes_mlcroissant

FILES = Path(__file__).parent / "files"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))


def read(text):
    return read_card(text.encode(), "card").as_card()


def example(kind):
    answers = {
        key: Answer(text=question.example, yes=question.yes_or_no or None)
        for key, question in form_of(kind).questions.items()
    }
    answers["licence"] = Answer(text="Nothing is shared.", not_applicable=True)
    leftover = Leftover(heading="Limitations of our boathouse", text="It leaks.")
    return Card(kind=kind, name="Harbour", answers=answers, unmapped=[leftover])


def test_front_matter_comes_out_as_it_went_in():
    original = (FILES / "model_card.md").read_text(encoding="utf-8")
    exported = export(read(original), "markdown")
    before, after = (
        yaml.load(text.split("---\n")[1], yaml.BaseLoader) for text in (original, exported)
    )
    assert after == before
    data = ModelCard(exported).data
    assert (data.language, data.version) == ("no", "1.10")
    assert [each.metric_value for each in data.eval_results] == [0.98, 0.81, 91.2]


def test_rows_that_the_team_wrote_reach_the_hubs_parser_and_come_back():
    card = example("model_card")
    card.results = [
        Result(metric="AUC", value="0.90", dataset="Quay | test", group="Women"),
        Result(metric="F1", value="0.81"),
    ]
    exported = export(card, "markdown")
    parsed = ModelCard(exported).data.eval_results
    assert [(each.metric_name, each.dataset_args) for each in parsed] == [
        ("AUC", {"group": "Women"}),
        ("F1", None),
    ]
    assert read(exported).results == card.results


def test_a_row_that_the_team_changed_replaces_the_imported_one():
    card = read((FILES / "model_card.md").read_text(encoding="utf-8"))
    card.results[0] = card.results[0].model_copy(update={"value": "0.97"})
    parsed = ModelCard(export(card, "markdown")).data.eval_results
    assert sorted(each.metric_value for each in parsed) == [0.81, 0.97, 91.2]


@pytest.mark.parametrize("kind", ["model_card", "datasheet"])
def test_markdown_imports_again_with_every_answer_in_its_place(kind):
    card = example(kind)
    again = read(export(card, "markdown"))
    assert (again.kind, again.name) == (kind, "Harbour")
    assert (again.answers, again.unmapped) == (card.answers, card.unmapped)


def test_a_datasheet_passes_the_hubs_parser():
    assert DatasetCard(export(example("datasheet"), "markdown")).data.pretty_name == "Harbour"


def test_croissant_passes_mlcroissant_and_imports_again():
    card = example("datasheet")
    exported = export(card, "croissant")
    metadata = passes_mlcroissant(exported)
    assert metadata.annotator_demographics == [card.answer("annotators").text]
    again = read(exported)
    assert all(answer.text in again.answer(key).text for key, answer in card.answers.items())
    assert card.unmapped[0] in again.unmapped


def croissant_of(**texts):
    answers = {key: Answer(text=text) for key, text in texts.items()}
    return json.loads(export(Card(kind="datasheet", answers=answers), "croissant"))


def test_croissant_keeps_its_address_its_date_and_who_is_a_person():
    given = {
        "url": "https://example.org/quay?id=31",
        "datePublished": "2022-10-25",
        "creator": [
            {"@type": "sc:Person", "name": "Dr. Ada Quay"},
            {"@type": "sc:Organization", "name": "Harbour Watch"},
        ],
    }
    card = read(json.dumps({"@type": "sc:Dataset", "publisher": {"name": "A press"}, **given}))
    exported = export(card, "croissant")
    assert given.items() <= json.loads(exported).items()
    assert passes_mlcroissant(exported).date_published.year == 2022
    assert read(exported).answers == card.answers


def test_croissant_takes_from_prose_only_what_it_plainly_says():
    for text, date in {
        "It was released on October 25th, 2022.": "2022-10-25",
        "3 Feb 2021": "2021-02-03",
        "Since May 2020": "2020-05",
        "2019": "2019",
        "2022-10-25T08:00:00Z": "2022-10-25",
        "We expect it in May 2020.": None,
        "2999-01-01": None,
        "01/02/2024": None,
        "2021-02-30": None,
        "Part one in May 2020, the rest in June 2021.": None,
    }.items():
        assert croissant_of(release_date=text).get("datePublished") == date, text
    for text, url in {
        "At [https://example.org/a](https://example.org/a).": "https://example.org/a",
        "See https://example.org/Quay_(data), or ask.": "https://example.org/Quay_(data)",
        "DOI: 10.1234/quay.5.": "https://doi.org/10.1234/quay.5",
        "Code at https://example.org/a, data at https://example.org/b": None,
    }.items():
        assert croissant_of(distribution_method=text).get("url") == url, text
    group = {"@type": "sc:Organization", "name": "The Quay Lab at Northfield University"}
    assert croissant_of(creators=f"{group['name']}, for itself.")["creator"] == [group]
    assert "creator" not in croissant_of(creators="Ada Quay at Northfield University")


def test_the_command_says_what_croissant_still_requires(esr):
    result = esr("card", FILES / "croissant.json", "--to", "croissant")
    assert result.stderr.endswith(
        "DOI under “Access”; the date on which it was released, such as 2022-10-25.\n"
    )


@pytest.mark.parametrize("format_key", ["markdown", "croissant", "json"])
@pytest.mark.parametrize("text", ["", "No one was paid.\n\nWe asked by post."])
def test_every_choice_imports_again(format_key, text):
    for key in ("consent", "ethics_review"):
        for choice in form_of("datasheet").questions[key].choices:
            answer = Answer(text=text, choice=choice)
            exported = export(Card(kind="datasheet", answers={key: answer}), format_key)
            assert read(exported).answer(key) == answer


TEXTS = st.text(max_size=20).map(printable)
ANSWERS = st.builds(Answer, text=TEXTS, not_applicable=st.booleans(), yes=st.none() | st.booleans())


@given(
    name=TEXTS,
    answers=st.dictionaries(
        st.sampled_from(list(form_of("model_card").questions)),
        ANSWERS.filter(lambda answer: not answer.is_blank),
    ),
    results=st.lists(st.builds(Result, metric=st.just("F1"), value=TEXTS, group=TEXTS), max_size=3),
    unmapped=st.lists(st.builds(Leftover, heading=TEXTS, text=TEXTS), max_size=3),
    metadata=st.dictionaries(TEXTS, TEXTS | st.integers(-9, 9) | st.none(), max_size=3),
)
def test_our_own_json_imports_again_without_loss(**parts):
    card = Card(kind="model_card", **parts)
    assert read(export(card, "json")) == card


def test_a_file_cannot_mark_its_figures_as_measured():
    document = json.loads(export(example("model_card"), "json"))
    document |= {"results": [{"metric": "AUC", "value": "1"}], "reports": [1]}
    document["measured"] = document["results"]
    assert set(read(json.dumps(document)).model_dump()).isdisjoint({"measured", "reports"})
