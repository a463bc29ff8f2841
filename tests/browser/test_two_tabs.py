"""Two pages of one form, in one browser or in two, and what each must leave of the other's."""

import pytest
from playwright.sync_api import expect

from app.demo.funder import A_RISK
from app.models.content import Statement
from app.services.database import db
from tests.support.browser import press
from tests.support.desk import put_on_team


@pytest.fixture
def proposal(desk):
    proposal = desk.proposal_at("draft")
    risks = [A_RISK.model_copy(update={"key": key}) for key in "ab"]
    desk.write(proposal, "statement", Statement(risks=risks))
    return proposal


@pytest.fixture
def pages(desk, page_of, proposal):
    both = page_of(desk.pi), page_of(put_on_team(proposal, desk.stranger))
    for page in both:
        page.goto("/proposals/1/statement")
    return both


def cell(page, name):
    return page.locator(f"[name=risks-{name}]")


def save(page, name, text):
    cell(page, name).fill(text)
    wait_until_saved(page)


def wait_until_saved(page):
    expect(page.locator(".save-state")).to_have_text("Saved")


def stored(proposal):
    db.session.expire_all()
    return {risk.key: risk for risk in proposal.draft.writing.statement.risks}


def second_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def test_a_teammates_new_paragraph_break_appears_and_stays(pages, proposal):
    mine, theirs = pages
    save(theirs, "a-description", paragraphs := A_RISK.description.replace(" ", "\n\n", 1))
    save(mine, "b-affected", "Riders.")
    expect(cell(mine, "a-description")).to_have_value(paragraphs)
    save(mine, "b-affected", "Riders and drivers.")
    assert stored(proposal)["a"].description == paragraphs


def test_a_row_that_a_teammate_removed_stays_under_the_caret_and_then_leaves_a_note(
    pages, proposal
):
    mine, theirs = pages
    press(theirs, "Remove risk 1")
    wait_until_saved(theirs)
    with mine.expect_response(lambda each: each.request.headers.get("x-autosave") == "redraw"):
        cell(mine, "b-affected").fill("Riders.")
        cell(mine, "a-affected").focus()
    wait_until_saved(mine)
    expect(cell(mine, "a-affected")).to_be_focused()
    cell(mine, "b-affected").focus()
    expect(mine.get_by_text("This was removed by someone else")).to_be_visible()
    press(mine, "Undo")
    wait_until_saved(mine)
    assert list(stored(proposal)) == ["a", "b"]


def test_whoever_rewrites_a_removed_row_is_told_and_the_remover_meets_no_clash(pages, proposal):
    mine, theirs = pages
    press(theirs, "Remove risk 1")
    wait_until_saved(theirs)
    save(mine, "a-affected", "Riders.")
    expect(mine.get_by_text("so yours is kept")).to_be_visible()
    press(theirs, "Undo")
    expect(cell(theirs, "a-affected")).to_have_value("Riders.")
    wait_until_saved(theirs)


def test_removing_a_row_that_clashes_keeps_both_texts(pages):
    mine, theirs = pages
    save(theirs, "a-affected", "Theirs.")
    cell(mine, "a-affected").fill("Mine.")
    expect(mine.get_by_role("group", name="Two versions")).to_be_visible()
    press(mine, "Remove risk 1")
    expect(mine.get_by_text("so it is not removed")).to_be_visible()
    expect(cell(mine, "a-affected")).to_have_value("Mine.")
    expect(mine.get_by_role("group", name="Two versions")).to_contain_text("Theirs.")


def test_a_tab_that_saves_leaves_another_tabs_copy_of_the_same_field(pages):
    mine = pages[0]
    other = second_tab(mine)
    save(other, "a-affected", "Theirs.")
    cell(mine, "a-affected").fill("Mine.")
    expect(mine.get_by_role("group", name="Two versions")).to_be_visible()
    save(other, "a-affected", "Theirs, typed on.")
    mine.on("dialog", lambda dialog: dialog.accept())
    mine.reload()
    expect(mine.get_by_role("status").filter(has_text="not saved")).to_contain_text("Mine.")


def test_a_tab_that_is_sent_leaves_another_tabs_copy(desk, page_of):
    mine = page_of(desk.officer)
    mine.goto("/rounds/1/edit")
    other = second_tab(mine)
    mine.locator("[name=description]").fill("Not sent yet.")
    other.locator("[name=budget]").fill("900000")
    press(other, "Save the round")
    expect(other.get_by_text("The round is saved.")).to_be_visible()
    mine.on("dialog", lambda dialog: dialog.accept())
    mine.reload()
    expect(mine.locator("[name=description]")).to_have_value("Not sent yet.")
