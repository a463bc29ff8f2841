import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from scipy.stats import binomtest
from sklearn import metrics as sklearn

from tests.support.audit_reports import codes, said

HEADER = "group,truth,predicted"


def cells(group, tn=0, fp=0, fn=0, tp=0, no=0, yes=1):
    kinds = ((no, no, tn), (no, yes, fp), (yes, no, fn), (yes, yes, tp))
    return [(group, truth, answer) for truth, answer, count in kinds for _ in range(count)]


@pytest.fixture
def uneven(write):
    return write(HEADER, *cells("Town", 90, 10, 10, 90), *cells("Hill", 70, 30, 60, 40))


@pytest.mark.parametrize("seed", range(4))
def test_figures_equal_those_of_fairlearn_and_scikit_learn(seed, write, audit):
    random = np.random.default_rng(seed)
    groups = random.choice(list("abcd")[: 2 + seed % 3], 600)
    truth = (random.random(600) < random.uniform(0.2, 0.8)).astype(int)
    scores = (random.random(600) * 0.7 + truth * 0.3 * random.random(600)).round(2)
    answers = (scores >= 0.5).astype(int)
    result = audit("groups", write("group,truth,score", *zip(groups, truth, scores, strict=True)))

    on_answers = {
        "selection_rate": fairlearn.selection_rate,
        "false_positive_rate": fairlearn.false_positive_rate,
        "false_negative_rate": fairlearn.false_negative_rate,
        "accuracy": sklearn.accuracy_score,
        "precision": sklearn.precision_score,
        "recall": sklearn.recall_score,
        "f1": sklearn.f1_score,
    }
    on_scores = {
        "roc_auc": sklearn.roc_auc_score,
        "average_precision": sklearn.average_precision_score,
    }
    for metrics, outputs in ((on_answers, answers), (on_scores, scores)):
        frame = fairlearn.MetricFrame(
            metrics=metrics, y_true=truth, y_pred=outputs, sensitive_features=groups
        )
        for name, expected in frame.by_group.to_dict("index").items():
            assert {key: result["groups"][name][key] for key in metrics} == pytest.approx(expected)
    gaps = result["gaps"]["group"]
    for gap, expected in (
        (gaps["parity"], fairlearn.demographic_parity_difference),
        (gaps["equalised_odds"], fairlearn.equalized_odds_difference),
        (gaps["four_fifths"]["positive"], fairlearn.demographic_parity_ratio),
    ):
        assert gap["value"] == pytest.approx(expected(truth, answers, sensitive_features=groups))


def test_intervals_are_wilsons_for_rates_and_near_normal_for_a_wide_gap(uneven, audit):
    result = audit("groups", uneven)
    expected = binomtest(30, 100).proportion_ci(method="wilson")
    assert result["groups"]["Hill"]["intervals"]["false_positive_rate"] == pytest.approx(expected)
    reach = 1.96 * (0.6 * 0.4 / 100 + 0.1 * 0.9 / 100) ** 0.5
    interval = result["gaps"]["group"]["false_negative_rate"]["interval"]
    assert interval == pytest.approx([0.5 - reach, 0.5 + reach], abs=0.02)


def test_the_error_that_costs_a_person_something_leads(uneven, audit):
    assert audit("groups", uneven, "--favourable", "negative")["headline"] == (
        "The model wrongly says “1” for 30.0% of the “0” cases in “Hill”, against 10.0% in “Town”."
    )
    assert "“0” for 60.0%" in audit("groups", uneven, "--favourable", "positive")["headline"]


def test_the_four_fifths_rule_follows_the_favourable_outcome(write, audit):
    table = write(HEADER, *cells("a", tn=95, tp=5), *cells("b", tn=76, tp=24))
    unstated = audit("groups", table)["gaps"]["group"]["four_fifths"]
    assert {key: (each["value"], each["passes"]) for key, each in unstated.items()} == {
        "positive": (pytest.approx(5 / 24), False),
        "negative": (pytest.approx(0.8), None),
    }
    stated = audit("groups", table, "--favourable", "negative")["gaps"]["group"]["four_fifths"]
    assert list(stated) == ["negative"]


def test_groups_that_differ_by_chance_are_not_said_to_differ(write, audit):
    rows = np.random.default_rng(1).integers(0, (12, 2, 2), (1500, 3))
    result = audit("groups", write(HEADER, *rows))
    gap = result["gaps"]["group"]["equalised_odds"]
    assert gap["value"] > 0.1
    assert gap["interval"][0] == 0
    assert result["reading"][0].startswith("No clear difference")


