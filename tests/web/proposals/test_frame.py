import re

import pytest

from app.models.accounts import Office
from app.services.database import transaction
from app.workflow.decisions import deciding
from app.workflow.review import withdrawals
from tests.support.panel import make_reader


def header_of(client, proposal, page=""):
    html = client.get(f"/proposals/{proposal.id}{page}").text
    return html.partition('<header class="proposal-head">')[2].partition("</header>")[0]


def steps_in(header):
    """Each step's status, up to the one that it has reached."""
    steps = re.findall(r'<span>([\w ]+)<span class="visually-hidden">: ([\w ]+)<', header)
    reached = [f"{name}: {status}" for name, status in steps if status in ("now", "ended here")]
    return reached or [status for _, status in steps]


def links_in(html, label):
    nav = html.partition(f'aria-label="{label}"')[2].partition("</nav>")[0]
    return re.findall(r"<a [^>]*>([^<]+)</a>", nav)


def test_the_team_follows_the_steps_and_cannot_tell_that_the_panel_has_finished(desk, client_of):
    proposal, pi, officer = desk.proposal_at("draft"), client_of(desk.pi), client_of(desk.officer)
    assert steps_in(header_of(pi, proposal)) == ["Draft: now"]
    desk.advance(proposal, "draft", "scored")
    assert steps_in(header_of(pi, proposal)) == ["Merit review: now"]
    desk.advance(proposal, "scored", "preparing")
    assert steps_in(header_of(pi, proposal)) == ["Evidence: now"]
    desk.advance(proposal, "preparing", "in_review")
    with_panel = header_of(pi, proposal)
    assert (steps_in(with_panel), "Waiting for the panel" in with_panel) == (["Panel: now"], True)
    desk.advance(proposal, "in_review", "decided")
    assert header_of(pi, proposal) == with_panel
    assert steps_in(header_of(officer, proposal)) == ["Decision letter: now"]
    desk.release(proposal)
    assert steps_in(header_of(pi, proposal)) == ["done"] * 5


def test_a_pending_decision_on_merit_is_still_merit_review(desk, client_of):
    proposal, officer = desk.proposal_at("scored"), client_of(desk.officer)
    deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="Too thin.")
    assert steps_in(header_of(officer, proposal)) == ["Merit review: now"]
    desk.release(proposal)
    assert steps_in(header_of(officer, proposal)) == ["Merit review: ended here"]


@pytest.mark.parametrize(
    ("stage", "step"), [("submitted", "Merit review"), ("recommended", "Panel")]
)
def test_a_withdrawal_ends_where_the_team_knew_it_to_be(desk, client_of, stage, step):
    proposal = desk.proposal_at(stage)
    withdrawals.withdraw(desk.pi, proposal.id, "")
    assert steps_in(header_of(client_of(desk.pi), proposal)) == [f"{step}: ended here"]


def test_someone_in_every_role_has_six_tabs_that_reach_every_page(desk, client_of):
    proposal = desk.proposal_at("in_review")
    make_reader(desk, proposal, desk.chair)
    with transaction():
        desk.chair.is_officer = desk.chair.is_auditor = True
    assert {Office.OFFICER, Office.AUDITOR} <= desk.chair.offices
    html = client_of(desk.chair).get(f"/proposals/{proposal.id}/panel").text
    tabs = ["Overview", "Proposal", "Evidence", "Review", "Decision", "History"]
    assert links_in(html, "This proposal") == tabs
    pages = ["Your review", "Panel", "Feedback", "Discussion", "Merit"]
    assert links_in(html, "Pages of this tab") == pages


def test_one_action_leads_and_the_others_are_in_the_menu(desk, client_of):
    proposal, pi = desk.proposal_at("preparing"), client_of(desk.pi)

    def leading(page):
        return re.findall(r'btn-(\w+) leading"[^>]*>([^<]+)', header_of(pi, proposal, page))

    assert leading("") == [("primary", "Prepare the evidence")]
    assert leading("/history") == [("secondary", "Prepare the evidence")]
    assert leading("/evidence") == []
    assert "Withdraw the proposal" in links_in(header_of(pi, proposal, "/history"), "More actions")
    desk.screen_out(proposal)
    assert leading("") == [("primary", "Send it to the panel")]
