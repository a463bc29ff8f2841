"""Results that release 0.1.0 stored for the audits of decisions still draw."""

import json
from pathlib import Path

import pytest

from app.evidence.report import Evidence, Provenance
from app.services.pdf import render_html

STORED = json.loads(Path(__file__).with_name("decisions_of_first_release.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("groups", "Not tested against chance"),
        ("pairs", "1,000 resamples of the pairs"),
        ("annotators", "1,000 resamples of the annotators"),
        ("amplification", "as in the paper"),
    ],
)
def test_a_result_of_the_first_method_is_drawn_with_its_own_method(kind, words):
    provenance = Provenance(inputs={}, options={}, seed=0, method_version=1)
    evidence = Evidence(kind=kind, title="Audit", result=STORED[kind], provenance=provenance)
    text = render_html("evidence/paper.html", evidence=evidence)
    assert words in text
    assert "Version 1" in text