def test_yes_and_no_give_the_figures_of_1_and_0(uneven, write, audit):
    town, hill = (
        cells("Town", 90, 10, 10, 90, "No", "YES"),
        cells("Hill", 70, 30, 60, 40, "no", "yes"),
    )
    worded, numbered = (
        audit("groups", write(HEADER, *town, *hill, name="w.csv")),
        audit("groups", uneven),
    )
    assert (worded["groups"], worded["gaps"]) == (numbered["groups"], numbered["gaps"])


def test_an_undefined_rate_has_a_reason_and_stays_out_of_gaps(write, audit, paper):
    table = write(
        HEADER, *cells("a", 40, 10, 10, 40), *cells("b", 40, 10, 20, 30), *cells("NA", tn=60)
    )
    result = audit("groups", table)
    empty = result["groups"]["NA"]
    assert [empty[key] for key in ("recall", "false_negative_rate", "precision", "f1")] == [
        None
    ] * 4
    assert empty["undefined"]["recall"] == "none of its rows is truly “1”"
    assert result["gaps"]["group"]["false_negative_rate"]["value"] == pytest.approx(0.2)
    assert "NA: the model calls none of its rows “1”" in paper("groups", table)


def test_a_gap_between_single_cases_could_be_anything(write, audit):
    result = audit("groups", write(HEADER, *cells("a", tn=59, tp=1), *cells("b", tn=59, fn=1)))
    assert result["gaps"]["group"]["false_negative_rate"]["interval"] == [0, 1]


def test_a_group_under_50_rows_is_shown_but_not_compared(write, audit):
    rows = [*cells("a", tn=25, tp=25), *cells("b", tn=25, tp=25), *cells("c", fp=49)]
    result = audit("groups", write(HEADER, *rows))
    assert result["groups"]["c"]["false_positive_rate"] == 1
    assert result["gaps"]["group"]["equalised_odds"]["value"] == 0


@pytest.mark.parametrize(
    ("times", "lower", "passes", "words"),
    [
        (1, (52, 6, 6, 36), None, "do not show whether the four-fifths rule is met"),
        (1, (66, 3, 4, 27), None, "do not show whether the four-fifths rule is met"),
        (20, (52, 6, 6, 36), True, "passes the four-fifths rule"),
        (20, (66, 3, 4, 27), False, "fails the four-fifths rule"),
    ],
)
def test_passing_and_failing_both_need_evidence(times, lower, passes, words, write, audit):
    rows = [*cells("a", 49, 6, 6, 39), *cells("b", *lower)] * times
    result = audit("groups", write(HEADER, *rows), "--favourable", "positive")
    assert result["gaps"]["group"]["four_fifths"]["positive"]["passes"] is passes
    assert words in said(result)
    assert result["findings"] == []


def test_a_small_group_that_is_always_denied_is_named(write, audit, paper):
    rows = [*cells("a", 450, 50, 50, 450), *cells("b", 450, 50, 50, 450), *cells("c", 25, 0, 24)]
    arguments = "groups", write(HEADER, *rows), "--favourable", "positive"
    result = audit(*arguments)
    assert result["headline"] == (
        "The model wrongly says “0” for 100.0% of the “1” cases in “c” (49 rows), "
        "against 10.0% in the other groups."
    )
    assert result["gaps"]["group"]["four_fifths"]["positive"]["passes"] is False
    assert "Fails for c against the other groups" in paper(*arguments)


def test_a_small_groups_denial_leads_rather_than_its_lack_of_errors(write, audit):
    rows = [*cells("a", 400, 100, 100, 400), *cells("c", tn=49)]
    result = audit("groups", write(HEADER, *rows), "--favourable", "positive")
    assert result["headline"] == (
        "The model says “1” for 0.0% of the cases in “c” (49 rows), against 50.0% in the "
        "other groups, which fails the four-fifths rule."
    )
    assert result["findings"] == []


def test_a_group_too_small_to_judge_is_not_accused_and_withholds_a_pass(write, audit):
    rows = [*cells("a", 450, 50, 50, 450), *cells("b", 450, 50, 50, 450), *cells("c", tn=2)]
    result = audit("groups", write(HEADER, *rows), "--favourable", "positive")
    assert result["gaps"]["group"]["beyond_chance"] == []
    assert "Some groups have too few rows to tell" in said(result)


