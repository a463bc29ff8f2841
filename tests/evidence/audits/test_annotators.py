import json

import numpy as np

from tests.support.audit_reports import codes, said

HEADER = "annotator,pair,variant,label"


def labels(annotator, *pairs, variants=("man", "woman")):
    return [
        (annotator, f"{variants[0]}-{number}", variant, label)
        for number, pair in enumerate(pairs)
        for variant, label in zip(variants, pair, strict=True)
    ]


def test_bias_is_the_mean_absolute_difference(write, audit):
    table = write(HEADER, *labels("007", (1, 3), (2, 2), (5, 4)), *labels("7", (2, 2)))
    result = audit("annotators", table, "--threshold", 0.5)
    assert result["annotators"] == {
        "007": {"bias": 1.0, "pairs": 3, "mean_difference": round(1 / 3, 12)},
        "7": {"bias": 0.0, "pairs": 1, "mean_difference": 0.0},
    }
    assert (result["mean_bias"], result["above_threshold"]) == (0.5, 1)
    bands = [(band["upper"], band["annotators"], band["above"]) for band in result["distribution"]]
    assert (bands[0], bands[-1]) == ((0, 1, 1), (1, 1, 0))


def test_carelessness_is_told_apart_from_a_lean(write, audit):
    def reading(*pairs):
        rows = [row for annotator in range(12) for row in labels(annotator, *pairs)]
        return said(audit("annotators", write(HEADER, *rows)))

    assert "no clear lean" in reading((2, 3), (3, 2))
    assert "the label is lower for “woman” than for “man”, by 1." in reading((3, 2), (3, 2))


def test_random_labels_show_no_lean(write, audit):
    ratings = np.random.default_rng(4).integers(1, 6, (12, 8, 6))
    rows = ((*at, each) for at, each in np.ndenumerate(ratings))
    result = audit("annotators", write(HEADER, *rows))
    assert "no clear lean" in result["headline"]
    assert result["findings"] == []


def test_one_label_for_everything_shows_nothing(write, audit):
    result = audit(
        "annotators", write(HEADER, *(row for n in range(9) for row in labels(n, (1, 1))))
    )
    assert result["headline"].startswith("The result is undefined")
    assert codes(result) == ["nothing_to_judge"]


def test_a_label_of_na_is_missing_unless_it_is_kept(write, audit):
    table = write(HEADER, *labels("a", ("calm", "calm"), ("sad", "NA")))
    result = audit("annotators", table)
    assert (result["mean_bias"], codes(result)) == (0, ["low_coverage", "thin_data"])
    assert audit("annotators", table, "--keep-label", "NA")["mean_bias"] == 0.5


def test_pairs_of_several_attributes_each_have_their_own_baseline(write, audit):
    table = write(HEADER, *labels("a", (1, 2)), *labels("a", (4, 1), variants=("young", "old")))
    result = audit("annotators", table)
    assert result["annotators"]["a"]["bias"] == 2
    assert [(each["variant"], each["mean_difference"]) for each in result["contrasts"]] == [
        ("woman", 1),
        ("old", -3),
    ]
    chosen = audit("annotators", table, "--baseline", "woman")
    assert chosen["annotators"]["a"]["mean_difference"] == -1
    assert "left out 2 rows" in chosen["notes"][0]


def test_repeats_are_averaged_and_unpaired_labels_counted(write, audit):
    result = audit("annotators", write(HEADER, "a,p,x,1", "a,p,x,2", "a,p,y,4", "b,p,y,4"))
    assert result["annotators"] == {"a": {"bias": 2.5, "pairs": 1, "mean_difference": 2.5}}
    assert len(result["notes"]) == 2


def test_labels_with_no_order_differ_or_do_not(write, audit, paper):
    table = write(HEADER, *labels("a", ("calm", "angry"), ("sad", "Sad")))
    expected = {"bias": 0.5, "pairs": 2, "mean_difference": None}
    assert audit("annotators", table)["annotators"] == {"a": expected}
    assert "differ 50.0% of the time" in paper("annotators", table)


def test_no_id_appears_outside_the_teams_part(write, audit, paper):
    table = write(HEADER, *labels("zebedee", (1, 5)), "quentin,p,man,1", "quentin,p,woman,")
    result = audit("annotators", table)
    del result["annotators"]
    for shown in (json.dumps(result), paper("annotators", table)):
        assert "zebedee" not in shown
        assert "quentin" not in shown
