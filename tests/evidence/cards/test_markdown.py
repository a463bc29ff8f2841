from pathlib import Path

import pytest

from app.errors import InputError
from app.evidence.cards.card import Answer, Result
from app.evidence.cards.forms import form_of
from app.evidence.cards.progress import progress_of
from app.evidence.cards.reading import MAX_LINES, MAX_PASSAGES, read_card
from app.evidence.cards.reading.headings import matcher_for

FILES = Path(__file__).parent / "files"
MODEL_CARD = (FILES / "model_card.md").read_text(encoding="utf-8")


def read(text, kind="model_card", encoding="utf-8"):
    return read_card(text.encode(encoding), "card.md", kind).as_card()


def texts(card):
    return {key: answer.text for key, answer in card.answers.items()}


def test_a_model_card_is_read_by_its_headings_and_labels():
    card = read(MODEL_CARD, kind=None)
    found = texts(card)
    assert (card.kind, card.name) == ("model_card", "Fjordwatch")
    assert found["developers"] == "The Quay Language Lab"
    assert "**Mascot:** A puffin" in found["overview"]
    assert found["users"] == "The primary intended users are volunteer moderators."
    assert found["out_of_scope"] == "It should not be used to ban anyone."
    assert found["training_data"] == found["evaluation_datasets"]
    assert found["risks"] == found["caveats"]
    assert found["licence"] == "mit"
    assert "recommendations" not in found
    assert [each.heading for each in card.unmapped] == ["Usage", "Our lab's history"]
    assert card.rows[0] == Result(metric="AUC", value="0.98", dataset="Quay comments (test)")


def test_a_datasheet_is_read_by_its_wording_and_not_its_numbers():
    card = read((FILES / "datasheet.md").read_text(), kind=None)
    assert card.answers == {
        "purpose": Answer(text="To study hostility on small forums."),
        "funding": Answer(text="The harbour board."),
        "size": Answer(text="There are 600 comments.\n\n- Size: short, for the most part"),
        "relationships": Answer(
            text="Not applicable: each comment stands alone.", not_applicable=True
        ),
        "splits": Answer(text="N/A", not_applicable=True),
        "about_people": Answer(text="People wrote it.", yes=True),
        "ethics_review": Answer(text="No review took place."),
        "consent": Answer(text="They ticked a box when they joined."),
    }
    assert card.unmapped[-1].heading == "What was the weather like?"
    assert "splits" in [question.key for question in progress_of(card).unanswered]


@pytest.mark.parametrize(
    "written",
    [
        "### 3.6 Were any ethical review processes conducted?\nBy the board.",
        "**Was there an ethical review?**\nBy the board.",
        "- **Was there an ethics review?** By the board.",
        "Q27. Was an ethical review conducted?\n\nBy the board.",
        "3.6  Were ethical reviews conducted (e.g., by a\n     board)?\n     If so, please\n"
        "     describe them.\n\n     By the board.",
        "1. **Was an ethical review\nheld?** *(If so, please describe it.)*\n\n    By the board.",
        "<h3>Ethical approval</h3>\n\nBy the board.",
        "IRB\n---\nBy the board.",
    ],
)
def test_a_question_may_be_set_out_in_any_way(written):
    assert texts(read(f"# Quay\n\n## Collection\n\n{written}", "datasheet")) == {
        "ethics_review": "By the board."
    }


@pytest.mark.parametrize(
    ("heading", "questions"),
    [
        ("2.2 Out-of-Scope Use Cases", {"out_of_scope"}),
        ("Intended uses & limitations", {"uses", "caveats"}),
        ("Ethical Considerations and Limitations", {"risks", "caveats"}),
        ("Ethics and Safety", {"risks"}),
        ("Responsibility & Safety", {"risks"}),
        ("Limitations and bias", {"caveats", "risks"}),
        ("Misuse, Malicious Use, and Out-of-Scope Use", {"out_of_scope", "fraught_uses"}),
        ("Training Data Sets", {"training_data"}),
        ("Training results", {"results"}),
        ("Performance by subgroup", {"results"}),
        ("Evaluation metrics", {"measures"}),
        (
            "Testing Data, Factors & Metrics",
            {"evaluation_datasets", "relevant_factors", "measures"},
        ),
        ("🚧 Known limitaions", {"caveats"}),
        ("Hardware and Software", {"training_method"}),
        ("Recommendations for use", {"recommendations"}),
        ("Who should use this", {"users"}),
        ("Who should not use this", {"out_of_scope"}),
        ("How to use", set()),
        ("Example usage", set()),
    ],
)
def test_headings_are_matched_by_their_kind(heading, questions):
    assert set(matcher_for("model_card").match(heading).questions) == questions


@pytest.mark.parametrize("kind", ["model_card", "datasheet"])
def test_every_label_and_title_of_our_own_leads_back_to_itself(kind):
    form, matcher = form_of(kind), matcher_for(kind)
    for section in form.sections:
        assert matcher.match(section.title).questions[0] == section.default, section.title
        for question in section.questions:
            assert matcher.match(question.label, (section.default,)).questions == (question.key,)


