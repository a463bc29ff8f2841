import re

import pytest
from playwright.sync_api import expect

from app.demo.audits import fictional_decisions
from app.errors import Refusal
from app.jobs.running import run_waiting_jobs
from app.services.database import db
from tests.support.browser import PHONE, accessibility_faults, follow, press
from tests.support.client import pdf_text

FINDING = re.compile(r"wrongly says “not urgent” for [\d.]+% of the “urgent” cases in “Somali”")


@pytest.mark.full
def test_a_required_audit_goes_from_the_chairs_request_to_the_letter(desk, page_of):
    proposal = desk.proposal_at("reviewed")
    home = f"/proposals/{proposal.id}"
    chair, pi = page_of(desk.chair), page_of(desk.pi)

    chair.goto(f"{home}/panel")
    follow(chair, "Ask for more readers or evidence")
    chair.get_by_label("Group audit").check()
    chair.get_by_label("Why the panel needs that evidence").fill(
        "Show that it serves every language."
    )
    press(chair, "Require it")
    db.session.expire_all()
    with pytest.raises(Refusal, match="Group audit: not supplied"):
        desk.recommend(proposal)
    desk.ask_for_revision(proposal, "Please add the group audit.")

    pi.goto(home)
    follow(pi, "Group audit: not supplied")
    press(pi, "Add the group audit")
    file = {"name": "decisions.csv", "mimeType": "text/csv", "buffer": fictional_decisions()}
    pi.get_by_label("Upload a file of decisions").set_input_files(file)
    expect(pi.get_by_label("Score", exact=True)).to_have_value("score", timeout=30_000)
    pi.get_by_label("True outcome").select_option("urgent")
    expect(pi.get_by_label("yes (")).to_be_visible(timeout=30_000)
    pi.get_by_role("checkbox", name="first language").check()
    pi.get_by_label("Name of the outcome").fill("urgent")
    pi.get_by_label("such as being offered a loan").check()
    press(pi, "Compute")
    run_waiting_jobs()
    db.session.expire_all()
    desk.send(proposal)

    chair.goto(f"{home}/evidence")
    follow(chair, "Group audit")
    expect(chair.locator(".reading")).to_contain_text(FINDING)
    expect(chair.get_by_role("figure", name="more often for “Somali”")).to_be_visible()
    assert accessibility_faults(chair) == []
    chair.set_viewport_size(PHONE)
    assert accessibility_faults(chair) == []

    desk.advance(proposal, "in_review", "awarded")
    pi.goto(home)
    link = pi.get_by_role("link", name="Read the letter").first.get_attribute("href")
    letter = pdf_text(pi.request.get(link).body())
    assert "Group audit: supplied" in letter
    assert FINDING.search(letter)
