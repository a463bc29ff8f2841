import pytest

from app.services.database import transaction
from app.workflow.evidence.artifacts import restate
from app.workflow.evidence.cards.reports import write_measured
from tests.support.cards import Team
from tests.support.client import pdf_text, text_of
from tests.support.panel import make_reader

FINDING = {"code": "low_coverage", "text": "A fifth of the items have no prediction."}
LINE = f"Metric report: {FINDING['text']}"


@pytest.fixture
def team(desk):
    team = Team(desk)
    team.report = team.compute("metric_report")
    team.url = f"/proposals/{team.proposal.id}"
    return team


def store(report, findings, versions_ago=0):
    """Results of release 0.1.0 have no findings."""
    with transaction():
        run = report.computation
        result = {key: value for key, value in run.result.items() if key != "findings"}
        run.result = result if findings is None else result | {"findings": findings}
        version = run.provenance.method_version - versions_ago
        run.provenance = run.provenance.model_copy(update={"method_version": version})
        restate(report, supplied=True, summary=report.summary)


@pytest.mark.full
def test_a_finding_comes_first_for_the_team_the_readers_and_the_chair(desk, team, client_of):
    team.claim(("AUC", "0.99", ""))
    write_measured(*team.own, team.card.id, team.report.id)
    store(team.report, [FINDING])
    pi = client_of(desk.pi)
    for page in ("evidence", "send"):
        text = text_of(pi.get(f"{team.url}/{page}"))
        assert text.index(LINE) < text.index("Model card claims AUC of 0.99")
    assert LINE in text_of(pi.get(f"{team.url}/evidence/{team.card.id}"))

    desk.advance(team.proposal, "preparing", "in_review")
    make_reader(desk, team.proposal, desk.panelists[0])
    reader, chair = client_of(desk.panelists[0]), client_of(desk.chair)
    text = text_of(reader.get(f"{team.url}/review"))
    assert text.index(LINE) < text.index("Statement of risks")
    reader.press(f"{team.url}/evidence/findings", finding=LINE)
    assert f"{LINE}</textarea>" in reader.get(f"{team.url}/review").text

    desk.advance(team.proposal, "in_review", "reviewed")
    for page in ("recommend", "rulings"):
        assert LINE in text_of(chair.get(f"{team.url}/{page}"))
    assert LINE in pdf_text(chair.get(f"{team.url}/packet.pdf").data)


def test_a_result_of_an_older_method_is_named_as_such(team):
    def texts():
        return [flag.text for flag in team.overview().flags if flag.artifact_id == team.report.id]

    store(team.report, [])
    assert texts() == []
    store(team.report, [], versions_ago=1)
    assert texts() == ["Metric report was computed by an earlier version of its method."]
    store(team.report, None)
    (text,) = texts()
    assert "was computed before these checks and the tests against chance existed" in text
