"""Whoever can move an award on has the task and is told, and nobody else has it."""

from app.demo.cards import supply_card
from app.demo.funder import in_days
from app.jobs.periodic import reminders
from app.models.staffing import Duty
from app.workflow.accounts.people import deactivate
from app.workflow.awards import conditions, later_cycles, reports
from app.workflow.inbox.notices import entries_of
from app.workflow.review.withdrawals import withdraw
from app.workflow.staffing.assignments import assign
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.awards import (
    AWARD,
    CONDITION,
    TOMORROW,
    YESTERDAY,
    latest_notice,
    move_to,
    pass_amendment,
    ready_to_pay,
    tasks,
    with_condition_due_today,
    with_deferred,
    with_terms_accepted,
)
from tests.support.client import text_of

READ, SIGN_OFF = "Read the deferred evidence", "Sign off a condition"
ASSIGN, RELEASE = "Assign a reader for the deferred evidence", "Release a cleared payment"


def send_datasheet(desk):
    supply_card(desk.pi, 1, "datasheet")
    conditions.fulfil_condition(desk.pi, 1, 1, "It is done.")


def test_a_deferred_audit_stays_on_home_and_in_the_reminders_after_an_amendment(desk):
    pass_amendment(desk, with_deferred(desk, "groups"), 45_000)
    reminders.run()
    assert "Meet a condition" in tasks(desk.pi)
    assert latest_notice(desk.pi) == "Meet a condition"


def test_evidence_that_an_amendment_supplies_is_no_longer_owed(desk, client_of):
    proposal = with_deferred(desk, "datasheet")
    supply_card(desk.pi, 1, "datasheet")
    pass_amendment(desk, proposal, 40_000)
    page = text_of(client_of(desk.pi).get(AWARD))
    assert ("Replaced by a later go" in page, page.count("Cleared")) == (True, 2)
    assert tasks(desk.pi) == []


def test_deferred_evidence_goes_to_a_reader_and_only_then_to_the_chair(desk, client_of):
    with_deferred(desk, "datasheet")
    send_datasheet(desk)
    chair, (first, second, _) = client_of(desk.chair), desk.panelists
    assert (tasks(first), tasks(desk.chair)) == ([READ], [])
    assert latest_notice(first) == "The team has sent evidence for a condition"
    assert "Sign it off" not in chair.get(AWARD).text
    assert "Yes, sign it off" not in chair.get(CONDITION).text
    client_of(first).submit(CONDITION, {"note": "It is sound."})
    assert (tasks(second), tasks(desk.chair)) == ([], [SIGN_OFF])
    assert "Yes, sign it off" in chair.get(CONDITION).text
    declare_conflict(first, 1, "We now share a grant.")
    assert (tasks(second), tasks(desk.chair)) == ([READ], [])
    deactivate(desk.admin, second.id)
    assign(desk.chair, 1, Duty.READER, desk.chair.id)
    assert tasks(desk.chair) == [ASSIGN]


def test_after_a_later_cycle_the_chair_assigns_a_reader(desk, client_of):
    with_deferred(desk, "datasheet")
    later_cycles.request_amendment(desk.pi, 1, "We add a town.")
    withdraw(desk.pi, 1, "")
    send_datasheet(desk)
    assert tasks(desk.chair) == [ASSIGN]
    assert latest_notice(desk.chair) == "The team has sent evidence for a condition"
    assert "Petra Yilmaz" in client_of(desk.chair).get("/proposals/1/panel").text
    reader = assign(desk.chair, 1, Duty.READER, desk.panelists[2].id).user
    assert (tasks(desk.chair), tasks(reader)) == ([], [READ])
    # They are first asked about conflicts.
    assert client_of(reader).get(AWARD).status_code == 403


def test_a_condition_is_overdue_by_the_day_of_its_round(desk, client_of):
    move_to(desk, YESTERDAY)
    with_terms_accepted(desk, with_condition_due_today(desk, desk.proposal_at("reviewed")))
    conditions.fulfil_condition(desk.pi, 1, 1, "They sit.")
    assert (tasks(desk.officer), tasks(desk.finance)) == ([], [RELEASE])
    move_to(desk, TOMORROW)
    reminders.run()
    follow_up = "Follow up a condition, or move its date"
    assert (tasks(desk.officer), tasks(desk.finance)) == ([follow_up], [])
    assert latest_notice(desk.officer) == follow_up
    assert latest_notice(desk.chair) == SIGN_OFF
    moved = {"due_on": in_days(9).isoformat(), "reason": "The chair is away."}
    client_of(desk.officer).submit(f"{CONDITION}/postpone", moved)
    assert (tasks(desk.officer), tasks(desk.finance)) == ([], [RELEASE])


