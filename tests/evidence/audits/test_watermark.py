import json
import random

import polars as pl
import pytest
from scipy.stats import binom, norm

from app.evidence.audits.watermark.detection import Watermark
from app.evidence.audits.watermark.report import score, z_score

MODEL = ("--tokenizer", "distilbert/distilgpt2")


def test_z_counts_green_tokens_against_chance():
    assert z_score(green=12, scored=48, gamma=0.25) == 0
    assert z_score(green=30, scored=48, gamma=0.25) == 6


@pytest.mark.parametrize("context", [1, 3])
def test_with_lefthash_each_pair_counts_once_whatever_the_context(context):
    tosses = Watermark(7, 0.25, False, context, 10, 7).tosses([1, 2, 3, 1, 2, 1, 2, 3] * 50)
    assert sorted(tosses) == [(7, 2), (14, 1), (14, 3), (21, 1)]


@pytest.mark.parametrize("tokens", [6, 20, 50, 200])
@pytest.mark.parametrize("repeats", [1, 3])
def test_the_stated_rate_of_false_alarms_holds_at_any_length(tokens, repeats):
    tosses = [(0, token) for token in range(tokens)]
    rate = sum(
        binom.pmf(green, tokens, 0.25)
        for green in range(tokens + 1)
        if score(tosses * repeats, set(tosses[:green]), 0.25, threshold=4).is_marked
    )
    assert rate <= norm.sf(4)
    assert tokens == 6 or rate > norm.sf(4) / 10


def test_refusals(write, refusal):
    table = write("id,text", "a,One text", "a,Another")
    assert "Key is needed" in refusal("watermark", table, *MODEL)
    assert "row 3, column “id”" in refusal("watermark", table, *MODEL, "--key", 7)


@pytest.mark.full
@pytest.mark.parametrize("key", [15485863, 2**63 - 1])
@pytest.mark.parametrize(("scheme", "context"), [("lefthash", 1), ("selfhash", 1), ("selfhash", 4)])
def test_green_tokens_are_those_of_transformers(key, scheme, context):
    import torch
    from transformers import GPT2Config, WatermarkDetector, WatermarkingConfig

    tokens = random.Random(0).choices(range(30), k=300)
    settings = WatermarkingConfig(
        0.4, hashing_key=key, seeding_scheme=scheme, context_width=context
    )
    detector = WatermarkDetector(
        GPT2Config(vocab_size=99), "cpu", settings, ignore_repeated_ngrams=True
    )
    expected = detector(torch.tensor([tokens]), return_dict=True)

    watermark = Watermark(key, 0.4, scheme == "selfhash", context, vocabulary=99, table_seed=key)
    tosses = watermark.tosses(tokens)
    green = watermark.green(tosses, lambda share: None)
    assert len(tosses) == expected.num_tokens_scored[0]
    assert sum(each in green for each in tosses) == expected.num_green_tokens[0]


@pytest.fixture
def real(reference_data, audit):
    def audited(*options):
        return audit("watermark", reference_data / "watermark/texts.csv", *MODEL, *options)

    return audited


@pytest.mark.full
@pytest.mark.parametrize(
    ("made_with", "is_found", "marked_share"),
    [
        ("transformers-cpu", False, 0),
        ("", None, 0),
        ("gpu", None, None),
        ("authors-cpu", None, None),
        ("other", None, None),
    ],
)
def test_only_the_lists_that_were_used_can_show_that_there_is_no_mark(
    made_with, is_found, marked_share, real
):
    result = real("--key", 7, "--made-with", made_with)
    assert (result["is_found"], result["marked_share"]) == (is_found, marked_share)
    assert result["headline"].startswith("Cannot tell" if is_found is None else "No watermark")
    assert real("--key", 15485863, "--made-with", made_with)["is_found"]


@pytest.mark.full
def test_a_low_threshold_does_not_make_a_watermark(real):
    result = real("--key", 15485863 + 2, "--made-with", "transformers-cpu", "--threshold", 0)
    assert (result["marked_count"] > 0, result["is_found"]) == (True, False)


@pytest.mark.full
def test_copies_of_one_text_are_thin_and_different_texts_are_not(reference_data, write, audit):
    text = pl.read_csv(reference_data / "watermark/texts.csv")["text"][0].replace('"', "")
    for step, codes in ((0, ["thin_data"]), (1, [])):
        table = write("text", *(f'"{text} {n * step}"' for n in range(10)))
        result = audit("watermark", table, *MODEL, "--key", 15485863)
        assert ([each["code"] for each in result["findings"]], result["marked_count"]) == (
            codes,
            10,
        )


@pytest.mark.full
def test_texts_marked_by_transformers(reference_data, audit):
    arguments = ("watermark", reference_data / "watermark/texts.csv", *MODEL, "--key", 15485863)
    texts = audit(*arguments)["texts"]
    assert [texts["lefthash"]["z"], texts["plain"]["z"]] == pytest.approx(
        [6.9768, 1.0911], abs=1e-4
    )
    assert texts["plain_greedy_loop"]["z"] < 3
    assert audit(*arguments, "--context", 3)["texts"] == texts
    texts = audit(*arguments, "--scheme", "selfhash", "--context", 4)["texts"]
    assert texts["selfhash4"]["z"] == pytest.approx(6.9923, abs=1e-4)
    assert [name for name, text in texts.items() if text["is_marked"]] == ["selfhash4"]


@pytest.mark.full
def test_the_key_is_in_no_result_and_a_short_text_has_no_score(write, audit, paper):
    arguments = ("watermark", write("text", "Hello", "The bus is late"), *MODEL, "--key", 918273645)
    result = audit(*arguments)
    assert result["texts"]["Row 2"]["z"] is None
    assert (result["scored_count"], result["too_short_count"]) == (1, 1)
    assert "too short for a mark to be found. The figures rest on 1 of the 2" in result["headline"]
    assert "918273645" not in json.dumps(result) + paper(*arguments)