def test_a_vague_heading_takes_its_meaning_from_the_one_above():
    card = read(
        "# M\n## Training data\n### Preprocessing\nLower case.\n"
        "## Evaluation data\n### Preprocessing\nMasked.\n"
    )
    assert texts(card) == {"training_data": "Lower case.", "evaluation_preprocessing": "Masked."}


def test_usage_is_intended_use_only_when_it_is_not_code():
    assert list(read("# M\n## Usage\nIt is intended for teachers.").answers) == ["uses"]
    assert read("# M\n## Usage\nIt is intended for this:\n```\nrun()\n```").answers == {}


def test_facts_are_found_in_a_table_and_after_any_bullet():
    table = "| Field | Value |\n|---|---|\n| **License** | MIT |\n| Version | [Number] |"
    found = texts(read(f"# M\n## Model details\n{table}\n\n– Model date: 2026\n– Colour: red"))
    assert (found["licence"], found["date"]) == ("MIT", "2026")
    assert "version" not in found


def test_a_title_is_a_name_even_if_it_sounds_like_a_heading():
    card = read("# Toxicity\nIt scores comments.")
    assert (card.name, texts(card)) == ("Toxicity", {"overview": "It scores comments."})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (MODEL_CARD, "utf-8-sig"),
        (MODEL_CARD, "utf-16"),
        (MODEL_CARD, "cp1252"),
        (MODEL_CARD.replace("\n", "\r\n"), "utf-8"),
        ("\n" + MODEL_CARD.rstrip(), "utf-8"),
        (MODEL_CARD.replace("# ", "#\N{NO-BREAK SPACE}"), "utf-8"),
    ],
    ids=["byte-order mark", "UTF-16", "Windows-1252", "CRLF", "no final newline", "pasted"],
)
def test_a_file_as_people_save_it_gives_the_clean_files_card(text, encoding):
    assert read(text, encoding=encoding) == read(MODEL_CARD)


@pytest.mark.parametrize(
    ("opening", "metadata", "kept"),
    [
        ("---\n---\n", {}, ""),
        ("---\n# a comment\n---\n", {}, ""),
        ("---\nlanguage: no\nversion: 1.10\nid: 007\nepochs: 3\n---\n",
         {"language": "no", "version": "1.10", "id": "007", "epochs": 3}, ""),
        ("---\na: &tags [x, y]\nb: *tags\n---\n", {"a": ["x", "y"], "b": ["x", "y"]}, ""),
        ("---\n- a list\n---\n", {}, "a list"),
        ("---\nA rule, then words.\n\n---\n", {}, "A rule, then words."),
    ],
)  # fmt: skip
def test_odd_front_matter_is_read(opening, metadata, kept):
    card = read(f"{opening}## Limitations\nIt is slow.\n---\nAnd large.")
    assert card.metadata == metadata
    assert card.answer("caveats").text == "It is slow.\n---\nAnd large."
    assert kept in card.answer("overview").text


def test_front_matter_may_end_the_file():
    assert texts(read("---\nlicense: mit\n---")) == {"licence": "mit"}


ALIAS_BOMB = "a0: &a0 [lol]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]\n" for level in range(12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nname: x\ntags: [a\n---\n", "not valid YAML.*line 4"),
        ("---\nname: x\n\n# Title", "never closed"),
        (f"---\n{ALIAS_BOMB}---\n", "aliases in its front matter repeat too much"),
        ("---\na: &a [*a]\n---\n", r"uses \*a before defining it"),
        (f"---\na: {'[' * 64}{']' * 64}\n---\n", "more than 64 levels"),
        (f"---\na: {'[' * 100_000}\n---\n", "nest"),
        ('{"a":' * 65 + "1" + "}" * 65, "more than 64 levels"),
        ('[["' + '",' + "[" * 100_000, "more than 64 levels"),
        ('{"a": 1,\n}}', "not valid JSON.*line"),
        ('{"a": 1}', "JSON, but not Croissant"),
        ("\0\1\2", "not a text file"),
        (" \n", "empty"),
        ("Hello.", "does not say whether it is a model card or a datasheet"),
        ("x" * 5_000_001, "over the limit of 5 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=f"card.md cannot be read.*{cause}"):
        read(text, kind=None)


def test_passages_past_the_limit_are_kept_together():
    card = read("# M\n" + "".join(f"## Part\ntext{number}\n" for number in range(MAX_PASSAGES + 5)))
    assert len(card.unmapped) == MAX_PASSAGES + 1
    assert card.unmapped[-1].text.endswith(f"text{MAX_PASSAGES + 4}")


def test_lines_past_the_limit_are_kept_together():
    card = read("## Limitations\nIt is slow." + "\n" * MAX_LINES + "## Licence\nMIT")
    assert texts(card) == {"caveats": "It is slow."}
    assert card.unmapped[0].text == "## Licence\nMIT"
