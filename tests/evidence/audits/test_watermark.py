import json
import random

import pytest

from app.evidence.audits.watermark.detection import Watermark
from app.evidence.audits.watermark.report import z_score

MODEL = ("--tokenizer", "distilbert/distilgpt2")


def test_z_counts_green_tokens_against_chance():
    assert z_score(green=12, scored=48, gamma=0.25) == 0
    assert z_score(green=30, scored=48, gamma=0.25) == 6


def test_each_ngram_counts_once():
    tokens = [1, 2, 3] * 50
    assert Watermark(7, 0.25, False, 1, 10).ngrams(tokens) == {(1, 2), (2, 3), (3, 1)}
    assert Watermark(7, 0.25, True, 3, 10).ngrams(tokens) == {(1, 2, 3), (2, 3, 1), (3, 1, 2)}


def test_refusals(write, refusal):
    table = write("id,text", "a,One text", "a,Another")
    assert "Key is needed" in refusal("watermark", table, *MODEL)
    assert "row 3, column “id”" in refusal("watermark", table, *MODEL, "--key", 7)


@pytest.mark.full
@pytest.mark.parametrize("key", [15485863, 2**63 - 1])
@pytest.mark.parametrize(
    ("scheme", "context"), [("lefthash", 1), ("lefthash", 3), ("selfhash", 1), ("selfhash", 4)]
)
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

    watermark = Watermark(key, 0.4, scheme == "selfhash", context, vocabulary=99)
    ngrams = watermark.ngrams(tokens)
    assert len(ngrams) == expected.num_tokens_scored[0]
    assert len(watermark.green(ngrams, lambda share: None)) == expected.num_green_tokens[0]


@pytest.mark.full
def test_texts_marked_by_transformers(reference_data, audit):
    arguments = ("watermark", reference_data / "watermark/texts.csv", *MODEL, "--key", 15485863)
    texts = audit(*arguments)["texts"]
    assert [texts["lefthash"]["z"], texts["plain"]["z"]] == pytest.approx(
        [6.9768, 1.0911], abs=1e-4
    )
    assert texts["plain_greedy_loop"]["z"] < 3
    texts = audit(*arguments, "--scheme", "selfhash", "--context", 4)["texts"]
    assert texts["selfhash4"]["z"] == pytest.approx(6.9923, abs=1e-4)
    assert [name for name, text in texts.items() if text["is_marked"]] == ["selfhash4"]


@pytest.mark.full
def test_the_key_is_in_no_result_and_a_short_text_has_no_score(write, audit, paper):
    arguments = ("watermark", write("text", "Hello", "The bus is late"), *MODEL, "--key", 918273645)
    result = audit(*arguments)
    assert result["texts"]["Row 2"]["z"] is None
    assert (result["scored_count"], result["too_short_count"]) == (1, 1)
    assert "918273645" not in json.dumps(result) + paper(*arguments)
