import json
from io import BytesIO

import pytest

from app.demo.labels import fictional_labels
from app.evidence.metrics import METRIC_REPORT
from app.evidence.report import Evidence
from app.evidence.run import Run
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.rounds import Policy
from app.services.database import transaction
from app.tables.source import TableSource
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.metrics import claim_report, shortfalls
from app.workflow.gate.evidence import standings
from tests.support.client import pdf_text, text_of

MARKUP = "<b>New</b> & </td>"


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """What `esr deconvolve --json` prints at the team's own site."""
    path = tmp_path_factory.mktemp("site") / "forum.csv"
    path.write_bytes(fictional_labels().replace(b"Newcomer", MARKUP.encode()))

    def compute(**options):
        run = Run({"labels": TableSource(path, path.name)}, METRIC_REPORT.settle(options))
        return METRIC_REPORT.compute(run).model_dump_json().encode()

    return compute


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("preparing")


@pytest.fixture
def artifact(desk, proposal):
    return add_artifact(desk.pi, proposal.id, "metric_report")


def address(artifact, ending=""):
    return f"/proposals/{artifact.proposal_id}/evidence/{artifact.id}{ending}"


def upload(client, artifact, content):
    data = {"file": (BytesIO(content), "report.json")}
    response = client.submit(address(artifact, "/claim"), data)
    return client.get(response.location) if response.location else response


def test_uploaded_figures_are_shown_as_claimed(desk, artifact, client_of, printed):
    content = printed(group=["membership"])
    client = client_of(desk.pi)
    page = upload(client, artifact, content)
    paper = pdf_text(client.get(address(artifact, ".pdf")).data)
    for text in (text_of(page), paper):
        assert "Claimed The team computed these figures elsewhere" in text
        assert json.loads(content)["reading"][0] in text
        assert MARKUP in text
    assert MARKUP not in page.text
    assert not artifact.supplied


@pytest.mark.parametrize(
    "options",
    [{"score": ""}, {"flip_rate": 0.1}, {"predicted": "membership"}, {"threshold": 2}],
    ids=["no predictions", "claimed flip rate", "hard predictions", "nothing called positive"],
)
def test_every_sort_of_report_is_drawn_in_words(desk, artifact, client_of, esr, tmp_path, options):
    path = tmp_path / "labels.csv"
    rows = [
        f"q{item},a{who},{int(who < item)},{item / 8},{item % 2}"
        for item in range(8)
        for who in range(6)
    ]
    path.write_text("\n".join(["item,annotator,label,score,membership", *rows]))
    arguments = [
        part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)
    ]
    content = esr("deconvolve", path, "--json", *arguments).stdout
    text = text_of(upload(client_of(desk.pi), artifact, content.encode()))
    assert json.loads(content)["reading"][0] in text
    assert not {"None", "nan", "roc_auc", "not_removed"} & set(text.split())


def test_a_refused_file_leaves_the_earlier_figures(desk, artifact, client_of, printed):
    client = client_of(desk.pi)
    upload(client, artifact, printed())
    before = artifact.digest
    refused = upload(client, artifact, b'{"headline": "Splendid."}')
    assert (refused.status_code, artifact.digest) == (422, before)
    assert "“reading” is missing" in text_of(refused)
    assert "Choose a file" in text_of(client.submit(address(artifact, "/claim")))


def test_only_the_team_can_claim_and_only_a_metric_report(desk, proposal, artifact, client_of):
    card = add_artifact(desk.pi, proposal.id, "model_card")
    assert client_of(desk.pi).get(address(card, "/claim")).status_code == 404
    assert client_of(desk.stranger).get(address(artifact, "/claim")).status_code == 404
    assert client_of(desk.chair).press(address(artifact, "/claim")).status_code == 403


def test_the_chair_sees_a_shortfall_and_may_accept_the_figures_as_attested(
    desk, proposal, artifact, client_of, printed
):
    with transaction():
        minimum = {"minimum_figures": {"roc_auc": 0.99}}
        desk.round.policy = desk.round.policy.model_copy(update=minimum)
    claim_report(desk.pi, proposal.id, artifact.id, printed())
    requests = {
        kind: ExceptionRequest(status=EvidenceStatus.WAIVED, reason="It does not apply.")
        for kind in proposal.cycle.required_kinds
    }
    requests["metric_report"] = ExceptionRequest(
        status=EvidenceStatus.ATTESTED, reason="The labels may not leave the hospital."
    )
    desk.write(proposal, "exceptions", requests)
    desk.send(proposal)
    page = text_of(client_of(desk.chair).get(address(artifact)))
    assert "under this round's minimum of 0.99" in page

    def status():
        found = standings(proposal.cycle, proposal.revision.content)
        return next(each.status for each in found if each.kind == "metric_report")

    assert status() is None
    desk.accept_exceptions(proposal)
    assert status() == EvidenceStatus.ATTESTED


def flagged(content, minimums, **deconvolved):
    result = json.loads(content)
    result["deconvolved"] |= deconvolved
    evidence = Evidence(kind="metric_report", title="Report", result=result)
    return shortfalls(Policy(minimum_figures=minimums), evidence)


def test_each_minimum_that_is_not_shown_to_be_met_is_flagged(printed):
    minimums = {"accuracy": 0.7, "recall": 0.8, "roc_auc": 0.6}
    assert flagged(printed(), minimums, accuracy=0.7, recall=0.7996, roc_auc=None) == [
        "The deconvolved recall is 0.7996, under this round's minimum of 0.8.",
        "The report has no deconvolved AUC to set beside this round's minimum of 0.6.",
    ]
    card = Evidence(kind="model_card", title="Card")
    assert shortfalls(Policy(minimum_figures=minimums), card) == []


def test_a_claimed_flip_rate_cannot_lift_a_figure_over_the_minimum_unnoticed(printed):
    content = printed(flip_rate=0.4)
    minimum = json.loads(content)["deconvolved"]["accuracy"] - 0.01
    [sentence] = flagged(content, {"accuracy": minimum})
    assert "only with the flip rate that the team claims" in sentence
