"""A jury's words say no more than its labels show."""

from itertools import permutations

import numpy as np
import pytest

from app.demo.labels import fictional_labels
from app.evidence.jury import wording
from app.evidence.jury.bands import band
from app.evidence.jury.results import Scale
from app.evidence.jury.simulation import Simulation
from tests.support.juries import studied


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    path = tmp_path_factory.mktemp("jury") / "forum.csv"
    path.write_bytes(fictional_labels())
    return studied(path, seats=["membership=Newcomer:7", "age=Under 35:3"])


def test_an_effect_beyond_chance_is_stated_with_its_interval(heard):
    report, _ = heard
    low, high = report.effect.chance.interval
    assert report.changed_share_by_chance[1] < report.changed_share
    assert 0 < low < report.changed_share < high
    assert report.headline.endswith("which is more than chance would.")
    assert f"a 95% interval from {low:.1%} to {high:.1%}" in report.reading[1]
    assert report.findings == []


@pytest.mark.parametrize("seats", ["hand=left:9", "anyone:9"])
def test_a_jury_of_no_real_group_shows_no_effect(simulate, write_table, seats):
    def rating(topic, region):
        return 3.3 if region == "town" else 2.2 + (topic == "insult") / 2

    report, _ = studied(write_table(simulate(rating, noise=1)), group=["hand"], seats=[seats])
    assert report.changed_share <= report.changed_share_by_chance[1]
    assert report.effect.chance.interval[0] == 0
    assert "more than chance" not in " ".join([report.headline, *report.reading])


def test_the_effect_counts_the_verdicts_that_each_item_is_given(heard):
    report, simulation = heard
    listed = {flip.number: flip for flip in report.effect.flips}
    for number in range(1, 241, 5):
        verdict = simulation.verdict_on_item(number)
        if number in listed:
            assert verdict.chosen.is_above != verdict.implicit.is_above
            assert verdict.chosen.expected == pytest.approx(listed[number].chosen)
            assert verdict.chosen.is_close == listed[number].is_close
        assert verdict.counterfactual.expected == verdict.chosen.expected


def test_the_search_agrees_with_what_moving_seats_does(heard):
    report, simulation = heard
    seats = np.array([sheet.seats for sheet in simulation.sheets])

    def is_above(seats, number):
        return (
            Simulation(report, simulation.model, 0, seats).verdict_on_item(number).chosen.is_above
        )

    one = np.eye(len(seats), dtype=int)
    moved = [seats - one[a] + one[b] for a, b in permutations(range(len(seats)), 2) if seats[a]]
    reversible = 0
    for number in range(1, 21):
        verdict = simulation.verdict_on_item(number)
        after = {change.name: change.after for change in verdict.counterfactual.changes}
        if after:
            reversible += 1
            found = [after.get(sheet.name, 0) for sheet in simulation.sheets]
            assert is_above(found, number) != verdict.chosen.is_above
        else:
            assert {is_above(each, number) for each in moved} == {verdict.chosen.is_above}
    assert 0 < reversible < 20


def test_a_list_of_changes_is_whole_or_says_that_it_is_cut(heard):
    report, simulation = heard
    few = Simulation(report, simulation.model, 0, [7, 0, 5, 0, 0]).effect()
    assert len(few.flips) == few.changed > 20
    assert wording.flips_caption(len(few.flips), few).startswith("Every item")
    assert f"of the {few.changed} items" in wording.flips_caption(10, few)


def test_close_calls_are_called_so_and_a_strange_text_gets_no_verdict(heard):
    report, fitted = heard
    simulation = Simulation(report, fitted.model, 0, [3, 0, 9, 0, 0])

    def said(text):
        verdict = simulation.verdict_on_text(text, None)
        return " ".join(wording.verdict_in_words(verdict, report.scale))

    assert said("Mint will take over that bed. Lovely work so far.").startswith(
        "The verdict is “no”"
    )
    assert said("Mint will take over that bed. Start again.").startswith("This is a close call")
    for text in (
        "Ты ничего не понимаешь.",
        "你什么都不懂",
        "Vous ne comprenez rien aux tomates.",
        "🙂",
    ):
        assert said(text) == wording.UNLIKE


def test_a_band_reaches_the_end_of_the_scale_where_real_juries_do():
    # Twelve fair coins show 3 to 9 heads, and twelve at one in ten often show none.
    chances = np.array([0.5, 0.1])
    low, high = band(chances, chances * (1 - chances) / 12, 12)
    assert (12 * low, 12 * high) == (pytest.approx([3, 0]), pytest.approx([9, 4]))


@pytest.mark.parametrize(
    ("threshold", "value", "printed"),
    [(3, 2.996, "2.99"), (3, 3.004, "3.00"), (3, 2.7, "2.70"), (2.554, 2.5545, "2.56")],
)
def test_a_printed_vote_stays_on_its_side_of_the_threshold(threshold, value, printed):
    scale = Scale(lowest=1, highest=5, threshold=threshold, positive=[], negative=[])
    assert wording.vote(value, scale) == printed


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [wording.share(value, 0) for value in (0, 0.004, 0.5, 0.996, 1)]
    assert shares == ["0%", "under 1%", "50%", "over 99%", "100%"]


def test_a_group_that_the_model_misses_is_named(simulate, write_table):
    rows = simulate(items=60)
    for position, row in enumerate(rows):
        row["label"] = 1 + position % 5 if row["hand"] == "left" else row["label"]
    report, _ = studied(write_table(rows), group=["region", "hand"])
    assert "Its misses for left (hand) are larger than chance" in report.reading[-1]


def one_each(rows):
    return rows[::8]


def copied(rows):
    return rows + [row | {"annotator": name} for name in ("x", "y") for row in one_each(rows)]


def partly_missing(rows):
    return [row | {"label": "NA"} for row in one_each(rows)] + rows


@pytest.mark.parametrize(
    ("change", "code"),
    [(one_each, "thin_data"), (copied, "identical_annotators"), (partly_missing, "low_coverage")],
)
def test_findings(simulate, write_table, change, code):
    report, _ = studied(write_table(change(simulate(noise=1))), text="")
    assert [finding.code for finding in report.findings] == [code]


def test_na_can_be_kept_as_a_label(report_of, simulate, write_table):
    path = write_table(partly_missing(simulate()))
    options = "--text", "", "--positive", "5"
    assert report_of(path, *options)["labels"] == 1280
    kept = "--keep-label", "NA", "--confirm", "repeats"
    assert report_of(path, *options, *kept)["labels"] == 1440
