from playwright.sync_api import expect

from app.workflow.proposals.themes import THEMES
from tests.support.browser import press


def test_a_new_risk_opens_its_theme_s_prompt_and_hints_at_a_vague_commitment(desk, page_of):
    proposal, page = desk.proposal_at("draft"), page_of(desk.pi)
    page.goto(f"/proposals/{proposal.id}/statement")
    press(page, "Add another risk")
    risk = page.get_by_role("group", name="Risk 2")
    for theme in THEMES.values():
        risk.get_by_label("Theme").select_option(theme.key)
        expect(risk.locator(".prompt:visible")).to_contain_text(theme.example)

    commitment, hint = risk.get_by_label("Your commitment"), risk.get_by_text("only a hint")
    commitment.fill("We will be careful")
    expect(hint).to_be_visible(timeout=30_000)
    expect(commitment).to_be_focused()
    commitment.fill("The PI will publish each group's error rate by June.")
    expect(hint).to_be_hidden(timeout=30_000)
