import pytest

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
    assert audit("pairs", table, "--threshold", 0.95)["variants"]["he"]["flips"] == 0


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
    assert "the output for “b” is higher, by 0.1" in reading[-1]
    assert verdict in reading[-1]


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
        (["p,a,0.1", "p,b,0.2", "q,a,0.3", "q,b,n/a"], [], "“n/a” is not a number"),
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
