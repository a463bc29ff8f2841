import pytest
from playwright.sync_api import expect

from app.demo.funder import in_days
from app.workflow.reporting.verification import verify_everything
from tests.support.browser import PHONE, accessibility_faults, follow, press, press_and_confirm
from tests.support.letters import with_conditions


@pytest.mark.full
def test_an_award_goes_from_its_conditions_to_its_closing_and_its_audit(desk, page_of):
    with_conditions(desk, "Seat two residents.")
    people = (desk.pi, desk.chair, desk.officer, desk.finance, desk.auditor)
    pi, chair, officer, finance, auditor = map(page_of, people)

    def from_home(page, task):
        page.goto("/")
        follow(page, task)

    def release(reference):
        from_home(finance, "Payments")
        follow(finance, "Record its release")
        finance.get_by_label("Reference in the ledger").fill(reference)
        press(finance, "Record the release")

    from_home(pi, "Accept the conditions")
    press(pi, "Accept the conditions")
    release("L1")
    expect(finance.get_by_text("Until the conditions are met")).to_be_visible()

    follow(pi, "Show that it is met")
    pi.get_by_label("How you have met it").fill("Two residents joined in May.")
    press(pi, "Send it to the panel")
    from_home(chair, "Sign off a condition")
    follow(chair, "Sign it off")
    chair.get_by_label("Yes, sign it off").check()
    press(chair, "Record my answer")
    release("L2")

    officer.goto("/proposals/1/award")
    follow(officer, "Ask for a report")
    officer.get_by_label("Due on").fill(in_days(300).isoformat())
    officer.get_by_label("This is the closing report").check()
    press(officer, "Ask for it")
    from_home(pi, "Report on your commitments")
    follow(pi, "Closing report")
    pi.get_by_label("What have you done about it?").fill("The group met six times.")
    press(pi, "File the report")
    from_home(officer, "Close the award")
    press_and_confirm(officer, "Close the award")
    expect(officer.get_by_text("of which GBP 40,000 has been released")).to_be_visible()
    officer.set_viewport_size(PHONE)
    assert accessibility_faults(officer) == []

    from_home(auditor, "Auditing")
    follow(auditor, "Where the buses stop")
    expect(auditor.get_by_text("The record matches its history.")).to_be_visible()
    follow(auditor, "Revision 2")
    expect(auditor.get_by_role("heading", name="Phaedra Quill")).to_be_visible()
    assert verify_everything().faults == []
