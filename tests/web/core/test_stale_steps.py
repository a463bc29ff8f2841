"""A step acts on what its page showed, and one that cannot be undone asks first."""

import re

import pytest

from app.demo.funder import in_days
from app.jobs.running import run_waiting_jobs
from app.models.content import Details
from app.models.proposals import ProposalState
from app.models.review.panel import Verdict
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.awards import payments, reports
from app.workflow.awards.record import award_of
from app.workflow.core.access import Right
from app.workflow.decisions import deciding
from app.workflow.review.meetings.lookup import items_of
from app.workflow.review.panel import recommendations
from app.workflow.staffing.assignments import assign
from tests.support.client import forms_in, hidden_fields, row_keys, text_of
from tests.support.controls import filled, send
from tests.support.desk import put_on_team
from tests.support.juries import start_jury
from tests.support.panel import meet_on

UNCHANGED = "Nothing was done, because this changed after you opened the page."


def test_the_pi_is_shown_a_collaborators_edit_before_it_is_submitted(desk, client_of):
    proposal, pi = desk.proposal_at("draft"), client_of(desk.pi)
    opened = pi.get("/proposals/1/send").text
    edited = proposal.draft.writing.details.model_copy(update={"amount": 90_000})
    desk.write(proposal, "details", Details(**dict(edited)))
    refused = send(pi, "/proposals/1/send", page=opened)
    assert UNCHANGED in text_of(refused)
    assert "Amount GBP Removed: 40,000 Added: 90,000" in text_of(refused)
    assert proposal.revision is None
    send(pi, "/proposals/1/send", page=refused.text)
    assert proposal.revision.content.details.amount == 90_000


def test_the_chair_sees_a_verdict_that_changed_while_the_form_was_open(desk, client_of):
    proposal, chair = desk.proposal_at("reviewed"), client_of(desk.chair)
    opened = chair.get("/proposals/1/recommend").text
    desk.review(proposal, desk.panelists[0], Verdict.NO_GO)
    refused = send(chair, "/proposals/1/recommend", {"reasons": "Fine.", "outcome": "go"}, opened)
    assert "Phaedra Quill: Removed: Go Added: No-go" in text_of(refused)
    assert (proposal.cycle.recommendation, filled(refused.text)["reasons"]) == (None, "Fine.")


def test_adding_a_row_does_not_pass_over_a_change_in_silence(desk, client_of):
    proposal, chair = desk.proposal_at("reviewed"), client_of(desk.chair)
    opened = chair.get("/proposals/1/recommend").text
    desk.review(proposal, desk.panelists[0], Verdict.NO_GO)
    page = send(chair, "/proposals/1/recommend", {"add": "conditions"}, opened)
    assert "Removed: Go Added: No-go" in text_of(page)


def test_an_officer_cannot_decide_on_a_recommendation_that_they_have_not_seen(desk, client_of):
    proposal, officer = desk.proposal_at("recommended"), client_of(desk.officer)
    opened = officer.get("/proposals/1/decision").text
    recommendations.send_back(desk.chair, proposal.id, "On second thoughts.")
    desk.recommend(proposal, reasons="Other reasons")
    refused = send(officer, "/proposals/1/decision", {"outcome": "go"}, opened)
    assert ("Added: Other reasons" in text_of(refused), proposal.pending_decision) == (True, None)


def test_a_review_is_not_filed_on_a_revision_that_its_page_did_not_show(desk, client_of):
    proposal, reader = desk.proposal_at("reviewed"), client_of(desk.panelists[0])
    opened = reader.get("/proposals/1/review").text
    desk.ask_for_revision(proposal)
    desk.send(proposal)
    refused = send(reader, "/proposals/1/review", {"risks": "Kept.", "file": "1"}, opened)
    assert "Revision Removed: 2 Added: 3" in text_of(refused)
    latest = proposal.cycle.reviews[-1]
    assert (latest.filed_at, latest.draft.answers["risks"]) == (None, "Kept.")


def test_a_new_release_is_not_reversed_from_the_page_of_an_earlier_one(desk, client_of):
    proposal, finance = desk.proposal_at("awarded"), client_of(desk.finance)
    payments.split_award(desk.officer, 1, payments.usual_split(award_of(proposal)))
    payments.release_payment(desk.finance, 1, 1, "WRONG-1")
    url = "/proposals/1/award/payments/1/reverse"
    opened = finance.get(url).text
    assert "As WRONG-1" in opened
    payments.reverse_payment(desk.finance, 1, 1, "UNDO-1", "A slip.")
    payments.release_payment(desk.finance, 1, 1, "RIGHT-2")
    refused = send(finance, url, {"reference": "UNDO-2", "reason": "A slip."}, opened)
    assert "Removed: WRONG-1 Added: RIGHT-2" in text_of(refused)
    assert award_of(proposal).payments[0].release.reference == "RIGHT-2"
    again = finance.get(url.replace("reverse", "release"), follow_redirects=True)
    assert "as RIGHT-2. Do not pay it again." in text_of(again)


