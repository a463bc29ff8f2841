"""An officer and a chair run a round. What applicants and reviewers do in bulk is done for them."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from app.demo.funder import add_person, round_settings
from app.jobs.running import run_waiting_jobs
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.workflow.reporting.verification import verify_everything
from app.workflow.rounds import deadlines, editing
from app.workflow.staffing import assignments
from tests.support.browser import (
    PHONE,
    accessibility_faults,
    choose,
    follow,
    press,
    press_and_confirm,
)
from tests.support.officers import pass_the_date

PEOPLE = """Name;Email;Role;Discipline;Expertise
Žofie Král;zofie@example.org;Merit reviewer;;ferries
Lia Marsh;lia@example.org;Panelist;Medicine;clinics
Noor Aziz;noor@example.org;Panelist;Sociology;buses
"""
# The budget is 900,000.
AMOUNT, FUNDED = 75_000, 12


def holders(proposal, duty):
    db.session.expire_all()
    return [each.user for each in assignments.assignments_of(proposal, duty)]


def says(page, words):
    expect(page.get_by_text(words).first).to_be_visible()


def open_tab(page, name):
    page.get_by_role("navigation", name=re.compile("^This ")).get_by_role("link", name=name).click()
    page.wait_for_load_state()
    assert accessibility_faults(page) == []


def open_round(page, through):
    page.goto("/")
    page.get_by_role("navigation", name="Main").get_by_role("link", name=through).click()


@pytest.mark.full
def test_a_round_of_30_with_an_extension_a_dropout_a_late_conflict_and_a_meeting(
    desk, page_of, tmp_path
):
    officer, chair = page_of(desk.officer), page_of(desk.chair)
    open_round(officer, "Rounds")
    follow(officer, "Test round")
    import_people(officer, tmp_path)
    proposals = [
        desk.draft(add_person(f"pi{each}", f"PI {each}"), f"Study {each:02}", amount=AMOUNT)
        for each in range(1, 30)
    ]
    for proposal in proposals:
        desk.submit(proposal)
    proposals.append(submit_late(desk, officer, page_of(desk.pi)))
    assign_on_merit(desk, officer, page_of(desk.reviewers[0]), proposals)
    selected = proposals[:FUNDED]
    for proposal in proposals:
        for reviewer in holders(proposal, Duty.MERIT_REVIEWER):
            desk.score(proposal, reviewer, 5 if proposal in selected else 2)
    select_by_ranking(officer, page_of(desk.pi))

    for proposal in selected:
        desk.advance(proposal, "preparing", "in_review")
    open_round(chair, "Reviewing")
    follow(chair, "Assign readers")
    press(chair, "Make these assignments")
    drop_out(desk, chair, selected)
    for proposal in selected:
        desk.accept_exceptions(proposal)
        for reader in holders(proposal, Duty.READER):
            desk.review(proposal, reader)
    find_conflict_late(desk, chair, selected[0])
    meet_on(desk, chair, page_of, selected[1])

    for proposal in selected:
        desk.advance(proposal, "reviewed", "decided")
    release(officer, FUNDED)
    open_tab(officer, "Insights")
    pipeline = officer.get_by_role("figure", name="Still open: 0")
    expect(pipeline.locator(".chart-row")).to_have_text(["Awarded 12", "Declined on merit 18"])
    says(officer, "Nothing is waiting.")
    assert verify_everything().faults == []


def import_people(officer, tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE, "utf-16")
    follow(officer, "Import people")
    officer.set_input_files("#table", tmp_path / "people.csv")
    press(officer, "Preview")
    press(officer, "Import 3 rows")
    says(officer, "Žofie Král")


def submit_late(desk, officer, pi):
    late = desk.draft(desk.pi, "Study 30", amount=AMOUNT)
    pass_the_date(late)
    pi.goto("/")
    expect(pi.get_by_role("link", name="Finish and submit")).to_have_count(0)
    open_tab(officer, "Overview")
    follow(officer, "Extend a deadline")
    follow(officer, "Extend the deadline of a draft")
    officer.get_by_label("Reference").fill(late.reference)
    officer.get_by_label("The PI's email address").fill(desk.pi.email)
    officer.get_by_label("New deadline").fill(in_days(3))
    officer.get_by_label("Reason").fill("A power cut.")
    press(officer, "Extend")
    pi.reload()
    follow(pi, "Finish and submit")
    press(pi, "Submit the proposal")
    says(pi, "Revision 1 was received")
    return late


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days=days):%Y-%m-%dT17:00}"


def assign_on_merit(desk, officer, reviewer, proposals):
    reviewer.set_viewport_size(PHONE)
    reviewer.goto("/")
    follow(reviewer, "Declare conflicts and preferences")
    assert accessibility_faults(reviewer) == []
    reviewer.get_by_role("group", name="Study 01").get_by_label("I have a conflict").check()
    reviewer.locator("#reason_1").fill("My student.")
    reviewer.get_by_role("group", name="Study 02").get_by_label("Keen").check()
    reviewer.get_by_label("any proposal that I left unanswered").check()
    press_and_confirm(reviewer, "Save my answers")
    says(reviewer, "answered for 29 of 29")

    open_tab(officer, "Assign merit reviewers")
    says(officer, "60 new assignments on 30 proposals")
    press(officer, "Make these assignments")
    assigned = [holders(each, Duty.MERIT_REVIEWER) for each in proposals]
    assert [desk.reviewers[0] in each for each in assigned[:2]] == [False, True]
    assert list(Counter(user for each in assigned for user in each).values()) == [15] * 4


def select_by_ranking(officer, declined_pi):
    open_tab(officer, "Ranking")
    press(officer, f"Select the {FUNDED} that fit the budget")
    press(officer, "Select on merit")
    open_tab(officer, "Ranking")
    press(officer, "Decline the 18 over the budget")
    officer.get_by_label("Reasons").fill("The budget did not reach it.")
    press(officer, "Decline on merit")
    declined_pi.goto("/proposals/30")
    says(declined_pi, "In merit review")
    release(officer, 30)
    declined_pi.reload()
    says(declined_pi, "The budget did not reach it.")


def release(officer, count):
    run_waiting_jobs()
    open_tab(officer, "Release")
    press_and_confirm(officer, "Release those ticked")
    says(officer, f"Released {count} outcomes.")
    db.session.expire_all()


def drop_out(desk, chair, selected):
    leaver = desk.panelists[1]
    follow(chair, f"Reassign the work of {leaver.name}")
    press(chair, "Reassign their work")
    says(chair, "No proposal is short of readers.")
    assert not any(leaver in holders(each, Duty.READER) for each in selected)


def find_conflict_late(desk, chair, proposal):
    desk.recommend(proposal)
    conflicted, kept = holders(proposal, Duty.READER)
    chair.goto(f"/proposals/{proposal.id}")
    choose(chair, "Conflicts and stand-ins")
    chair.get_by_label("Who").select_option(label=conflicted.name)
    chair.get_by_label("Reason").fill("They share a grant with the PI.")
    press_and_confirm(chair, "Record the conflict")
    says(chair, "Found late")
    says(chair, "With the panel")
    open_round(chair, "Reviewing")
    follow(chair, "Assign readers")
    says(chair, "1 new assignment on 1 proposal")
    press(chair, "Make these assignments")
    (successor,) = set(holders(proposal, Duty.READER)) - {kept}
    desk.review(proposal, successor)


def meet_on(desk, chair, page_of, proposal):
    open_tab(chair, "Meetings")
    chair.get_by_label("Name", exact=True).fill("Spring meeting")
    chair.get_by_label("Starts").fill(in_days(1))
    press(chair, "Call the meeting")
    chair.get_by_label(proposal.title).check()
    press(chair, "Add to the agenda")
    follow(chair, proposal.title)
    press(chair, "Open a vote")
    for voter in (chair, page_of(desk.panelists[0])):
        voter.goto(chair.url)
        if voter.get_by_role("button", name="I have no conflict").count():
            press(voter, "I have no conflict")
        press(voter, re.compile("^For$"))
        says(voter, "Your ballot")
    chair.reload()
    press_and_confirm(chair, "Count the vote")
    chair.get_by_label("What was said and settled").fill("The panel agreed.")
    press(chair, "Save the minutes")
    press_and_confirm(chair, "Close this item")
    db.session.expire_all()
    assert [list(vote.ballots.values()) for vote in proposal.cycle.votes] == [[True, True]]


def test_a_deadline_is_shown_in_the_rounds_zone_and_the_viewers_over_a_clock_change(desk, page_of):
    # London has left summer time by then, and New York has not.
    due_at = datetime(2031, 10, 30, 17, tzinfo=UTC)
    settings = round_settings("Autumn", **dict.fromkeys(deadlines.DEADLINES, due_at))
    with transaction():
        round_ = editing.create_round(desk.officer, settings)
    page = page_of(desk.officer, timezone_id="America/New_York")
    page.goto(f"/rounds/{round_.id}")
    shown = page.locator("dt:text('Proposals due') + dd")
    expect(shown).to_contain_text(re.compile(r"30 October 2031\D+17:00"))
    expect(shown).to_contain_text(re.compile(r"30 October 2031\D+13:00 your time"))