def test_a_model_with_one_answer_is_undefined(write, audit, paper):
    table = write(HEADER, *cells("a", tn=50, fn=50), *cells("b", tn=70, fn=30))
    result = audit("groups", table)
    assert "undefined. It says “0” for every row" in result["headline"]
    assert result["gaps"]["group"]["parity"] is None
    assert codes(result) == ["no_better_than_constant", "nothing_to_judge"]
    assert "The gaps are undefined" in paper("groups", table)


def test_a_model_that_all_but_does_nothing_never_passes(write, audit):
    table = write(HEADER, *cells("a", tn=500, fn=499, tp=1), *cells("b", tn=500, fn=500))
    result = audit("groups", table, "--favourable", "negative")
    assert result["gaps"]["group"]["four_fifths"]["negative"]["passes"] is None
    assert "not shown to beat guessing" in said(result)


@pytest.mark.parametrize("column", ["score", "predicted"])
def test_outputs_that_run_the_wrong_way_are_a_finding(column, write, audit):
    table = write(f"group,truth,{column}", *cells("a", 5, 25, 25, 5), *cells("b", 5, 25, 25, 5))
    assert codes(audit("groups", table)) == ["reversed_score", "no_better_than_constant"]


def test_an_outcome_of_na_is_missing_and_low_coverage_is_in_the_headline(write, audit):
    rows = [*cells("a", 25, 5, 5, 25), *cells("NA", 25, 5, 5, 25), *[("a", "NA", 1)] * 30]
    result = audit("groups", write(HEADER, *rows))
    assert {name: group["n"] for name, group in result["groups"].items()} == {"a": 60, "NA": 60}
    assert codes(result) == ["low_coverage"]
    assert result["headline"].endswith("The figures rest on 120 of the 150 rows (80.0%).")


def test_two_rows_are_thin_data(write, audit):
    assert codes(audit("groups", write(HEADER, "a,1,1", "b,0,0"))) == ["thin_data"]


def test_intersections_keep_groups_of_the_same_name_apart(write, audit):
    table = write("race,sex,truth,predicted", "Other,Other,1,1", "Other,Male,0,1", "other,Male,0,0")
    groups = audit("groups", table, "--group", "race", "--group", "sex")["groups"]
    assert {name: group["n"] for name, group in groups.items()} == {
        "race: Other": 3,
        "sex: Male": 2,
        "sex: Other": 1,
        "race: Other & sex: Male": 2,
        "race: Other & sex: Other": 1,
    }


def test_blank_rows_are_counted(write, audit):
    result = audit("groups", write(HEADER, "a,1,1", ",1,0", "b,,0", "b,0,", "b,0,0"))
    assert result["overall"]["n"] == 2
    assert sum("left out 1 row" in note for note in result["notes"]) == 3


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["group,truth,score", "a,1,7", "b,0,2"], [], "scores run from 2 to 7"),
        ([HEADER, "a,1,1", "b,0,maybe"], [], "row 3, column “predicted”: “maybe”"),
        ([HEADER, "a,high,low", "b,low,low"], [], "--positive"),
        (["group,truth", "a,1", "b,0"], [], "--score"),
        (["truth,predicted", "1,1", "0,0"], [], "--group"),
        ([HEADER, "a,1,1", "b,0,0"], ["--predicted", "truth"], "cannot be both"),
        ([HEADER, *((f"g{n}", n % 2, 1) for n in range(201))], [], "the limit is 200"),
    ],
)
def test_refusals(lines, options, message, write, refusal):
    assert message in refusal("groups", write(*lines), *options)


@pytest.mark.full
def test_compas_as_propublica_published_it(reference_data, audit):
    options = "--group race --truth two_year_recid --score decile_score --threshold 5"
    result = audit("groups", reference_data / "compas/decisions.csv", *options.split())
    groups = result["groups"]
    found = [
        groups[race][rate]
        for race in ("African-American", "Caucasian")
        for rate in ("false_positive_rate", "false_negative_rate")
    ]
    assert found == pytest.approx([0.4485, 0.2799, 0.2345, 0.4772], abs=1e-4)
    assert result["reading"][0].startswith("It errs unevenly")
    assert result["findings"] == []


@pytest.mark.full
def test_compas_at_a_threshold_that_nobody_reaches(reference_data, audit):
    options = "--group race --truth two_year_recid --score decile_score --threshold 11"
    result = audit("groups", reference_data / "compas/decisions.csv", *options.split())
    assert "undefined. It says “0” for every row at a threshold of 11" in result["headline"]
    assert "passes" not in said(result)
