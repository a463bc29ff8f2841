import json

import pytest

from tests.support.client import pdf_text
from tests.support.published_metrics import CASES

METRICS = ["accuracy", "precision", "recall", "f1", "roc_auc", "average_precision"]


def test_json_has_the_promised_keys(esr, forum_file):
    printed = json.loads(esr("deconvolve", forum_file, "--group", "age", "--json").stdout)
    counts = {"labels", "items", "annotators", "repeats", "tied_items"}
    assert counts | {"flip_rate", "intervals", "groups", "notes"} <= printed.keys()
    for view in ("conventional", "disaggregated", "deconvolved"):
        assert list(printed[view]) == METRICS
    assert list(printed["ceiling"]) == ["accuracy", "roc_auc"]
    assert (printed["items"], printed["annotators"]) == (240, 40)


def test_without_predictions_it_reports_noise_and_ceiling(esr, forum_file, forum_report):
    printed = json.loads(esr("deconvolve", forum_file, "--score", "", "--json").stdout)
    assert printed["deconvolved"] == dict.fromkeys(METRICS)
    assert printed["flip_rate"] == forum_report.flip_rate
    assert printed["ceiling"] == forum_report.ceiling.model_dump()


def test_the_terminal_and_the_pdf_give_the_reading_first(esr, forum_file, forum_report, tmp_path):
    printed = esr("deconvolve", forum_file, "--group", "age", "--pdf", tmp_path / "report.pdf")
    assert " ".join(printed.stdout.split()).startswith(forum_report.reading[0])
    assert f"{forum_report.deconvolved.roc_auc:.4f}" in printed.stdout
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    parts = [
        "Against the majority vote",
        "How contested",
        "serves each group",
        "are made",
        "SHA-256",
    ]
    assert sorted(parts, key=text.index) == parts


def test_bad_input_exits_2_with_one_message(esr, forum_file):
    refused = esr("deconvolve", forum_file, "--positive", "rude")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "No label is “rude”" in refused.stderr


@pytest.mark.full
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_reference_values(esr, reference_data, case):
    arguments = [reference_data / case.labels]
    if case.predictions:
        arguments += ["--predictions", reference_data / case.predictions]
    for option, values in (case.options | case.reading).items():
        for value in values if isinstance(values, list) else [values]:
            arguments += [f"--{option}", value]
    case.check(json.loads(esr("deconvolve", *arguments, "--json").stdout))
