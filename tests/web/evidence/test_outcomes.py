"""Reports call the outcome by the team's words, and open with a finding and its chart."""

import re

import pytest

from app.demo.audits import fictional_decisions
from app.demo.labels import fictional_labels
from app.errors import InputError
from app.evidence.jury.results import Scale
from app.evidence.jury.wording import side, vote_in_words
from app.evidence.options import OUTCOME
from app.workflow.evidence.artifacts import add_artifact
from tests.support.client import text_of
from tests.support.computing import compute
from tests.web.evidence.test_out_of_date import choose

LABELS = fictional_labels(items=60)
PAGE = "/proposals/1/evidence/1"


@pytest.fixture
def measured(desk):
    def measure(kind, table, **options):
        artifact = add_artifact(desk.pi, desk.proposal_at("draft").id, kind)
        return compute(desk.pi, artifact, table, **options)

    return measure


@pytest.mark.parametrize(
    ("kind", "table", "options", "meaning"),
    [
        ("metric_report", LABELS, {}, "Counted as “grave”: “yes”."),
        (
            "groups",
            fictional_decisions(600),
            {"group": ["first language"], "truth": "urgent"},
            "counts as “grave” when urgent is yes.",
        ),
        ("jury", LABELS, {"group": ["age"]}, "would say “yes”. The threshold is 0.5: from there"),
    ],
    ids=["metric_report", "groups", "jury"],
)
def test_a_report_uses_the_name_and_says_what_it_stands_for(
    kind, table, options, meaning, measured, desk, client_of
):
    first, *further = measured(kind, table, outcome="grave", **options).measured.result["reading"]
    page = client_of(desk.pi).get(PAGE)
    shown = text_of(page)
    assert "“grave”" in shown
    assert meaning in shown
    assert re.findall(r"(?<!false )(?:posi|nega)tive", shown.partition(first)[2]) == []
    assert [paragraph for paragraph in (first, *further) if paragraph not in shown] == []
    assert (
        page.text.index('class="reading"') < page.text.index("<figure") < page.text.index("<table")
    )


def test_a_name_replaces_a_point_on_a_scale():
    scale = Scale(lowest=1, highest=5, threshold=3, positive=[], negative=[], outcome="offensive")
    assert (side(scale, True), side(scale, False)) == ("“offensive”", "“not offensive”")
    assert vote_in_words(scale).endswith("is 3: from there up, the verdict is “offensive”.")


def test_a_new_name_leaves_a_result_current(measured, desk):
    report = measured("metric_report", LABELS)
    before = report.digest
    choose(desk, report, outcome="rude")
    assert (report.supplied, report.digest) == (True, before)


@pytest.mark.parametrize(("yes", "no", "is_asked"), [("yes", "no", True), ("rude", "kind", False)])
def test_the_name_is_asked_for_unless_the_labels_are_words(
    yes, no, is_asked, measured, desk, client_of
):
    table = LABELS.replace(b",yes,", f",{yes},".encode()).replace(b",no,", f",{no},".encode())
    measured("metric_report", table, positive=[yes])
    pi = client_of(desk.pi)
    assert (OUTCOME.label in pi.get(f"{PAGE}/setup").text) == is_asked
    assert f"Of what people call “{yes}”" in text_of(pi.get(PAGE))


def test_a_name_is_one_short_line():
    assert [OUTCOME.settle(each) for each in (' "very\nrude" ', " ")] == ["very rude", None]
    with pytest.raises(InputError, match="at most 40 characters"):
        OUTCOME.settle("rude " * 9)
