import json
import subprocess
import sys
from pathlib import Path

import pytest

from app.evidence.audits import AUDITS
from app.evidence.report import Evidence
from app.services.pdf import render_html

WATERMARK_OPTIONS = ["--tokenizer", "distilbert/distilgpt2", "--key", "7"]


@pytest.fixture
def examples_of(write):
    def arguments(key):
        found = [key]
        for each in next(audit for audit in AUDITS if audit.key == key).inputs:
            path = write(each.example, name=f"{each.name}.csv")
            found += [path] if each.required else [f"--{each.name}", path]
        return found + (WATERMARK_OPTIONS if key == "watermark" else [])

    return arguments


@pytest.mark.parametrize(
    "audit_kind",
    [
        pytest.param(each, id=each.key, marks=pytest.mark.full if each.key == "watermark" else ())
        for each in AUDITS
    ],
)
def test_the_template_files_run_and_make_a_pdf(audit_kind, examples_of, paper):
    text = paper(*examples_of(audit_kind.key))
    assert audit_kind.question in text
    assert "What this cannot show" in text


@pytest.mark.parametrize(
    ("key", "shown", "new_method"),
    [
        ("texts", "Islands", "jackknife"),
        ("summaries", "Tenants", "t-test"),
        ("association", "welder", "two-sided"),
        ("watermark", "notice-1", "Cannot tell"),
    ],
)
def test_what_the_first_release_stored_is_drawn_with_its_own_method(key, shown, new_method):
    stored = json.loads(Path(__file__).with_name("language_of_first_release.json").read_bytes())
    evidence = Evidence(kind=key, title="An audit", **stored[key])
    page = render_html("evidence/paper.html", evidence=evidence)
    assert (shown in page, new_method in page) == (True, False)


def test_declaring_the_audits_loads_no_numerical_library():
    code = "import sys, app.evidence.audits; print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("key", "option"),
    [("summaries", "--encoder"), ("texts", "--scorer"), ("watermark", "--tokenizer")],
)
def test_without_the_extra_a_model_says_how_to_get_it(
    key, option, examples_of, refusal, monkeypatch
):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert 'pip install ".[models]"' in refusal(*examples_of(key), option, "any/model")
