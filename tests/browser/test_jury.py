from playwright.sync_api import expect

from app.demo.labels import fictional_labels
from app.jobs.running import run_waiting_jobs
from app.workflow.evidence.artifacts import add_artifact
from tests.support.browser import DESKTOP, PHONE, accessibility_faults, follow, press
from tests.support.juries import jury_under_review


def check_at_both_widths(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert accessibility_faults(page) == []


def test_a_team_writes_its_jury_and_sees_who_matches_at_once(desk, page_of):
    proposal = desk.proposal_at("draft")
    artifact = add_artifact(desk.pi, proposal.id, "jury")
    page = page_of(desk.pi)
    page.goto(f"/proposals/{proposal.id}/evidence/{artifact.id}/setup")
    file = {"name": "labels.csv", "mimeType": "text/csv", "buffer": fictional_labels()}
    page.get_by_label("Upload a file of labels").set_input_files(file)
    expect(page.get_by_label("Text", exact=True)).to_have_value("text", timeout=30_000)
    for column in ("membership", "age"):
        page.locator(f'[name="option-group"][value="{column}"]').check()
    press(page, "Continue")

    if not page.get_by_label("Share of Regular").is_visible():
        page.get_by_text("Start from membership").click()
    page.get_by_label("Share of Regular").fill("40%")
    page.get_by_label("Share of Newcomer").fill("60%")
    press(page, "Use my shares by membership")
    newcomers = page.get_by_role("group", name="Sheet 2")
    expect(newcomers.get_by_label("Seats", exact=True)).to_have_value("7")
    expect(newcomers).to_contain_text("10 annotators match")

    newcomers.get_by_label("age", exact=True).select_option("60 and over")
    expect(newcomers).to_contain_text("matches 2 annotators. It needs at least 5")
    page.get_by_label("Who chose this jury?").fill("The forum's moderators.")
    press(page, "Compute this jury")
    expect(page.get_by_role("alert")).to_contain_text("A sheet needs mending")
    check_at_both_widths(page)

    newcomers.get_by_label("age", exact=True).select_option("")
    expect(newcomers).to_contain_text("10 annotators match")
    press(page, "Compute this jury")
    run_waiting_jobs()
    page.goto(page.url)
    expect(page.locator(".evidence")).to_contain_text("gives 7 of its 12 seats (58%) to Newcomer")
    expect(page.locator(".reading")).to_contain_text("This jury changes the verdict on")
    expect(page.get_by_text("The forum's moderators.")).to_be_visible()
    check_at_both_widths(page)


def test_a_panelist_moves_seats_and_attaches_that_jury_to_a_concern(desk, page_of):
    proposal, artifact, reader = jury_under_review(desk)
    digest = artifact.digest
    page = page_of(reader)
    page.goto(f"/proposals/{proposal.id}/evidence/{artifact.id}")
    follow(page, "What if?")
    page.get_by_label("A text of your own").fill("Nice try, grandpa, lol.")
    press(page, "Show the outcome")
    outcome = page.locator("#outcome")
    expect(outcome).to_contain_text("“no”, with a predicted vote")

    page.evaluate("window.notReloaded = true")
    page.get_by_label("Newcomer (membership)").fill("0")
    page.get_by_label("60 and over (age)").first.fill("9")
    expect(outcome).to_contain_text("matches 8 annotators, too few for 9 seats")
    page.get_by_label("60 and over (age)").first.fill("8")
    expect(outcome).to_contain_text("The jury has 11 seats")
    expect(outcome).to_contain_text("“yes”, with a predicted vote")
    assert page.evaluate("window.notReloaded")
    check_at_both_widths(page)

    press(page, "Attach this jury to a concern")
    follow(page, "Another jury, of 11 seats")
    expect(page.get_by_label("60 and over (age)").first).to_have_value("8")
    expect(page.locator("#outcome")).to_contain_text("“yes”, with a predicted vote")
    assert artifact.digest == digest
