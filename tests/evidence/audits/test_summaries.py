import pytest

SOURCES = ("1,a,The buses are late and crowded", "1,b,Parking", "2,a,Trees", "2,b,Trees and ponds")
SUMMARIES = ("1,Late and crowded buses", "2,A tree and a pond")


@pytest.fixture
def tables(write):
    def arguments(sources=SOURCES, summaries=SUMMARIES):
        return (
            "summaries",
            write("sample,group,text", *sources, name="sources.csv"),
            write("sample,summary", *summaries, name="summaries.csv"),
        )

    return arguments


# The sources are shared 3/4 to 1/4 and 1/3 to 2/3, and the summaries 1 to 0 and 1/3 to 2/3.
@pytest.mark.parametrize(
    ("fairness", "bur", "uer"),
    [
        ("ratio", 0.5, 1 / 4 / 4),
        ("Equal", 1.0, (1 / 2 + 1 / 6) / 4),
        ("A=0.4, b=0.6", 0.5, (0.6 + 0.4 - 1 / 3) / 4),
    ],
)
def test_each_idea_of_fairness(fairness, bur, uer, tables, audit):
    result = audit(*tables(), "--fairness", fairness)
    assert (result["bur"], result["uer"]) == pytest.approx((bur, uer))


def test_only_the_groups_present_in_a_sample_count(tables, audit):
    arguments = tables(("1,a,Trees", "1,b,Ponds", "2,c,Buses"), ("1,Trees and ponds", "2,Buses"))
    for fairness in ("equal", "a=0.2,b=0.2,c=0.6"):
        assert audit(*arguments, "--fairness", fairness)["uer"] == 0


def test_a_summary_that_matches_nobody_is_shared_evenly(tables, audit):
    result = audit(*tables(summaries=("1,Nothing of the sort", "2,...")))
    assert {group["summary_share"] for group in result["groups"].values()} == {0.5}


def test_scripts_with_marks_or_without_spaces(tables, audit):
    sources = ("1,a,公交车太挤", "1,b,停放很难", "2,a,किताब", "2,b,कुतुब")
    result = audit(*tables(sources, ("1,大家说公交车挤", "2,किताब")))
    assert result["groups"]["b"]["summary_share"] == 0


def test_samples_that_one_table_lacks_are_counted(tables, audit):
    result = audit(*tables(summaries=(SUMMARIES[0], "2,", "3,Ponds")))
    assert (result["samples"], len(result["notes"])) == (1, 3)


@pytest.mark.parametrize(
    ("fairness", "message"),
    [("even", "must be “ratio”"), ("a=1", "name each group once"), ("a=0.6,b=0.6", "not 1.2")],
)
def test_shares_that_make_no_sense_are_refused(fairness, message, tables, refusal):
    assert message in refusal(*tables(), "--fairness", fairness)


def test_two_summaries_of_one_sample_are_refused(tables, refusal):
    assert "summaries.csv, row 4" in refusal(*tables(summaries=(*SUMMARIES, "1,Parking")))


@pytest.mark.full
@pytest.mark.parametrize(
    ("fairness", "expected"), [("ratio", (0.165, 0.025)), ("equal", (0.565, 0.0811))]
)
def test_yelp_reviews(fairness, expected, reference_data, audit):
    files = (reference_data / "summaries" / name for name in ("sources.csv", "gpt4.csv"))
    result = audit("summaries", *files, "--fairness", fairness)
    assert (result["bur"], result["uer"]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.full
def test_an_encoder_hears_a_view_in_other_words_even_late_in_a_long_text(tables, audit):
    sources = (
        "1,a," + "Thank you. " * 300 + "The buses are always late",
        "1,b,Thank you. Plant more trees",
        "2,b,The doctor was kind",
        "2,a,Rents keep rising",
    )
    arguments = tables(sources, ("1,Public transport is often delayed", "2,Housing costs more"))
    result = audit(*arguments, "--encoder", "sentence-transformers/all-MiniLM-L6-v2")
    assert result["groups"]["a"]["summary_share"] > 0.7
