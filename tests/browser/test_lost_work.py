"""Whatever happens while someone types, their text is still there afterwards."""

import time

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, select

from app.models.base import now
from app.models.proposals import Collaborator, Proposal, ProposalState
from app.models.rounds import Question
from app.services.database import db, transaction
from tests.support.browser import follow, press
from tests.support.desk import PASSWORD
from tests.support.pdfs import chosen_pdf


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("draft")


@pytest.fixture
def page(desk, page_of, proposal):
    page = page_of(desk.pi)
    page.goto(f"/proposals/{proposal.id}/details")
    return page


def saved_details(proposal):
    db.session.expire_all()
    return proposal.draft.writing.details


def test_a_form_saves_as_it_is_typed_and_says_so(page, proposal):
    page.get_by_label("Abstract").fill("Typed, and never submitted.")
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert saved_details(proposal).abstract == "Typed, and never submitted."


def test_following_a_link_at_once_saves_first(page, proposal):
    page.get_by_label("Abstract").fill("The last words.")
    follow(page, "Overview")
    expect(page.get_by_text("The last words.")).to_be_visible()


def test_pressing_the_button_of_another_form_at_once_saves_first(page, proposal):
    page.get_by_label("Abstract").fill("The last words.")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_hidden()
    assert saved_details(proposal).abstract == "The last words."


def test_a_review_from_an_old_tab_is_refused_and_both_texts_are_shown(desk, page_of):
    proposal = desk.proposal_at("reviewed")
    old, new = page_of(desk.panelists[0]), page_of(desk.panelists[0])
    for tab in (old, new):
        tab.goto(f"/proposals/{proposal.id}/review")
    new.get_by_label("Has the team named").fill("Written in the new tab.")
    expect(new.locator(".save-state")).to_have_text("Saved")
    old.get_by_label("Has the team named").fill("Written in the old tab.")
    expect(old.locator(".save-state")).to_contain_text("changed in another tab")
    press(old, "Save the draft")
    expect(old.get_by_role("alert")).to_contain_text("Written in the new tab.")
    expect(old.get_by_label("Has the team named")).to_have_value("Written in the old tab.")


def test_text_outlasts_an_ended_session(desk, page, proposal):
    page.context.clear_cookies()
    page.get_by_label("Abstract").fill("Typed after the session ended.")
    expect(page.locator(".save-state")).to_contain_text("Your session has ended")
    press(page, "Save and continue")
    expect(page.get_by_text("Typed after the session ended.")).to_be_visible()

    page.goto(f"/proposals/{proposal.id}/details")
    page.get_by_label("Email address").fill(desk.pi.email)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_label("Abstract")).to_have_value("Typed after the session ended.")
    expect(page.locator(".save-state")).to_have_text("Saved")


@pytest.mark.full
def test_without_javascript_a_form_is_sent_again_after_signing_in(desk, page_of, proposal):
    page = page_of(desk.pi, java_script_enabled=False)
    page.goto(f"/proposals/{proposal.id}/details")
    page.context.clear_cookies()
    page.get_by_label("Abstract").fill("First line.\nSecond “line” <b>.")
    press(page, "Save and continue")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in, in a new tab").click()
    opened.value.get_by_label("Email address").fill(desk.pi.email)
    opened.value.get_by_label("Password").fill(PASSWORD)
    press(opened.value, "Sign in")
    press(page, "Send it again")
    assert saved_details(proposal).abstract == "First line.\nSecond “line” <b>."


def test_text_outlasts_a_dropped_connection(page, proposal):
    page.context.set_offline(True)
    page.get_by_label("Abstract").fill("Typed on a train.")
    expect(page.locator(".save-state")).to_contain_text("no connection")
    page.context.set_offline(False)
    page.reload()
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert saved_details(proposal).abstract == "Typed on a train."


def test_a_form_opened_three_hours_ago_is_accepted(page, proposal, monkeypatch):
    later = time.time() + 3 * 3600
    monkeypatch.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda self: int(later))
    page.get_by_label("Title").fill("Worth the wait")
    press(page, "Save and continue")
    assert saved_details(proposal).title == "Worth the wait"


def test_a_refused_form_with_rows_and_a_file_needs_nothing_again(desk, page, proposal):
    questions = [Question(key=each, text=f"About {each}?") for each in ("people", "data")]
    with transaction():
        desk.round.policy = desk.round.policy.model_copy(update={"questions": questions})
    page.reload()
    for question in questions:
        page.get_by_label(question.text).fill(f"All on {question.key}.")
    pdf = chosen_pdf()
    page.get_by_label("The full proposal").set_input_files(pdf)
    page.get_by_label("Amount").fill("a great deal")
    press(page, "Save and continue")
    page.get_by_label("Amount").fill("900")
    press(page, "Save and continue")
    assert saved_details(proposal).document.name == "plan.pdf"
    answers = [each.text for each in saved_details(proposal).answers]
    assert answers == ["All on people.", "All on data."]


def test_a_refused_form_keeps_its_repeated_rows(desk, page_of):
    proposal = desk.proposal_at("reviewed")
    page = page_of(desk.chair)
    page.goto(f"/proposals/{proposal.id}/recommend")
    for wording in ("First condition", "Second condition"):
        page.locator("button[name=add]").click()
        page.get_by_label("What the team must do").last.fill(wording)
    press(page, "Send it to the officers")
    expect(page.get_by_text("Give a due date.")).to_have_count(2)
    texts = [each.input_value() for each in page.get_by_label("What the team must do").all()]
    assert texts == ["First condition", "Second condition"]


def test_a_double_click_and_a_reload_make_one_record(desk, page_of):
    page = page_of(desk.stranger)
    page.goto(f"/rounds/{desk.round.id}/apply")
    page.get_by_label("Title").fill("Only once")
    page.get_by_role("button", name="Start the draft").dblclick()
    page.wait_for_url("**/details")
    page.reload()
    assert db.session.scalar(select(func.count(Proposal.id))) == 1


def test_a_double_click_on_submit_and_a_reload_make_one_receipt(page, proposal):
    page.goto(f"/proposals/{proposal.id}/send")
    page.locator("main").get_by_role("button", name="Submit").dblclick()
    page.wait_for_url("**/receipts/1")
    page.reload()
    page.goto(f"/proposals/{proposal.id}/history")
    expect(page.get_by_text("Submitted revision")).to_have_count(1)


def test_a_collaborator_cannot_withdraw(desk, page_of):
    proposal, kim = desk.proposal_at("submitted"), desk.stranger
    with transaction():
        joined = Collaborator(name=kim.name, email=kim.email, user_id=kim.id, joined_at=now())
        proposal.collaborators.append(joined)
    page = page_of(kim)
    page.goto(f"/proposals/{proposal.id}")
    expect(page.get_by_role("link", name="Edit the proposal")).to_be_visible()
    expect(page.get_by_role("link", name="Withdraw")).to_have_count(0)
    page.goto(f"/proposals/{proposal.id}/withdraw")
    expect(page.get_by_text("Only the PI can do this.")).to_be_visible()
    db.session.expire_all()
    assert proposal.state == ProposalState.SUBMITTED
