"""The pages of declarations, automatic assignment, conflicts, stand-ins, guests and insights."""

import re

from app.models.staffing import Duty
from app.workflow.staffing import assignments, conflicts, declarations
from tests.support.client import hidden_fields, text_of
from tests.support.officers import describe

MATCHING = "/rounds/1/matching/merit_reviewer"


def links_in(response):
    return set(re.findall(r'href="([^"]*)"', response.text))


def reviewers_of(proposal):
    return {each.user for each in assignments.assignments_of(proposal, Duty.MERIT_REVIEWER)}


def test_the_question_stands_in_for_the_full_text_and_leads_back_to_it(desk, client_of):
    proposal, reviewer = desk.proposal_at("submitted"), client_of(desk.reviewers[0])
    assignments.assign(desk.officer, proposal.id, Duty.MERIT_REVIEWER, desk.reviewers[0].id)
    for page in ("text", "evidence", "score", "files/1", "receipts/1"):
        answer = reviewer.get(f"/proposals/1/{page}")
        assert (answer.status_code, "do you have a conflict?" in answer.text) == (403, True)
        assert "residents" not in answer.text.lower()
    form = hidden_fields(reviewer.get("/proposals/1/text").text)
    elsewhere = reviewer.press("/proposals/1/no-conflict", **(form | {"next": "//example.org/"}))
    assert elsewhere.location == "/proposals/1"
    back = reviewer.press("/proposals/1/no-conflict", **form)
    assert "A residents' group" in text_of(reviewer.get(back.location))


def test_the_rest_of_a_sheet_is_cleared_at_once_but_never_a_suggested_conflict(desk, client_of):
    for pi in (desk.pi, desk.pi, desk.stranger):
        desk.proposal_at("submitted", pi=pi)
    for person in (desk.stranger, desk.reviewers[0]):
        describe(person, department="Geography")
    reviewer, url = client_of(desk.reviewers[0]), "/rounds/1/declarations"
    assert reviewer.get(url).text.count('name="unflagged"') == 2
    answers = {"listed": [1, 2, 3], "unflagged": [1, 2], "answer_1": "conflict", "rest": "y"}
    refused = reviewer.submit(url, answers)
    assert (refused.status_code, "conflict with ESR-0001" in refused.text) == (422, True)
    saved = reviewer.submit(url, answers | {"reason_1": "My student."}, follow_redirects=True)
    assert "answered for 1 of 2 proposals" in text_of(saved)


def test_an_old_sheet_does_not_undo_a_later_answer(desk, client_of):
    desk.proposal_at("submitted")
    reviewer, url = client_of(desk.reviewers[0]), "/rounds/1/declarations"
    reviewer.submit(url, {"answer_1": "keen"})
    opened = hidden_fields(reviewer.get(url).text) | {"answer_1": "keen"}
    reviewer.submit(url, {"answer_1": "reluctant"})
    refused = text_of(reviewer.post(url, data=opened))
    assert "Removed: Keen to review it Added: Would rather not" in refused


def test_what_was_previewed_is_assigned_once_or_previewed_again(desk, client_of):
    proposal, officer = desk.proposal_at("submitted"), client_of(desk.officer)
    stale = hidden_fields(officer.get(f"{MATCHING}?each=3").text)
    conflicts.declare_conflict(desk.reviewers[0], proposal.id, "A friend.")
    again = officer.post(f"{MATCHING}?each=3", data=stale)
    assert (again.status_code, reviewers_of(proposal)) == (422, set())
    assert "1 person is in conflict. Needs 1 more" in text_of(again)
    for _ in range(2):
        assert officer.post(f"{MATCHING}?each=3", data=hidden_fields(again.text)).status_code == 303
    assert (reviewers_of(proposal), len(proposal.assignments)) == (set(desk.reviewers[1:]), 2)
    assert "at most 20 people" in officer.get(f"{MATCHING}?each=21").text
    assert officer.get(f"{MATCHING}?dropout={desk.pi.id}").status_code == 404


def test_a_conflict_a_stand_in_and_a_guest_are_each_one_form(desk, client_of):
    desk.proposal_at("reviewed")
    officer, deputy = client_of(desk.officer), desk.panelists[2]
    client_of(desk.chair).get("/proposals/1/text")
    conflict = {"user_id": desk.chair.id, "reason": "A <b>colleague</b>."}
    report = text_of(officer.submit("/proposals/1/conflicts", conflict, follow_redirects=True))
    assert "Found late A <b>colleague</b>." in report
    assert "Had opened Revision 2" in report
    assert "has no account" in officer.submit("/stand-ins/1/chair", {"email": "x@example.org"}).text
    assert officer.submit("/stand-ins/1/chair", {"email": deputy.email}).status_code == 303
    guest = {"email": desk.stranger.email, "discipline": "Medicine"}
    invited = client_of(deputy).submit("/proposals/1/guest", guest, follow_redirects=True)
    assert "Sam Okoro Medicine Has not answered on conflicts. Not filed" in text_of(invited)


def test_the_survey_takes_both_answers_once(desk, client_of):
    desk.proposal_at("awarded")
    pi, url = client_of(desk.pi), "/proposals/1/survey"
    assert url in links_in(pi.get("/proposals/1"))
    assert pi.submit(url, {"changed_design": "no"}).status_code == 422
    assert pi.submit(url, {"changed_design": "no", "would_submit_again": "yes"}).status_code == 303
    assert url not in links_in(pi.get("/proposals/1"))
    insights = text_of(client_of(desk.officer).get("/rounds/1/insights"))
    assert "Their answers appear once there are 5" in insights


def test_each_role_is_offered_the_pages_of_a_round_that_open_for_it(desk, client_of):
    desk.proposal_at("reviewed")
    pages = ("declarations", "insights", "matching/merit_reviewer", "matching/reader", "meetings")
    pages = {f"/rounds/1/{each}" for each in (*pages, "ranking", "release", "triage")}
    for user in (desk.officer, desk.auditor, desk.chair, desk.panelists[0], desk.reviewers[0]):
        client = client_of(user)
        start = "/rounds/1" if user.offices else "/reviewing"
        opening = {url for url in pages if client.get(url).status_code == 200}
        assert pages & links_in(client.get(start)) == opening


def test_whoever_assigns_sees_who_has_answered_on_conflicts(desk, client_of):
    desk.proposal_at("submitted")
    hidden = desk.proposal_at("submitted")
    selected = desk.proposal_at("preparing")
    first, second, *_ = desk.reviewers
    officer = client_of(desk.officer)
    declarations.declare_no_conflict(first, 1)
    for number in (1, 2):
        conflicts.declare_conflict(second, number, "My student.")
    page = text_of(officer.get(MATCHING))
    assert f"{first.name} 1 to answer" in page
    assert f"{second.name} Answered" in page
    for number, group in ((1, "Declared no conflict"), (2, "Not answered on conflicts")):
        page = officer.get(f"/proposals/{number}/merit").text
        assert first.name in page.partition(f'label="{group}"')[2].partition("</optgroup>")[0]
    conflicts.declare_conflict(desk.officer, hidden.id, "My partner leads it.")
    assert f"{first.name} Answered" in text_of(officer.get(MATCHING))

    reader = desk.panelists[0]
    declarations.declare_no_conflict(reader, selected.id)
    page = text_of(client_of(desk.chair).get("/rounds/1/matching/reader"))
    assert (page.count("Answered"), page.count("1 to answer")) == (1, len(desk.panelists) - 1)