def test_a_late_conflict_tells_those_whose_money_it_holds_and_frees(desk, client_of):
    ready_to_pay(desk)
    declare_conflict(desk.reviewers[0], 1, "I have joined their department.")
    held = "Payments are held until an officer confirms the go"
    assert (latest_notice(desk.finance), latest_notice(desk.pi)) == (held, held)
    assert (tasks(desk.officer), tasks(desk.finance)) == (["Look into a late conflict"], [])
    client_of(desk.officer).submit(f"{AWARD}/conflicts/1", {"reason": "It came after."})
    lifted = "A hold on the payments is lifted"
    assert (latest_notice(desk.finance), latest_notice(desk.pi)) == (lifted, lifted)
    assert (tasks(desk.officer), tasks(desk.finance)) == ([], [RELEASE])
    history = text_of(client_of(desk.pi).get("/proposals/1/history"))
    assert ("Held the payments" in history, "Rhea" in history) == (True, False)
    declare_conflict(desk.panelists[0], 1, "She was my student.")
    later_cycles.reopen(desk.officer, 1, "A reader had a conflict.")
    assert tasks(desk.officer) == []
    assert "Reopen the review" not in client_of(desk.officer).get(AWARD).text


def test_a_sign_off_that_falls_with_its_chair_goes_to_a_stand_in(desk, client_of):
    ready_to_pay(desk)
    conditions.fulfil_condition(desk.pi, 1, 1, "They sit.")
    conditions.sign_off(desk.chair, 1, 1, accept=True)
    declare_conflict(desk.chair, 1, "My student has joined them.")
    assert "No longer counts" in client_of(desk.pi).get(CONDITION).text
    assert "Name a stand-in for the chair" in tasks(desk.officer)
    name_stand_in(desk.officer, 1, Duty.CHAIR, desk.stranger.id)
    assert (tasks(desk.officer), tasks(desk.stranger)) == (
        ["Look into a late conflict"],
        [SIGN_OFF],
    )


def test_an_award_is_offered_for_closing_once_it_can_be_and_then_owes_no_report(desk, client_of):
    ready_to_pay(desk)
    interim, closing = (
        reports.schedule_report(desk.officer, 1, in_days(9), is_closing=each)
        for each in (False, True)
    )
    reports.file_report(desk.pi, 1, closing.id, {"risk1": "The group met."})
    assert tasks(desk.officer) == []
    conditions.fulfil_condition(desk.pi, 1, 1, "They sit.")
    conditions.sign_off(desk.chair, 1, 1, accept=True)
    assert tasks(desk.officer) == ["Close the award"]
    assert client_of(desk.officer).press(f"{AWARD}/close").status_code == 303
    page = text_of(client_of(desk.pi).get(f"{AWARD}/reports/{interim.id}"))
    assert ("no longer asked for" in page, "File the report" in page) == (True, False)
    assert tasks(desk.pi) == []


def test_a_report_is_moved_or_removed_until_it_is_filed(desk, client_of):
    desk.proposal_at("awarded")
    for is_closing in (False, True):
        reports.schedule_report(desk.officer, 1, in_days(9), is_closing=is_closing)
    reports.file_report(desk.pi, 1, 2, {"risk1": "The group met."})
    officer = client_of(desk.officer)
    officer.submit(f"{AWARD}/reports/1/move", {"due_on": in_days(3).isoformat()})
    reminders.run()
    assert officer.press(f"{AWARD}/reports/1/remove", AWARD).status_code == 303
    assert [each.notice.words for each in entries_of(desk.pi, limit=3)] == [
        "A report is no longer asked for",
        "Report on your commitments",
        "A report has a new date",
    ]
    assert tasks(desk.pi) == []
    assert "filed already" in officer.press(f"{AWARD}/reports/2/remove").text
