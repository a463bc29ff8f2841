import json

import pytest

from app.errors import InputError, Refusal
from app.evidence.cards.card import Result
from app.models.evidence import Artifact
from app.services.database import db, transaction
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.artifacts import add_artifact, remove_artifact, restate
from app.workflow.evidence.cards.reading import shown_card
from app.workflow.evidence.cards.reports import link_report, write_measured
from app.workflow.evidence.computations import cancel_computation, start_computation
from app.workflow.evidence.metrics import claim_report
from app.workflow.evidence.setups import save_setup, saved_setup
from tests.support.cards import Team
from tests.support.client import pdf_text, text_of

CLAIM = Result(metric="F1", value="0.5")
OLD_ROW = {"metric": "AUC, deconvolved", "value": "0.101", "dataset": "labels.csv"}


@pytest.fixture
def team(desk):
    team = Team(desk)
    team.report = team.compute("metric_report")
    team.page = f"/proposals/{team.proposal.id}/evidence/{team.card.id}"
    return team


def card_for(team, reader=None):
    access = authorize(reader or team.desk.pi, team.proposal.id, Right.READ)
    return shown_card(access, team.card.id, None)


def auc_of(report):
    return f"{report.computation.result['deconvolved']['roc_auc']:.3f}"


def auc_in(card):
    return [row.value for row in card.measured if row.metric == "AUC, deconvolved"]


@pytest.mark.full
def test_a_card_follows_its_report_everywhere_but_in_a_revision_already_sent(team, client_of):
    write_measured(*team.own, team.card.id, team.report.id)
    team.desk.advance(team.proposal, "preparing", "in_review")
    before, digest = auc_of(team.report), team.card.digest
    after = auc_of(team.recompute(team.report, items=90))
    assert after != before
    assert auc_in(card_for(team)) == [after]
    assert team.card.digest != digest
    assert auc_in(card_for(team, team.desk.chair)) == [before]

    client, exports = client_of(team.desk.pi), team.page.replace("evidence", "cards") + "/export"
    assert f"AUC, deconvolved {after}" in text_of(client.get(team.page))
    assert f"AUC, deconvolved {after}" in pdf_text(client.get(f"{team.page}.pdf").data)
    assert f"| AUC, deconvolved | {after} |" in client.get(f"{exports}/markdown").text
    rows = json.loads(client.get(f"{exports}/json").text)["results"]
    assert [row["value"] for row in rows if row["metric"] == "AUC, deconvolved"] == [after]


def remove(team):
    remove_artifact(*team.own, team.report.id)


def claim(team):
    claim_report(*team.own, team.report.id, json.dumps(team.report.computation.result).encode())


def untie(team):
    link_report(*team.own, team.card.id, team.report.id, is_linked=False)


def outdate(team):
    setup = saved_setup(authorize(*team.own, Right.EDIT), team.report)
    setup.options["threshold"] = 0.9
    save_setup(*team.own, team.report.id, setup)


@pytest.mark.parametrize("change", [remove, claim, untie, outdate])
def test_nothing_is_measured_in_a_card_once_its_report_measures_nothing(team, change):
    write_measured(*team.own, team.card.id, team.report.id)
    assert team.card.summary.startswith("1 of")
    change(team)
    assert card_for(team).rows == []
    assert team.card.summary.startswith("0 of")


def test_a_cancelled_run_leaves_the_figures_and_thin_data_gives_none(team):
    team.claim(("AUC", "0.99", ""))
    write_measured(*team.own, team.card.id, team.report.id)
    before = auc_of(team.report)
    inputs = saved_setup(authorize(*team.own, Right.EDIT), team.report).inputs
    start_computation(*team.own, team.report.id, inputs, {})
    cancel_computation(*team.own, team.report.id)
    assert auc_in(card_for(team)) == [before]

    team.recompute(team.report, items=12)
    assert card_for(team).measured == []
    assert "Model card have not been checked" in team.overview().flags[-1].text


def test_a_card_of_the_first_release_follows_its_report_and_keeps_its_claims(team):
    with transaction():
        card = db.session.get_one(Artifact, team.card.id)
        card.content = {
            "kind": "model_card",
            "results": [CLAIM.model_dump(), OLD_ROW],
            "reports": [team.report.id],
            "measured": [OLD_ROW],
        }
        restate(card, supplied=False, summary="1 of 30 questions answered.")
    shown = card_for(team)
    assert (shown.claimed, auc_in(shown)) == ([CLAIM], [auc_of(team.report)])
    write_measured(*team.own, team.card.id, team.report.id)
    assert card_for(team).rows == shown.rows


def test_only_a_measured_report_of_this_proposal_is_written_into_a_card(desk):
    team = Team(desk)
    with pytest.raises(Refusal, match="no figures"):
        write_measured(*team.own, team.card.id, add_artifact(*team.own, "metric_report").id)
    with pytest.raises(InputError, match="not a metric report of this proposal"):
        link_report(*team.own, team.card.id, team.card.id)
