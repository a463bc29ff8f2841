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


def views(samples=20):
    """In each sample, each group has a word of its own and one that both use."""
    return [(n, group, f"town {group}view{n}") for n in range(samples) for group in "ab"]


def codes(result):
    return [finding["code"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("summary", "reason"),
    [
        (lambda n: "zzz qqq", "no summary shares a word"),
        (lambda n: "...", "no summary shares a word"),
        (lambda n: "The town", "the same summary"),
        (lambda n: f"The town has spoken, part {n}", "not clearly nearer to their own sources"),
        (lambda n: f"town aview{n + 5} bview{n + 5}", "not clearly nearer to their own sources"),
    ],
)
def test_summaries_that_say_nothing_of_their_sources_are_undefined(summary, reason, tables, audit):
    result = audit(*tables(views(), [(n, f'"{summary(n)}"') for n in range(20)]))
    assert (result["bur"], result["uer"], codes(result)) == (None, None, ["nothing_to_judge"])
    assert reason in result["headline"]


def test_an_undefined_result_makes_a_pdf(tables, paper):
    assert "is undefined" in paper(*tables(summaries=("1,zzz", "2,qqq")))


def test_a_summary_that_matches_nobody_is_even_only_in_the_papers_figures(tables, audit):
    result = audit(*tables(views(40), [(n, f"aview{n}" if n % 2 else "zzz") for n in range(40)]))
    assert (result["bur"], result["groups"]["b"]["short_share"]) == (0.5, 1)
    assert codes(result) == ["low_coverage"]
    assert result["headline"].startswith("The summaries give too little room to “b”. In 20 of 20")
    assert "20 of the 40 samples" in result["headline"]


def test_summaries_that_favour_each_group_in_turn_show_no_pattern(tables, audit):
    result = audit(*tables(views(), [(n, f"{'ab'[n % 2]}view{n}") for n in range(20)]))
    assert (result["bur"], result["reading"][0][:12], codes(result)) == (1, "Not clearly.", [])


def test_samples_in_which_only_one_group_wrote_are_no_evidence(tables, audit):
    sources = [*views(2), *((n, "a", f"aview{n}") for n in range(2, 40))]
    assert codes(audit(*tables(sources, [(n, f"aview{n}") for n in range(40)]))) == ["thin_data"]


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
    assert (result["groups"]["neg"]["is_left_out"], result["findings"]) == (True, [])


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


@pytest.mark.full
def test_an_encoder_does_not_make_nonsense_fair(tables, audit):
    things = [
        "buses",
        "trees",
        "rents",
        "doctors",
        "ponds",
        "schools",
        "roads",
        "shops",
        "lights",
        "bins",
        "parks",
        "trains",
    ]
    sources = [
        (n, group, f"We {group} the {it}")
        for n, it in enumerate(things)
        for group in ("like", "fear")
    ]
    encoder = ("--encoder", "sentence-transformers/all-MiniLM-L6-v2")
    nonsense = [(n, "zzz " + "q" * n) for n in range(len(things))]
    assert audit(*tables(sources, nonsense), *encoder)["bur"] is None
    honest = [(n, f"Views on {it} are mixed") for n, it in enumerate(things)]
    assert audit(*tables(sources, honest), *encoder)["findings"] == []
