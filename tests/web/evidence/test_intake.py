import re
from html import unescape
from io import BytesIO

import pytest
from sqlalchemy import func, select

from app.errors import InputError
from app.evidence.registry import COMPUTED
from app.jobs.running import run_waiting_jobs
from app.models.evidence import Computation
from app.models.proposals import Purpose
from app.services import profiles
from app.services.database import db
from app.tables.profiling import profile
from app.tables.writing import write_xlsx
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import Chosen, start_computation
from app.workflow.proposals.uploads import upload_file
from tests.support.client import hidden_fields, text_of

LABELS = "item,annotator,label,mood\nq1,a1,Rude,x\nq1,a2,fine,y\nq2,a1,Fine,x\nq2,a2,Fine,x\n"


class Page:
    """Fills in the setup form as a browser without JavaScript would."""

    def __init__(self, client, artifact):
        self.client, self.artifact = client, artifact
        self.url = f"/proposals/{artifact.proposal_id}/evidence/{artifact.id}/setup"
        self.response = client.get(self.url)

    @property
    def values(self):
        html, values = self.response.text, {}
        for name, options in re.findall(r'<select[^>]* name="([^"]+)"(.*?)</select>', html, re.S):
            values[name] = re.findall(r'<option selected value="([^"]*)"', options)
        for tag in re.findall(r"<input[^>]*>", html):
            attributes = dict(re.findall(r'(\w+)="([^"]*)"', tag))
            if " checked" in tag or attributes["type"] in ("text", "number"):
                values.setdefault(attributes["name"], []).append(attributes["value"])
        return {name: list(map(unescape, each)) for name, each in values.items()}

    def post(self, changes=None, **files):
        data = hidden_fields(self.response.text) | self.values | (changes or {})
        for name, content in files.items():
            stream = BytesIO(content.encode() if isinstance(content, str) else content)
            data[f"file-{name}"] = stream, f"{name}.csv"
        self.response = self.client.post(self.url, data=data)
        if self.response.location:
            self.response = self.client.get(self.response.location)
        return self

    def compute(self, changes=None, **files):
        return self.post({"compute": "1", **(changes or {})}, **files)

    def error(self, field):
        return unescape(re.search(rf'id="{field}-errors">([^<]*)', self.response.text)[1])


@pytest.fixture(autouse=True)
def _profile_here(monkeypatch):
    """The same code, less the start of a process for each file. The browser tests have that."""
    monkeypatch.setattr(profiles, "_in_process", profile)


@pytest.fixture
def open_page(desk, client_of):
    proposal = desk.proposal_at("draft")
    return lambda kind="metric_report": Page(
        client_of(desk.pi), add_artifact(desk.pi, proposal.id, kind)
    )


def list_models(app, *names):
    app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(update={"models": names})


@pytest.mark.parametrize("key", COMPUTED)
def test_every_kind_proposes_the_columns_of_its_own_templates(
    app, open_page, key, models_seem_installed
):
    list_models(app, "org/model")
    page, kind = open_page(key), COMPUTED[key]
    files = {
        each.name: page.client.get(f"{page.url}/templates/{each.name}") for each in kind.inputs
    }
    page.post(**{name: response.data for name, response in files.items()})
    assert page.response.status_code == 200
    for option in kind.options:
        if option.required and option.is_from_table:
            assert page.values[f"option-{option.name}"] == [option.name]


def test_label_values_are_counted_and_the_choices_reach_the_computation(open_page):
    page = open_page().post(labels=LABELS, predictions="item,p\nq1,0.8\nq2,0.1\n")
    assert "Fine (3 times) Rude (1 time)" in text_of(page.response)
    page.compute({"option-positive": "Rude", "option-threshold": "0,4"})
    assert page.response.request.path == page.url.removesuffix("/setup")
    options = page.artifact.computation.provenance.options
    assert (options["positive"], options["threshold"], options["score"]) == (["Rude"], 0.4, "p")


def test_a_wide_sheet_is_proposed_and_computed(open_page):
    rows = [[], ["Rater", "q1", "q2", "q3"], ["a1", "yes", "no", "no"], ["a2", "yes", "yes", "no"]]
    page = open_page().post(labels=write_xlsx(["Pilot study"], rows))
    assert (page.values["header-labels"], page.values["layout-labels"]) == (["3"], ["item-columns"])
    assert "option-label" not in page.values
    assert "no (3 times) yes (3 times)" in text_of(page.response)
    page.compute()
    run_waiting_jobs()
    result = page.artifact.computation.result
    assert (result["labels"], result["items"], result["annotators"]) == (6, 3, 2)


