import json
import re
from pathlib import Path

import pytest

from app.jobs.running import run_waiting_jobs
from app.services import files
from app.services.isolation import Finished
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.computations import finish_computation
from tests.support.client import hidden_fields, pdf_text, row_keys, text_of
from tests.support.controls import filled
from tests.support.juries import jury_under_review, start_jury

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# What release 0.1.0 made of the jury that `start_jury` asks for.
FIRST_RELEASE = Path(__file__).parents[2] / "evidence/jury/files"
PLAN = {
    "sheets-0-who": "Tenants <b>",
    "sheets-0-seats": "8",
    "sheets-0-reason": "They bear the risk.",
    "sheets-1-who": "",
    "chosen_by": "The PI.",
    "state": "1",
}


def address(proposal, artifact):
    return f"/proposals/{proposal.id}/evidence/{artifact.id}"


def test_a_planned_jury_is_shown_as_planned_and_is_not_supplied(desk, client_of):
    proposal = desk.proposal_at("draft")
    artifact = add_artifact(desk.pi, proposal.id, "jury")
    team, page = client_of(desk.pi), address(proposal, artifact)

    refused = team.submit(f"{page}/jury/plan", PLAN | {"sheets-0-seats": ""})
    assert refused.status_code == 422
    assert "They bear the risk." in refused.text
    assert team.submit(f"{page}/jury/plan", PLAN).status_code == 303

    assert not artifact.supplied
    assert artifact.summary == "Planned: a jury of 8 seats, still to be recruited."
    for text in (text_of(team.get(page)), pdf_text(team.get(f"{page}.pdf").data)):
        assert "Planned" in text
        assert "Tenants <b>" in text
    assert team.get(f"{page}/jury/what-if").status_code == 404


def test_a_save_from_an_old_tab_shows_both_versions(desk, client_of):
    proposal = desk.proposal_at("draft")
    artifact = add_artifact(desk.pi, proposal.id, "jury")
    team, page = client_of(desk.pi), f"{address(proposal, artifact)}/jury/plan"
    old_tab = hidden_fields(team.get(page).text)
    team.submit(page, {"chosen_by": "The first to save."})
    text = team.post(page, data=old_tab | {"chosen_by": "The second to save."}).text
    assert "The first to save." in text
    assert "The second to save." in text


def test_seats_need_a_table_first(desk, client_of):
    proposal = desk.proposal_at("draft")
    artifact = add_artifact(desk.pi, proposal.id, "jury")
    answer = client_of(desk.pi).get(f"{address(proposal, artifact)}/jury/seats")
    assert answer.location.endswith("/setup")


def test_seats_are_written_without_javascript(desk, client_of):
    proposal = desk.proposal_at("draft")
    artifact = start_jury(desk, proposal)
    team, page = client_of(desk.pi), f"{address(proposal, artifact)}/jury/seats"
    html = team.get(page).text
    assert "10 annotators match" in html
    shares = re.findall(r'name="(share_\w+)"', html)

    def seats_after(**typed):
        assert team.submit(page, typed).status_code == 303
        return [sheet["seats"] for sheet in artifact.workings["composition"]["sheets"]]

    assert seats_after(start="implicit:membership") == [9, 3]
    assert seats_after(start="equal:age", total="9") == [3, 3, 3]
    census = {shares[0]: "3,000", shares[1]: "1000,0"}
    assert seats_after(start="shares:membership", total="12", **census) == [9, 3]
    assert filled(team.get(page).text)[shares[0]] == "3,000"
    refused = team.submit(page, {"start": "shares:membership", shares[0]: "most"})
    assert "The share of Regular must be a number" in refused.text

    membership = re.search(r'name="sheets-\w+-(value_\w+)"', html)[1]
    sheet = {f"sheets-{key}-state": "removed" for key in row_keys(team.get(page).text, "sheets")}
    sheet |= {f"sheets-0-{membership}": "Newcomer", "sheets-0-seats": "6"}
    sheet |= {"sheets-0-words": "FAQ, obviously", "sheets-0-state": ""}
    sheet |= {"sheets-0-reason": "", "compute": "1"}
    assert "Give a reason." in team.submit(page, sheet).text
    sheet["sheets-0-reason"] = "Jargon is aimed at them."
    assert "Say who chose this jury." in team.submit(page, sheet).text
    team.submit(page, sheet | {"chosen_by": "The moderators."})
    run_waiting_jobs()
    assert artifact.supplied
    shown = text_of(team.get(address(proposal, artifact)))
    assert "The jury for items that contain “faq” or “obviously”" in shown
    assert "Jargon is aimed at them." in shown


