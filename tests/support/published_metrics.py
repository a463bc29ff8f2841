"""The values that metric reports must reproduce on public data, whoever asks for them."""

from dataclasses import dataclass, field
from functools import reduce
from operator import getitem

import pytest


@dataclass(frozen=True)
class Case:
    name: str
    labels: str
    # By their place in the result, with `/` between keys.
    expected: dict
    predictions: str | None = None
    options: dict = field(default_factory=dict)
    # The sheet and the layout.
    reading: dict = field(default_factory=dict)

    def check(self, result):
        found = {place: reduce(getitem, place.split("/"), result) for place in self.expected}
        assert found == pytest.approx(self.expected, abs=1e-4)


def _noise(repeats, flip_rate, ceiling):
    return {"repeats": repeats, "flip_rate": flip_rate, "ceiling/accuracy": ceiling}


CASES = [
    Case(
        "ConvAbuse",
        "convabuse/labels.csv",
        _noise(345, 0.0162, 0.9521)
        | {
            "tied_items": 139,
            "ceiling/roc_auc": 0.9895,
            "conventional/roc_auc": 0.9659,
            "conventional/accuracy": 0.9538,
            "disaggregated/roc_auc": 0.9001,
            "deconvolved/roc_auc": 0.9008,
            "deconvolved/accuracy": 0.9226,
            "deconvolved/precision": 0.7492,
            "deconvolved/recall": 0.7657,
            "deconvolved/f1": 0.7573,
            "deconvolved/average_precision": 0.7972,
        },
        predictions="convabuse/scores.csv",
        options={"positive": ["-1", "-2", "-3"]},
    ),
    Case(
        "POPQUORN",
        "popquorn/labels.csv",
        _noise(0, 0, 0.8056)
        | {
            "tied_items": 55,
            "baseline/accuracy": 0.7441,
            "attainable/accuracy": 0.7808,
            "attainable/roc_auc": 0.7892,
            "ceiling/roc_auc": 0.8441,
            "conventional/roc_auc": 0.8213,
            "conventional/accuracy": 0.8173,
            "deconvolved/roc_auc": 0.6969,
            "deconvolved/accuracy": 0.7283,
            "groups/race/White/deconvolved/roc_auc": 0.7031,
            "groups/race/Black or African American/deconvolved/roc_auc": 0.6701,
        },
        predictions="popquorn/scores.csv",
        options={
            "item": "instance_id",
            "annotator": "user_id",
            "label": "offensiveness",
            "positive": ["3", "4", "5"],
            "group": ["race"],
        },
    ),
    Case("ConvAbuse in five classes", "convabuse/labels.csv", _noise(345, 0.0412, 0.8909)),
    Case("Offensive", "consistency/offensive.csv", _noise(800, 0.1509, 0.8517)),
    Case("Sentiment", "consistency/sentiment.csv", _noise(800, 0.1549, 0.7762)),
    Case(
        "Sentiment in a wide sheet",
        "consistency/wide.xlsx",
        _noise(0, 0, 0.7250),
        reading={"sheet": "SentimentRound1", "layout": "item-columns"},
    ),
]