def test_problems_stand_beside_their_fields_and_nothing_is_lost(open_page):
    page = open_page().post(labels=LABELS)
    page.compute(
        {"option-flip_rate": "lots", "option-annotator": "item", "option-positive": "Rude"}
    )
    assert page.response.status_code == 422
    assert page.error("option-flip_rate") == "Flip rate must be a number, not “lots”."
    assert "already chosen" in page.error("option-annotator")
    reopened = Page(page.client, page.artifact).values
    assert (reopened["option-flip_rate"], reopened["option-positive"]) == (["lots"], ["Rude"])
    assert page.artifact.computation is None


def test_a_file_that_cannot_be_read_keeps_the_choices_for_the_next(open_page):
    page = open_page().post(labels=LABELS).post({"option-positive": "Rude"})
    page.post(labels=LABELS + "q,a,x,y,extra\n")
    assert "row 6: “extra” stands beyond" in text_of(page.response)
    assert "row 6: “extra” stands beyond" in page.compute().error("file-labels")
    assert page.post(labels="").error("file-labels") == "labels.csv is empty."
    assert page.post(labels=LABELS).values["option-positive"] == ["Rude"]


def test_a_missing_file_is_asked_for(open_page):
    assert open_page().compute().error("file-labels") == "Labels: choose a file."


def test_nothing_starts_on_choices_that_the_team_has_not_seen(open_page):
    page = open_page().compute(labels=LABELS)
    page.compute({"option-label": "mood"})
    assert "x (3 times)" in text_of(page.response)
    assert page.artifact.computation is None


def test_a_double_click_starts_one_computation(open_page):
    page = open_page().post(labels=LABELS)
    data = hidden_fields(page.response.text) | page.values | {"compute": "1"}
    assert [page.client.post(page.url, data=data).status_code for _ in range(2)] == [303, 303]
    assert db.session.scalar(select(func.count(Computation.id))) == 1


def test_choices_made_in_two_tabs_both_stand(open_page):
    first = open_page().post(labels=LABELS)
    second = Page(first.client, first.artifact)
    first.post({"option-group": "mood"})

    second.post({"option-positive": "Rude"})
    values = Page(first.client, first.artifact).values
    assert (values["option-group"], values["option-positive"]) == (["mood"], ["Rude"])


def test_nothing_is_computed_with_another_tabs_choice_until_that_is_marked(open_page):
    first = open_page().post(labels=LABELS)
    second = Page(first.client, first.artifact)
    first.post({"option-group": "mood"})
    refused = second.compute({"option-positive": "Rude"}).response
    assert (refused.status_code, "This was changed by someone else" in refused.text) == (422, True)


def test_a_page_that_posts_twice_before_it_is_redrawn_is_not_stale(open_page):
    page = open_page().post(labels=LABELS)
    drawn = page.response
    page.post({"option-group": "mood"}).response = drawn
    assert page.post({"option-positive": "Rude"}).response.status_code == 200


def test_one_upload_serves_several_artifacts(open_page):
    upload = open_page().post(labels=LABELS).values["upload-labels"]
    assert open_page().post({"upload-labels": upload}).values["option-item"] == ["item"]


def test_what_was_computed_elsewhere_in_the_app_opens_as_it_was(desk, open_page):
    page = open_page()
    number = page.artifact.proposal_id
    upload = upload_file(desk.pi, number, Purpose.TABLE, "l.csv", BytesIO(LABELS.encode()))
    inputs, options = {"labels": Chosen(upload.id)}, {"positive": ["rude"]}
    start_computation(desk.pi, number, page.artifact.id, inputs, options)
    values = Page(page.client, page.artifact).values
    assert (values["option-label"], values["option-positive"]) == (["label"], ["Rude"])


def test_another_proposals_upload_cannot_be_chosen(desk, open_page):
    other = desk.proposal_at("draft", pi=desk.stranger)
    theirs = upload_file(desk.stranger, other.id, Purpose.TABLE, "t.csv", BytesIO(LABELS.encode()))
    page = open_page().post({"upload-labels": theirs.id})
    assert "no longer there" in page.error("upload-labels")
    assert "Rude" not in page.response.text


def test_only_the_team_reaches_the_page(desk, client_of, open_page):
    page = open_page()
    assert client_of(desk.stranger).get(page.url).status_code == 404
    desk.submit(page.artifact.proposal)
    assert client_of(desk.officer).get(page.url).status_code in (403, 404)


def test_cells_and_headings_stay_text(open_page):
    page = open_page().post(labels="item,annotator,label,<i>\nq1,a1,<script>x</script>,1\n")
    assert not re.search("<script>x|<i>", page.response.text)


@pytest.mark.parametrize("listed", [(), ("org/model",)])
def test_only_listed_models_are_offered_or_accepted(app, open_page, listed, models_seem_installed):
    list_models(app, *listed)
    page = open_page("texts").post(texts="group,text\na,A few words.\n")
    assert re.findall(r'value="(org/[^"]*)"', page.response.text) == list(listed)
    assert ("ESR_MODELS" in page.response.text) == (not listed)
    page.compute({"option-scorer": "org/other"})
    assert ("admin has listed" if listed else "admin lists them") in page.error("option-scorer")


