from io import BytesIO

import pytest

from app.jobs.running import run_waiting_jobs

LABELS = "item,annotator,label,score,age\n" + "".join(
    f"q{item},a{person},{'yes' if item % 2 or person == 0 else 'no'},{item % 2},{person % 2}\n"
    for item in range(30)
    for person in range(10)
)


@pytest.fixture
def api(desk, api_of):
    desk.proposal_at("preparing")
    return api_of(desk.pi)


def upload(api, name, text, **form):
    form["file"] = (BytesIO(text.encode()), name)
    return api.post("/proposals/1/uploads", data=form).json["id"]


def add(api, kind):
    made = api.post("/proposals/1/artifacts", json={"kind": kind}).json
    return f"/proposals/1/artifacts/{made['id']}"


def compute(api, artifact, **options):
    inputs = {"labels": {"upload_id": upload(api, "labels.csv", LABELS)}}
    return api.put(f"{artifact}/computation", json={"inputs": inputs, "options": options})


def test_a_pipeline_uploads_a_table_and_gets_its_report(desk, api, api_of):
    report = add(api, "metric_report")
    started = compute(api, report, score="score", positive=["yes"], threshold=0.5)
    assert (started.status_code, started.json["computation"]["state"]) == (202, "queued")
    run_waiting_jobs()
    done = api.get(report).json
    assert (done["supplied"], done["computation"]["state"]) == (True, "succeeded")
    assert done["result"]["conventional"]["accuracy"] == 1
    assert done["result"]["disaggregated"]["accuracy"] == pytest.approx(0.95)
    # It is the team's alone until it is sent to the panel.
    assert api_of(desk.officer).get(report).status_code == 404
    assert api_of(desk.officer).get("/proposals/1/artifacts").json == {"items": []}


def test_a_jury_needs_its_authors_as_on_the_page(api):
    jury, options = add(api, "jury"), {"group": "age", "seats": ["age=0:2", "age=1:3"]}
    assert compute(api, jury, **options).json["field"] == "chosen_by"
    assert compute(api, jury, chosen_by="The team", **options).status_code == 202
    run_waiting_jobs()
    assert api.get(jury).json["result"]["implicit_jury"]["age"]["0"] == pytest.approx(0.5)


def test_a_misspelt_option_is_refused_and_a_computation_can_be_cancelled(api):
    report = add(api, "metric_report")
    refused = compute(api, report, treshold=0.7)
    assert refused.status_code == 422
    assert refused.json["message"].startswith("“treshold” is none of its options: item,")
    compute(api, report, score="score")
    assert api.delete(f"{report}/computation").status_code == 204
    assert api.get(report).json["computation"]["state"] == "cancelled"
    assert api.delete(report).status_code == 204
    assert api.get(report).status_code == 404


def test_an_import_overwrites_nothing_unasked(api):
    card = add(api, "model_card")

    def bring(use, **more):
        upload_id = upload(api, "README.md", f"# Tern\n\n## Intended use\n\n{use}", purpose="card")
        return api.post(f"{card}/imports", json={"upload_id": upload_id, **more})

    assert "Counting terns" in str(bring("Counting terns on the coast.").json["content"])
    clash = bring("Counting gulls on the coast.")
    assert (clash.status_code, clash.json["field"]) == (409, "on_clash")
    assert "gulls" not in str(api.get(card).json["content"])
    replaced = bring("Counting gulls on the coast.", on_clash="replace").json["content"]
    assert "gulls" in str(replaced["answers"])
    assert "terns" not in str(replaced["answers"])


@pytest.mark.parametrize(
    ("sent", "status", "message"),
    [
        ({"data": "{", "content_type": "application/json"}, 400, "The body is not valid JSON"),
        ({"data": "[" * 9999, "content_type": "application/json"}, 400, "The body is not valid"),
        ({"data": {"kind": "jury"}}, 415, "Send the body as application/json."),
        ({"json": {"kind": "jury", "titel": "x"}}, 422, "titel: Extra inputs are not permitted."),
        ({"json": {"kind": "poem"}}, 422, "“poem” is not a kind of evidence."),
        ({"json": {"kind": "jury", "title": "x" * 10**6}}, 413, "The data value"),
    ],
    ids=range(6),
)
def test_a_bad_body_is_answered_with_its_cause(api, sent, status, message):
    answer = api.post("/proposals/1/artifacts", **sent)
    assert answer.status_code == status
    assert answer.json["message"].startswith(message)
