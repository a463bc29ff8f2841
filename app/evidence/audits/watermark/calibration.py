"""Fictional texts of a few recurring words, so that pairs repeat. Each sample has its own key."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from app.evidence.audits.watermark import TRANSFORMERS_CPU, WATERMARK
from app.evidence.audits.watermark.report import WatermarkReport, watermark_of
from app.evidence.calibration import Calibration, Sample, Scenario, says

# Each is one token.
_WORDS = np.array([f" {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"])
_SETTINGS = {"tokenizer": "distilbert/distilgpt2", "made_with": TRANSFORMERS_CPU}
_TEXTS, _LENGTH = 12, 80
# How much likelier a marked text is to take a green word. It is strong, so that each is found.
_FAVOUR = 50


def _options(random: np.random.Generator, **settings: Any) -> dict[str, Any]:
    return WATERMARK.settle(_SETTINGS | {"key": random.integers(2**31)} | settings)


def _sample(words: Any, options: dict[str, Any], **truths: float) -> Sample:
    texts = pl.DataFrame({"text": ["".join(each) for each in _WORDS[words]]})
    return Sample({"texts": texts}, options, truths)


def _unmarked(random: np.random.Generator, **settings: Any) -> Sample:
    """At a threshold of 2, false alarms are common enough to count. The report states 2.3%."""
    words = random.integers(6, size=(_TEXTS, _LENGTH))
    return _sample(words, _options(random, threshold=2, **settings))


def _marked(
    random: np.random.Generator, share: float = 1, made_with: str | None = TRANSFORMERS_CPU
) -> Sample:
    options = _options(random, made_with=made_with)
    tokenizer, watermark = watermark_of(options)
    is_visible = made_with == TRANSFORMERS_CPU
    if not is_visible:
        # To this audit, a GPU's lists are like those of another key.
        watermark = replace(watermark, key=watermark.key + 1)
    tokens = tokenizer.encode("".join(_WORDS))
    tosses = [[watermark.tosses([before, token])[0] for token in tokens] for before in tokens]
    green = watermark.green(chain(*tosses), lambda done: None)
    is_green = np.array([[toss in green for toss in row] for row in tosses])
    favour = np.log(_FAVOUR) * (random.random((_TEXTS, 1)) < share)
    words = [random.integers(len(_WORDS), size=_TEXTS)]
    for noise in random.gumbel(size=(_LENGTH, _TEXTS, len(_WORDS))):
        words.append((favour * is_green[words[-1]] + noise).argmax(axis=1))
    truths = {"marked_share": share} if is_visible else {}
    return _sample(np.transpose(words), options, **truths)


_FOUND, _ABSENT = ("the watermark is found", "a given text is marked"), ("there is no watermark",)

CALIBRATION = Calibration[WatermarkReport](
    claims={
        _FOUND[0]: says("The watermark is found"),
        _FOUND[1]: lambda report: bool(report.texts["Row 2"].is_marked),
        _ABSENT[0]: says("No watermark is found"),
    },
    intervals={"marked_share": lambda report: report.interval},
    scenarios=(
        Scenario(
            name="unmarked, lefthash with a context of 4",
            draw=partial(_unmarked, context=4),
            false=_FOUND,
            true=_ABSENT,
        ),
        Scenario(
            name="unmarked, selfhash with a context of 4",
            draw=partial(_unmarked, scheme="selfhash", context=4),
            false=_FOUND,
        ),
        Scenario(
            name="marked on a GPU", draw=partial(_marked, made_with="gpu"), false=_ABSENT, runs=200
        ),
        Scenario(
            name="marked on a GPU, which is not stated",
            draw=partial(_marked, made_with=None),
            false=_ABSENT,
            runs=200,
        ),
        Scenario(
            name="15% of 12 texts are marked", draw=partial(_marked, share=0.15), true=_FOUND[:1]
        ),
        Scenario(
            name="60% of 12 texts are marked",
            draw=partial(_marked, share=0.6),
            true=_FOUND,
            runs=200,
        ),
    ),
)