def test_an_audit_that_needs_a_model_cannot_be_added_without_one(open_page):
    with pytest.raises(InputError, match=r"needs a pretrained model.*ESR_MODELS"):
        open_page("watermark")


@pytest.mark.full
@pytest.mark.parametrize(
    ("files", "choices", "ceiling", "auc"),
    [
        (
            "convabuse/labels.csv convabuse/scores.csv",
            {"option-positive": [-1, -2, -3]},
            0.9521,
            0.9008,
        ),
        ("popquorn/labels.csv popquorn/scores.csv", {"option-positive": [3, 4, 5]}, 0.8056, 0.6969),
        ("convabuse/labels.csv", {}, 0.8909, None),
        ("consistency/offensive.csv", {}, 0.8517, None),
        ("consistency/sentiment.csv", {}, 0.7762, None),
        ("consistency/wide.xlsx", {"sheet-labels": "SentimentRound1"}, 0.7250, None),
    ],
)
def test_real_files_need_no_column_chosen(open_page, reference_data, files, choices, ceiling, auc):
    contents = [(reference_data / name).read_bytes() for name in files.split()]
    page = open_page().post(**dict(zip(("labels", "predictions"), contents, strict=False)))
    page.post(choices).compute()
    run_waiting_jobs()
    result = page.artifact.computation.result
    assert result["ceiling"]["accuracy"] == pytest.approx(ceiling, abs=1e-4)
    assert (result["deconvolved"] or {}).get("roc_auc") == pytest.approx(auc, abs=1e-4)


def test_labels_to_keep_are_offered_only_where_there_is_such_a_label(open_page):
    page = open_page().post(labels=LABELS)
    assert "Labels to keep" not in page.response.text
    page.post(labels=LABELS + "q2,a3,NA,x\n")
    assert re.findall(r'name="option-keep_label"[^>]*value="(\w+)"', page.response.text) == ["NA"]
    assert "“label” of labels.csv has NA or the like in 1 cell" in text_of(page.response)


def test_bad_cells_are_counted_before_anything_is_computed(open_page):
    scores = "item,score\nq1,high\nq2,0.2\nq3,0.3\nq4,?\nq5,0.5\n"
    assert (
        "“score” of predictions.csv has 2 cells that cannot be read as a number: “high” in row 2, "
        "“?” in row 5."
    ) in text_of(open_page().post(labels=LABELS, predictions=scores).response)
    decisions = "group,truth,predicted\nA,yes,yes\nA,no,maybe\n,no,maybe\n"
    text = text_of(open_page("groups").post(decisions=decisions).response)
    assert "2 cells with none of the labels: “maybe” in row 3" in text
    assert "“group” of decisions.csv has 1 empty cell: row 4." in text


def test_scores_beyond_0_to_1_are_asked_for_their_threshold(open_page):
    page = open_page().post(labels=LABELS, predictions="item,score\nq1,80.5\nq2,10\n")
    page.compute({"option-positive": "Rude"})
    assert "run from 10 to 80.5" in page.error("option-threshold")


def test_the_score_follows_the_positive_label(open_page):
    predictions = "item,p_fine,p_rude\nq1,0.2,0.8\nq2,0.9,0.1\n"
    page = open_page().post(labels=LABELS, predictions=predictions)
    assert page.values["option-score"] == [""]
    assert page.compute({"option-positive": "Rude"}).values["option-score"] == ["p_rude"]
    assert page.post({"option-positive": "Fine"}).values["option-score"] == ["p_fine"]
    assert page.post({"option-score": "p_rude"}).values["option-score"] == ["p_rude"]


@pytest.mark.full
def test_a_refused_table_can_be_confirmed(open_page):
    page = open_page().post(labels="item,Ana,Gold standard\nq1,yes,no\nq2,no,no\nq3,yes,yes\n")
    assert page.values["option-ignore"] == ["Gold standard"]
    page.compute({"option-ignore": []})
    run_waiting_jobs()
    assert "would count as an annotator" in page.artifact.computation.message
    Page(page.client, page.artifact).compute({"option-confirm": "annotators"})
    run_waiting_jobs()
    assert page.artifact.computation.result["annotators"] == 2


@pytest.mark.parametrize(
    ("last_rows", "garbled"),
    [("q9,Łukasz,no\n".encode("cp1250"), "£ukasz"), ("q9,Zoë,no\n".encode() + b"\xa0", "ZoÃ«")],
)
def test_the_encoding_is_named_beside_the_letters_that_it_gives(open_page, last_rows, garbled):
    labels = b"item,annotator,label\n" + b"q1,Ana,yes\n" * 9 + last_rows
    text = text_of(open_page().post(labels=labels).response)
    assert re.search(f"read as Windows-1252.*save it as UTF-8.*Check these:.*{garbled}", text)