def test_a_report_is_not_filed_with_a_teammates_words_that_the_pi_has_not_seen(desk, client_of):
    proposal, pi = desk.proposal_at("awarded"), client_of(desk.pi)
    report = reports.schedule_report(desk.officer, 1, in_days(9), is_closing=False)
    url = f"/proposals/1/award/reports/{report.id}"
    opened = pi.get(url).text
    reports.save_report(
        put_on_team(proposal, desk.stranger), 1, report.id, {"risk1": "We gave up."}
    )
    refused = send(pi, url, {"file": "1"}, opened)
    assert ("We gave up. This was changed by" in text_of(refused), report.filed_at) == (True, None)
    send(pi, url, {"file": "1"}, refused.text)
    assert report.filed_at


def test_a_batch_does_not_take_back_a_decision_that_it_did_not_show(desk, client_of):
    proposal, officer = desk.proposal_at("scored"), client_of(desk.officer)
    first = deciding.decide_on_merit(desk.officer, 1, select_it=False, reasons="Vague.")
    preview = officer.press("/proposals/many", step="take_back", number="1").text
    deciding.take_back(desk.second_officer, 1, first.id)
    deciding.decide_on_merit(desk.second_officer, 1, select_it=True, reasons="")
    refused = send(officer, "/proposals/many/take_back", page=preview)
    assert "Removed: Declined Added: Selected" in text_of(refused)
    assert proposal.pending_decision


def test_no_conflict_is_not_declared_with_a_team_that_has_grown(desk, client_of):
    proposal, reader = desk.proposal_at("in_review"), desk.panelists[0]
    assign(desk.chair, 1, Duty.READER, reader.id)
    client = client_of(reader)
    form = hidden_fields(client.get("/proposals/1/text").text)
    put_on_team(proposal, desk.stranger)
    assert "Added: , Sam Okoro" in text_of(client.post("/proposals/1/no-conflict", data=form))
    assert client.get("/proposals/1/text").status_code == 403


def _collaborator(desk):
    proposal = desk.proposal_at("draft")
    put_on_team(proposal, desk.stranger)
    return lambda: bool(proposal.collaborators)


def _authenticator(desk):
    with transaction():
        desk.pi.totp_secret = "A secret"
    return lambda: bool(desk.pi.totp_secret)


def _item(desk):
    meeting = meet_on(desk, desk.proposal_at("reviewed"))
    return lambda: items_of(desk.chair, meeting, Right.CHAIR)[0].closed_at is None


def _chair(desk):
    return lambda: any(
        each.user == desk.chair and each.seat == "chair" for each in desk.round.members
    )


def _decision(desk):
    proposal = desk.proposal_at("decided")
    run_waiting_jobs()
    return lambda: proposal.state != ProposalState.AWARDED


@pytest.mark.parametrize(
    ("who", "page", "button", "named", "scene"),
    [
        ("pi", "/proposals/1/team", "Remove", "Sam Okoro", _collaborator),
        ("officer", "/rounds/1", "Chidi Nwosu", "Chidi Nwosu as a chair", _chair),
        ("admin", "/people/9", "Deactivate", "Ines Duarte", lambda desk: lambda: desk.pi.active),
        ("admin", "/people/9", "Reset their", "Ines Duarte", _authenticator),
        ("chair", "/proposals/1/meetings/1", "Close this item", "Where the buses stop", _item),
        ("officer", "/proposals/1/decision", "Release it", "Go: ESR-0001", _decision),
        ("officer", "/rounds/1/release", "Release those", "Go: ESR-0001", _decision),
    ],
)
def test_what_cannot_be_undone_asks_first_and_names_it(
    desk, client_of, who, page, button, named, scene
):
    is_as_before, client = scene(desk), client_of(getattr(desk, who))
    form = next(each for each in forms_in(client.get(page).text) if button in each)
    url, data = re.search(r'action="([^"]+)"', form)[1], hidden_fields(form)
    data["decision"] = re.findall(r'name="decision" value="(\d+)"', form)
    assert named in text_of(client.post(url, data=data))
    assert is_as_before()
    client.send(url, data)
    assert not is_as_before()


def test_a_new_chair_joins_the_old_one_who_is_not_unseated_unasked(desk, client_of):
    officer = client_of(desk.officer)
    typed = {"email": desk.stranger.email, "seat": "chair", "discipline": "Law"}
    send(officer, "/rounds/1", typed)
    assert {each.user for each in desk.round.members if each.seat == "chair"} == {
        desk.chair,
        desk.stranger,
    }
    asked = send(officer, "/rounds/1", typed | {"email": desk.chair.email, "seat": "panelist"})
    assert "Take the chair of Test round from Chidi Nwosu?" in text_of(asked)
    assert "The round is chaired by Sam Okoro." in text_of(asked)
    assert _chair(desk)()


def test_a_jurys_reasons_are_not_replaced_unasked(desk, client_of):
    proposal, pi = desk.proposal_at("draft"), client_of(desk.pi)
    artifact = start_jury(desk, proposal)
    url = f"/proposals/1/evidence/{artifact.id}/jury/seats"
    reason = f"sheets-{row_keys(pi.get(url).text, 'sheets')[0]}-reason"
    form = filled(pi.get(url).text, {reason: "They bear the harm.", "start": "equal:age"})
    assert "They bear the harm." in text_of(pi.post(url, data=form))
    form["confirmed"] = "no"
    assert filled(pi.post(url, data=form).text)[reason] == "They bear the harm."
    assert artifact.workings["composition"]["sheets"][0]["reason"] == "They bear the harm."
