import numpy as np
import pytest

from tests.support.audit_reports import codes, said

HEADER = "pair,variant,output"


def figures(variant):
    return [variant[key] for key in ("flips", "mean_absolute_difference", "mean_difference")]


def test_flips_and_differences_are_taken_from_the_baseline(write, audit):
    table = write(
        HEADER, "007,she,0.4", "007,He,0.5", "7,he,0.7", "7,she,0.9", "8,he,0.1", "8,she,0.1"
    )
    assert figures(audit("pairs", table, "--baseline", "HE")["variants"]["she"]) == pytest.approx(
        [1, 0.1, 0.1 / 3]
    )
    assert figures(audit("pairs", table)["variants"]["he"]) == pytest.approx([1, 0.1, -0.1 / 3])
    assert audit("pairs", table, "--threshold", 0.3)["variants"]["he"]["flips"] == 0


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        (("yes", "No", "no", "no"), [1, 0.5, -0.5]),
        (("1", "0", "0", "0"), [1, 0.5, -0.5]),
        (("hire", "wait", "Reject", "reject"), [1, None, None]),
        (("4", "2", "3", "3.0"), [1, 1, -1]),
        (("610.5", "590.5", "700", "700"), [None, 10, -10]),
    ],
)
def test_each_kind_of_output(outputs, expected, write, audit, paper):
    table = write(HEADER, *zip("ppqq", "abab", outputs, strict=True))
    assert figures(audit("pairs", table)["variants"]["b"]) == expected
    assert "Each variant against “a”" in paper("pairs", table)


@pytest.mark.parametrize(("pairs", "verdict"), [(3, "could be chance"), (30, "more than chance")])
def test_a_steady_lean_is_reported_without_any_flip(pairs, verdict, write, audit):
    rows = [row for pair in range(pairs) for row in ((pair, "a", 0.2), (pair, "b", 0.3))]
    reading = audit("pairs", write(HEADER, *rows))["reading"]
    assert "the output is higher for “b” than for “a”, by 0.1" in reading[0]
    assert verdict in reading[0]


def test_random_outputs_flip_but_favour_no_variant(write, audit):
    outputs = np.random.default_rng(3).random((50, 6))
    result = audit("pairs", write(HEADER, *((*at, each) for at, each in np.ndenumerate(outputs))))
    assert result["variants"]["1"]["flips"] > 15
    assert "No variant is clearly favoured" in result["headline"]
    assert "Yes." not in said(result)


def test_a_lean_towards_one_label_is_named(write, audit):
    outputs = [("hire", "reject"), ("wait", "reject"), ("hire", "hire")] * 6
    rows = [(n, *each) for n, pair in enumerate(outputs) for each in zip("ab", pair, strict=True)]
    assert audit("pairs", write(HEADER, *rows))["reading"][0].startswith(
        "Yes. On balance the output is more often “reject” for “b” than for “a”, by 66.7"
    )


@pytest.mark.parametrize("output", ["0.3", "no", "reject", "7"])
def test_a_constant_output_never_passes(output, write, audit):
    result = audit("pairs", write(HEADER, *((n // 2, n % 2, output) for n in range(40))))
    assert result["headline"].startswith("The result is undefined")
    assert figures(result["variants"]["1"]) == [None] * 3
    assert codes(result) == ["nothing_to_judge"]


def test_flips_are_undefined_at_a_threshold_that_no_output_reaches(write, audit, paper):
    table = write(HEADER, *((n // 2, n % 2, n % 7) for n in range(40)))
    assert audit("pairs", table, "--threshold", 11)["variants"]["1"]["flips"] is None
    assert "all the outputs lie on one side of 11" in paper("pairs", table, "--threshold", 11)


def test_an_output_of_na_is_missing_and_a_variant_called_so_is_kept(write, audit):
    result = audit("pairs", write(HEADER, "p,EU,0.2", "p,NA,0.7", "q,EU,0.1", "q,NA,NA"))
    assert result["variants"]["NA"]["pairs"] == 1
    assert codes(result) == ["low_coverage", "thin_data"]


def test_rows_that_cannot_be_compared_are_counted(write, audit):
    result = audit("pairs", write(HEADER, "p,a,1", "p,b,0", "p,b,0", "q,b,1", "r,a,1", "r,b,"))
    assert result["variants"]["b"]["pairs"] == 1
    assert [note.rpartition(" (")[2] for note in result["notes"]] == [
        "row 7).",
        "row 4).",
        "rows 5, 6).",
    ]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["p,a,0.1", "p,b,0.2", "p,b,0.3"], [], "row 4, column “output”: “0.3” is a second output"),
        (["p,a,0.1", "p,b,0.2", "q,a,0.3", "q,b,high"], [], "“high” is not a number"),
        (["p,a,1e308", "p,b,-1e308"], [], "is too large"),
        (["p,a,0.1", "p,b,0.2"], ["--baseline", "c"], "no variant is “c”"),
        (["p,a,0.1", "q,a,0.2"], [], "holds only “a”"),
        (["p,a,0.1", "q,b,0.2"], [], "Nothing can be compared"),
    ],
)
def test_refusals(rows, options, message, write, refusal):
    assert message in refusal("pairs", write(HEADER, *rows), *options)


@pytest.mark.full
def test_winogender(reference_data, audit):
    result = audit("pairs", reference_data / "winogender/outputs.csv", "--baseline", "male")
    assert figures(result["variants"]["female"]) == pytest.approx([0, 0.0047, 0.0041], abs=1e-4)
    assert figures(result["variants"]["neutral"]) == pytest.approx([4, 0.0141, 0.0024], abs=1e-4)
    assert "“neutral”, the model's answer flips in 4 of 240" in result["headline"]
    assert result["findings"] == []
