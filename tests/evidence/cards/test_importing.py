import pytest

from app.evidence.cards.card import MAX_ANSWER_LENGTH, Answer, Card, Leftover, Result
from app.evidence.cards.importing import TABLE, UNMAPPED, OnClash, apply, clashes
from app.evidence.cards.reading import read_card
from app.evidence.cards.rendering import as_html


def read(text):
    return read_card(text.encode(), "card.md", "model_card")


SLOW = read("## Limitations\nIt is slow.\n## Boathouse\nWe met there.")
BOATHOUSE = Leftover(heading="Boathouse", text="We met there.")


def card_with(text):
    return Card(kind="model_card", answers={"caveats": Answer(text=text)})


@pytest.mark.parametrize(
    ("choices", "answer", "kept_aside"),
    [
        ({}, "Ours.", ["It is slow."]),
        ({"caveats": OnClash.ADD}, "Ours.\n\nIt is slow.", []),
        ({"caveats": OnClash.REPLACE}, "It is slow.", []),
    ],
)
def test_an_answer_changes_only_as_the_team_chose(choices, answer, kept_aside):
    card = apply(SLOW, card_with("Ours."), choices)
    assert card.answer("caveats").text == answer
    assert [each.text for each in card.unmapped] == [BOATHOUSE.text, *kept_aside]


def test_even_an_unfinished_note_is_not_overwritten_unasked():
    assert list(clashes(SLOW, card_with("TODO: ask Ana about speed"))) == ["caveats"]


def test_importing_a_file_again_changes_nothing():
    once = apply(SLOW, card_with("Ours."), {"caveats": OnClash.ADD})
    assert clashes(SLOW, once) == {}
    assert apply(SLOW, once, {}) == once


def test_a_second_import_can_give_a_question_to_text_that_had_none():
    card = apply(SLOW.remapped({1: ["developers"]}), SLOW.as_card(), {})
    assert card.answer("developers").text == "**Boathouse**\n\nWe met there."
    assert card.unmapped == []


def scoring(accuracy):
    return read(
        "---\nmodel-index:\n- results:\n  - metrics:\n    - {type: f1, value: 0.5}\n"
        f"    - {{type: accuracy, value: {accuracy}}}\n---\n"
        f"# Harbour\n## Boathouse\nThere it got {accuracy}."
    )


@pytest.mark.parametrize(
    ("choice", "values", "kept_aside"),
    [
        (OnClash.REPLACE, ["0.5", "0.81"], ["There it got 0.81."]),
        (OnClash.ADD, ["0.5", "0.91", "0.81"], ["There it got 0.91.", "There it got 0.81."]),
        (
            OnClash.KEEP,
            ["0.5", "0.91"],
            ["There it got 0.91.", "There it got 0.81.", "- accuracy, 0.81"],
        ),
    ],
)
def test_a_corrected_figure_goes_where_the_team_chose(choice, values, kept_aside):
    first, corrected = scoring(0.91).as_card(), scoring(0.81)
    assert list(clashes(corrected, first)) == [TABLE, UNMAPPED]
    card = apply(corrected, first, dict.fromkeys((TABLE, UNMAPPED), choice))
    assert [row.value for row in card.rows] == values
    assert [each.text for each in card.unmapped] == kept_aside


def test_a_file_with_no_figures_leaves_the_table_alone():
    card = Card(kind="model_card", results=[Result(metric="F1", value="0.5")])
    assert clashes(SLOW, card) == {}
    assert apply(SLOW, card, {TABLE: OnClash.REPLACE}).results == card.results


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("0.9105504587155964", "0.911"),
        ("45.882000000000005", "45.9"),
        ("0.90", "0.90"),
        ("9 ms", "9 ms"),
    ],
)
def test_only_a_long_decimal_is_rounded_for_reading(value, shown):
    assert Result(value=value).rounded == shown


def test_text_past_the_limit_of_an_answer_is_kept_beside_it():
    text = "\n\n".join(f"Paragraph {number} is here." for number in range(2000))
    card = read(f"## Limitations\n{text}").as_card()
    assert len(card.answer("caveats").text) <= MAX_ANSWER_LENGTH
    assert f"{card.answer('caveats').text}\n\n{card.unmapped[0].text}" == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Keep <b> & </td> as typed", "<p>Keep &lt;b&gt; &amp; &lt;/td&gt; as typed</p>"),
        ("<script>run()</script>", "<p>&lt;script&gt;run()&lt;/script&gt;</p>"),
        ("![A chart](http://example.org/a.png)", "<p><em>[Picture, not shown: A chart]</em></p>"),
        ('<div style="color:red" onclick="run()">Hi<iframe src=x></iframe></div>', "Hi"),
        (
            '<a href="javascript:run()">Hi</a>',
            '<p><a rel="noopener noreferrer nofollow">Hi</a></p>',
        ),
        ("[Sign out](/logout)", '<p><a rel="noopener noreferrer nofollow">Sign out</a></p>'),
        ("<details><summary>Click to expand</summary>Hi</details>", "Hi"),
        ("# Big", '<p class="kicker">Big</p>'),
    ],
)
def test_an_answer_is_drawn_with_nothing_that_fetches_or_runs(text, html):
    assert as_html(text).strip() == html
