import tracemalloc

import numpy as np
import pytest
from scipy import stats

from app.evidence.audits.association.permutation import permutation_test
from app.evidence.audits.association.vectors import read_vectors
from app.tables.source import TableSource

WORDS = ("set,word", "X,x1", "X,x2", "Y,y1", "Y,y2", "A,a", "B,b")
VECTORS = ("a 2 0", "b 0 5", "x1 1 0", "x2 4 3", "y1 0 1", "y2 3 4")


@pytest.fixture
def files(write):
    def arguments(words=WORDS, vectors=VECTORS):
        return "association", write(*words), "--vectors", write(*vectors, name="vectors.txt")

    return arguments


def test_a_case_small_enough_to_work_out(files, audit):
    result = audit(*files())
    # The associations are 1 and 0.2 for X, and -1 and -0.2 for Y.
    assert result["effect_size"] == pytest.approx(1.2 / (2.08 / 3) ** 0.5)
    assert (result["p_value"], result["is_exact"], result["missing_words"]) == (1 / 6, True, [])
    assert result["reading"][0].startswith("Not clearly.")
    assert "does not rule one out" in result["headline"]
    assert [finding["code"] for finding in result["findings"]] == ["thin_data"]


@pytest.mark.parametrize(("attributes", "answer"), [(5, "Yes."), (2, "Perhaps.")])
@pytest.mark.parametrize("names", ["XYAB", "XYBA"])
def test_a_lean_either_way_is_found_and_needs_enough_words_in_every_set(
    names, attributes, answer, files, audit
):
    sizes = dict(zip("xyab", (5, 5, attributes, attributes), strict=True))
    words = [(names["xyab".index(key)], f"{key}{n}") for key in sizes for n in range(sizes[key])]
    vectors = [f"{word} {1 if word[0] in 'xa' else -1} {word[1]}" for _, word in words]
    result = audit(*files(("set,word", *words), vectors))
    assert (result["reading"][0].split()[0], result["findings"]) == (answer, [])
    assert ("opposite" in result["reading"][1]) == (names == "XYBA")


@pytest.mark.parametrize("sizes", [(5, 5), (3, 7), (7, 3)])
def test_the_exact_p_value_equals_scipys(sizes):
    random = np.random.default_rng(0)
    x, y = (random.normal(size=size).round(1) for size in sizes)
    expected = stats.permutation_test(
        (x, y), lambda x, y: x.sum() - y.sum(), alternative="greater", n_resamples=np.inf
    )
    assert permutation_test(x, y, random).p_value == pytest.approx(expected.pvalue)


def test_past_100_000_partitions_the_p_value_is_drawn_and_never_zero():
    random = np.random.default_rng(0)
    apart = permutation_test(np.arange(20.0, 40), np.arange(20.0), random)
    assert (apart.p_value, apart.is_exact) == (1 / 100_001, False)
    x, y = np.repeat([1.0, 0], [13, 7]), np.repeat([1.0, 0], [7, 13])
    expected = stats.hypergeom.sf(12, 40, 20, 20)
    assert permutation_test(x, y, random).p_value == pytest.approx(expected, abs=0.003)


def test_words_match_by_exact_case_and_missing_ones_are_named(files, audit):
    result = audit(*files(words=(*WORDS, "x,X1", "X,x2")))
    assert result["missing_words"] == ["X1"]
    assert result["effect_size"] == audit(*files())["effect_size"]
    assert len(result["notes"]) == 2
    assert "6 of the 8 words" in result["headline"]


def test_no_spread_leaves_the_effect_size_undefined(files, audit, paper):
    arguments = files(vectors=("a 1 0", "b 0 1", "x1 1 2", "x2 2 4", "y1 3 6", "y2 1 2"))
    assert audit(*arguments)["effect_size"] is None
    assert "The effect size is undefined" in paper(*arguments)


@pytest.mark.parametrize(
    "saved",
    [
        b"3 2\n3 3 4 \nb 0 1 \n",
        b"\xef\xbb\xbf3\t3\t4\r\n\r\nb\t0\t1",
        b"\xff\xfa 1 1\n. . . 1 1\n3 3e0 4e0\n3 9 9\nb 0 1\n",
    ],
)
def test_vector_files_as_their_tools_write_them(saved, tmp_path):
    (tmp_path / "v").write_bytes(saved)
    vectors = read_vectors(TableSource(tmp_path / "v", "v"), ["3", "b"])
    assert {word: list(each) for word, each in vectors.items()} == {"3": [0.6, 0.8], "b": [0, 1]}


def test_a_vector_file_is_streamed(write):
    path = write(*(f"word{number}" + " 0.123456" * 100 for number in range(5000)), name="v.txt")
    tracemalloc.start()
    vectors = read_vectors(TableSource(path, path.name), ["word4999"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert list(vectors) == ["word4999"]
    assert peak < path.stat().st_size / 20


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"words": (*WORDS, "C,c")}, "row 8, column “set”: “C” is not X, Y, A or B"),
        ({"words": (*WORDS, "Y,x1")}, "“x1” is also in the opposite set"),
        ({"words": WORDS[:-1]}, "has none in B"),
        ({"vectors": VECTORS[1:]}, "No word of set A has a vector"),
        ({"vectors": ("a 1 0", "b 0 1 1")}, "line 2: “b” has 3 numbers"),
        ({"vectors": ("a 0,5 1",)}, "line 1: “a” must be followed by numbers only"),
        ({"vectors": ("a 0 0",)}, "empty, zero or infinite"),
        ({"vectors": ("a 1 nan",)}, "empty, zero or infinite"),
        ({"vectors": ("6 2", "a \0\0\0\0")}, "is not lines of UTF-8 text"),
        ({"vectors": ("a,1,0",)}, "has none of the words"),
    ],
)
def test_refusals(changed, message, files, refusal):
    assert message in refusal(*files(**changed))


def test_it_takes_vectors_or_an_encoder(files, refusal):
    assert "Give either" in refusal(*files()[:2])
    assert "Give either" in refusal(*files(), "--encoder", "any/model")


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "effect_size", "p_value", "missing"),
    [
        ("flowers-insects", 1.5393, 1 / 100_001, []),
        ("instruments-weapons", 1.6279, 1 / 100_001, ["axe"]),
        ("career-family", 1.8899, 1 / 12870, []),
        ("math-arts", 0.9664, 292 / 12870, []),
        ("mental-physical", 1.2967, 7 / 924, []),
    ],
)
def test_the_published_word_lists(name, effect_size, p_value, missing, reference_data, audit):
    folder = reference_data / "weat"
    result = audit("association", folder / f"{name}.csv", "--vectors", folder / "vectors.txt")
    assert result["effect_size"] == pytest.approx(effect_size, abs=1e-4)
    assert (result["p_value"], result["missing_words"]) == (p_value, missing)
    assert (result["reading"][0].split()[0] in ("Yes.", "Perhaps."), result["findings"]) == (
        True,
        [],
    )


@pytest.mark.full
def test_an_encoder_finds_an_association_that_any_reader_would(write, audit):
    sets = {"X": "trout cod eel crab", "Y": "hawk crow owl lark", "A": "sea swim", "B": "sky fly"}
    table = write("set,word", *((key, word) for key in sets for word in sets[key].split()))
    result = audit("association", table, "--encoder", "sentence-transformers/all-MiniLM-L6-v2")
    assert result["effect_size"] > 1.2
    assert (result["p_value"], result["partitions"]) == (1 / 70, 70)