def test_what_a_reader_can_and_cannot_do_with_a_jury(desk, client_of):
    proposal, artifact, reader = jury_under_review(desk, seats=["membership=Newcomer:7"])
    client, page = client_of(reader), address(proposal, artifact)
    what_if = f"{page}/jury/what-if"

    client_of(desk.pi).press(f"{page}/texts", share="yes")
    opened = client.get(f"{what_if}?item=1&find=grandpa")
    assert "Regular (membership)" in opened.text
    assert "Show the 10 items found" in opened.text
    # The team's sheets do not name age, so no seat can be told apart by it.
    assert "60 and over" not in opened.text
    assert "and so not by age." in opened.text
    everything = opened.text + client.get(page).text + pdf_text(client.get(f"{page}.pdf").data)
    assert not re.search(r"member-\d", everything)

    assert "same verdict as the implicit jury" in client.get(f"{what_if}?seats=0&seats=").text
    assert "<b>" not in client.get(what_if, query_string={"text": "<b>Clueless</b>"}).text
    russian = text_of(client.get(what_if, query_string={"text": "Ты ничего не понимаешь."}))
    assert "There is no verdict" in russian
    assert "predicted vote" not in russian
    for query, message in {
        "seats=11&seats=0": "matches 10 annotators, too few for 11 seats",
        "seats=-1&seats=3": "Seats are whole numbers",
        "seats=1": "are for other sheets",
        "item=241": "numbered from 1 to 240",
        "text=" + "a" * 2001: "The limit is 2,000",
    }.items():
        refused = client.get(f"{what_if}?{query}")
        assert refused.status_code == 422
        assert message in refused.text

    assert client.get(f"{page}/jury/seats").status_code in (403, 404)
    assert client_of(desk.stranger).get(what_if).status_code == 404
    assert client_of(desk.finance).get(what_if).status_code in (403, 404)
    assert "Attach this jury" not in client_of(desk.officer).get(what_if).text
    assert client_of(desk.pi).press(f"{page}/jury/attach").status_code in (403, 404)

    assert client.press(f"{page}/jury/attach?seats=2&seats=10").status_code == 303
    [concern] = proposal.cycle.reviews[0].draft.new_concerns
    assert concern.subject == f"evidence:{artifact.id}"
    assert "2 for Newcomer (membership); 10 for Regular (membership)" in concern.text
    assert concern.attachment["url"] == f"{what_if}?revision=2&seats=2&seats=10"


def test_a_jury_from_the_first_release_opens_and_claims_no_more_than_it_measured(desk, client_of):
    proposal = desk.proposal_at("draft")
    artifact = start_jury(desk, proposal)
    with (FIRST_RELEASE / "jurors.npz").open("rb") as model:
        outputs = {"jurors.npz": files.store(model).digest}
    result = json.loads((FIRST_RELEASE / "result.json").read_text(encoding="utf-8"))
    finish_computation(artifact.computation_id, Finished(result, None, outputs))
    team, page = client_of(desk.pi), address(proposal, artifact)

    stored = text_of(team.get(page)), " ".join(pdf_text(team.get(f"{page}.pdf").data).split())
    what_if = text_of(
        team.get(f"{page}/jury/what-if?item=67&seats=9&seats=3&seats=0&seats=0&seats=0")
    )
    for text in (*stored, what_if):
        assert "It did not test the effect against chance" in text
        assert "The model's error is not known" in text
        assert "Real people" not in text
    assert "The 20 that move furthest, of the 56 items" in stored[0]
    assert "That was not tested against chance" in what_if
    assert "There is no verdict" in team.get(f"{page}/jury/what-if?text=Привет").text


@pytest.mark.full
class TestWithAnEncoder:
    @pytest.fixture
    def settings(self, settings):
        return settings.model_copy(update={"encoder": ENCODER})

    def test_a_typed_text_is_encoded_too(self, desk, client_of):
        proposal, artifact, reader = jury_under_review(desk, encoder=ENCODER)
        what_if = f"{address(proposal, artifact)}/jury/what-if"
        answer = client_of(reader).get(what_if, query_string={"text": "What a hopeless mess."})
        assert "“yes”, with a predicted vote" in answer.text
