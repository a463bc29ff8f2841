from pathlib import Path

import huggingface_hub
import pytest
from jinja2 import Template

from app.evidence.cards.card import Answer, Card, Result
from app.evidence.cards.placeholders import says_nothing
from app.evidence.cards.progress import progress_of
from app.evidence.cards.reading import read_card


@pytest.mark.parametrize(
    "text",
    [
        " \n&nbsp;\n---",
        "[More Information Needed]",
        "More information needed",
        "TODO: write this",
        "tbd.",
        "N/A",
        "<!-- Describe the data. -->",
        "- **Developed by:** [More Information Needed]\n- **License:**",
        "{{ model_summary }}",
        "{PURPOSE}",
        "- [Use case 1]\n- [Risk 2]: [Description]",
        "[Add a link here]()",
        "_Was there a gap? If so, please\ndescribe it._",
        "* Model date\n* Model version",
        "| Metric | Value |\n|---|---|\n| Accuracy | [Value] |",
    ],
)
def test_stand_ins_and_prompts_count_as_empty(text):
    assert says_nothing(text)


@pytest.mark.parametrize(
    "text",
    [
        "No.",
        "None",
        "1.10",
        "无",
        "[Our paper](https://example.org)",
        "https://example.org/?",
        "Please cite our paper.",
        "Why English? It is all that we have.",
        "- Accuracy",
        "Accuracy: 0.9",
        "Not applicable, as nothing is shared.",
        "| Metric | Value |\n|---|---|\n| Accuracy | 0.9 |",
    ],
)
def test_short_answers_count(text):
    assert not says_nothing(text)


@pytest.mark.parametrize("name", ["modelcard_template.md", "datasetcard_template.md"])
def test_the_hubs_own_unfilled_templates_answer_nothing(name):
    template = (Path(huggingface_hub.__file__).parent / "templates" / name).read_text()
    card = read_card(Template(template).render(card_data="{}").encode(), "README.md").as_card()
    assert card.answers == {}


def unanswered(**parts):
    return {question.key for question in progress_of(Card(**parts)).unanswered}


def test_not_applicable_needs_a_reason():
    bare, reasoned = (Answer(text=text, not_applicable=True) for text in ("", "Nothing is shared."))
    assert "licence" in unanswered(kind="datasheet", answers={"licence": bare})
    progress = progress_of(Card(kind="datasheet", answers={"licence": reasoned}))
    assert progress.summary == "1 of 44 questions answered, 1 of them as not applicable."


def test_questions_about_people_are_owed_only_about_people():
    assert "about_people" in unanswered(kind="datasheet")
    assert "consent" in unanswered(kind="datasheet", answers={"about_people": Answer(yes=True)})
    left = unanswered(kind="datasheet", answers={"about_people": Answer(yes=False)})
    assert not {"consent", "about_people"} & left


def test_a_row_with_a_figure_answers_the_question_of_results():
    assert "results" in unanswered(kind="model_card", results=[Result(metric="F1", value="TBD")])
    assert "results" not in unanswered(kind="model_card", results=[Result(metric="F1", value=".8")])
