"""Whatever happens while someone types, their text is still there afterwards."""

import time

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, select

from app.demo.funder import A_RISK
from app.models.proposals import Proposal, ProposalState
from app.models.review.panel import NewConcern
from app.models.rounds import Question
from app.services.database import db, transaction
from app.workflow.accounts.tokens import tokens_of
from tests.support.browser import accessibility_faults, follow, press
from tests.support.desk import PASSWORD, put_on_team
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


@pytest.mark.parametrize("mishap", ["Add another risk", "Remove risk 1", "Save and continue"])
def test_typing_on_after_a_row_or_a_refusal_is_saved_before_signing_out(page, proposal, mishap):
    page.goto(f"/proposals/{proposal.id}/statement")
    why = page.get_by_label("If you see no risk")
    why.fill("x" * 20_001 if mishap == "Save and continue" else "")
    press(page, mishap)
    why.fill("The last words.")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    db.session.expire_all()
    statement = proposal.draft.writing.statement
    assert (statement.why_no_risks, len(statement.risks)) == (
        "The last words.",
        "Remove" not in mishap,
    )


def test_rows_keep_the_place_and_open_panels_and_a_removal_is_undone(page, proposal):
    page.goto(f"/proposals/{proposal.id}/statement")
    page.locator("main summary").first.click()
    press(page, "Add another risk")
    second = page.get_by_role("group", name="Risk 2")
    expect(second.get_by_label("Theme")).to_be_focused()
    second.get_by_label("What could go wrong?").fill("A second risk.")
    press(page, "Remove risk 1")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    expect(page.get_by_role("group", name="Risk 1")).to_contain_text("Remove risk 1")
    assert saved_risks(page, proposal) == ["A second risk."]
    assert accessibility_faults(page) == []
    press(page, "Undo")
    assert saved_risks(page, proposal) == [A_RISK.description, "A second risk."]
    expect(page.locator("main details[open]")).to_have_count(1)


def saved_risks(page, proposal):
    expect(page.locator(".save-state")).to_have_text("Saved")
    db.session.expire_all()
    return [risk.description for risk in proposal.draft.writing.statement.risks]


def test_a_chosen_pdf_is_attached_with_no_button_pressed(page, proposal):
    held = []
    page.route("**/details", lambda route: held.append(route), times=1)
    page.get_by_label("The full proposal").set_input_files(chosen_pdf())
    expect(page.get_by_role("progressbar", name="Uploading plan.pdf")).to_be_visible()
    page.get_by_label("Abstract").fill("Typed meanwhile.")
    page.wait_for_event("response")
    expect(page.locator(".save-state")).to_have_text("Uploading…")
    held[0].continue_()
    expect(page.get_by_text("Attached: plan.pdf")).to_be_visible()
    expect(page.locator(".save-state")).to_have_text("Saved")
    follow(page, "Add collaborators")
    assert saved_details(proposal).document.name == "plan.pdf"


def test_a_bad_pdf_is_refused_when_it_is_chosen(page):
    page.get_by_label("The full proposal").set_input_files(chosen_pdf() | {"buffer": b"%PDF-"})
    expect(page.locator(".upload-state")).to_contain_text("plan.pdf is cut short")
    expect(page.locator(".save-state")).to_contain_text("The file was not attached")


def test_a_teammates_change_appears_and_a_clash_saves_over_nothing(desk, page, page_of, proposal):
    teammate = page_of(put_on_team(proposal, desk.stranger))
    teammate.goto(page.url)
    teammate.get_by_label("Title").fill("Their title")
    teammate.get_by_label("Abstract").fill("Their abstract.")
    expect(teammate.locator(".save-state")).to_have_text("Saved")
    abstract = page.get_by_label("Abstract")
    abstract.fill("My abstract, ")
    expect(page.get_by_role("group", name="Two versions")).to_contain_text("Their abstract.")
    expect(page.get_by_label("Title")).to_have_value("Their title")
    expect(abstract).to_be_focused()
    page.keyboard.type("typed on.")
    page.get_by_label("Amount").fill("700")
    expect(page.locator(".save-state")).to_have_text("Not saved: Abstract. See what is marked.")
    assert accessibility_faults(page) == []
    assert (saved_details(proposal).abstract, saved_details(proposal).amount) == (
        "Their abstract.",
        700,
    )
    press(page, "Keep mine")
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert saved_details(proposal).abstract == "My abstract, typed on."


def test_a_link_waits_for_an_upload_and_is_not_followed_if_that_is_refused(page):
    held = []
    page.route("**/details", lambda route: held.append(route), times=1)
    page.get_by_label("The full proposal").set_input_files(chosen_pdf() | {"buffer": b"%PDF-"})
    follow(page, "Overview")
    held[0].continue_()
    expect(page.locator(".save-state")).to_contain_text("The file was not attached")
    page.get_by_label("Abstract").fill("Still here.")
    expect(page.locator(".save-state")).to_have_text("Saved")


@pytest.fixture
def settings_page(desk, page_of):
    """A form that is sent only by its button."""
    page = page_of(desk.officer)
    page.goto("/rounds/1/edit")
    return page


@pytest.mark.parametrize("way_out", ["Cancel", "Discard this text"])
def test_what_was_given_up_does_not_come_back(settings_page, way_out):
    page, budget = settings_page, settings_page.locator("[name=budget]")
    page.on("dialog", lambda dialog: dialog.accept())
    before = budget.input_value()
    budget.fill("1")
    page.reload()
    with page.expect_event("load"):
        page.get_by_text(way_out).click()
    page.goto("/rounds/1/edit")
    expect(budget).to_have_value(before)


def test_a_change_that_is_typed_away_again_is_no_change(settings_page):
    name, state = settings_page.locator("[name=name]"), settings_page.locator(".save-state")
    name.press_sequentially("x")
    expect(state).to_have_text("Not saved yet: Name.")
    name.press("Backspace")
    expect(state).to_have_text("")


def test_what_is_typed_after_the_press_is_shown_on_the_next_page(settings_page):
    settings_page.locator("[name=description]").evaluate(
        """field => addEventListener("beforeunload", () => setTimeout(() => {
            field.value = "An afterthought.";
            field.dispatchEvent(new Event("input", { bubbles: true }));
        }))"""
    )
    press(settings_page, "Save the round")
    notice = settings_page.get_by_role("status").filter(has_text="not saved")
    expect(notice).to_contain_text("An afterthought.")


def test_a_press_while_the_server_is_away_leaves_the_form_in_place(settings_page):
    page = settings_page
    page.route("**/edit", lambda route: route.abort())
    page.locator("[name=description]").fill("Typed in a tunnel.")
    press(page, "Save the round")
    expect(page.locator(".save-state")).to_contain_text("There is no connection")
    page.unroute("**/edit")
    press(page, "Save the round")
    expect(page.get_by_text("The round is saved.")).to_be_visible()


def test_saving_goes_on_after_a_reply_is_lost(page, proposal):
    page.route("**/details", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("Abstract").fill("Saved, unheard.")
    expect(page.locator(".save-state")).to_contain_text("no connection")
    assert saved_details(proposal).abstract == "Saved, unheard."
    page.get_by_label("Abstract").fill("Saved, unheard, and typed on.")
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert saved_details(proposal).abstract == "Saved, unheard, and typed on."


def test_a_reply_typed_too_late_is_kept_in_view(desk, page_of):
    proposal = desk.proposal_at("in_review")
    desk.review(proposal, desk.panelists[0], concerns=(NewConcern(text="Who is asked?"),))
    desk.ask_for_revision(proposal)
    page = page_of(desk.pi)
    page.goto(f"/proposals/{proposal.id}/feedback")
    desk.reply(proposal)
    desk.send(proposal)
    page.get_by_label("Your reply").fill("An afterthought.")
    expect(page.locator(".save-state")).to_contain_text("have been sent to the panel")
    page.reload()
    expect(page.get_by_role("status").filter(has_text="not saved")).to_contain_text(
        "An afterthought."
    )


def test_leaving_or_signing_out_asks_while_anything_is_unsaved(page):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_label("Amount").press_sequentially(" or so")
    for leave in (page.get_by_role("link", name="Overview"), page.get_by_text("Sign out")):
        with page.expect_event("dialog"):
            leave.click(no_wait_after=True)
    assert asked == ["beforeunload", "confirm"]
    expect(page.locator(".save-state")).to_contain_text("Not saved: Amount")


def test_the_browsers_copy_brings_back_writing_and_no_tick(desk, page_of):
    page = page_of(desk.finance)
    page.goto("/account/tokens")
    paying = page.get_by_label("Record the release of payments")
    page.get_by_label("Name").fill("The ledger")
    paying.check()
    page.reload()
    expect(page.get_by_label("Name")).to_have_value("The ledger")
    expect(paying).not_to_be_checked()
    for name, scope in (("The ledger", paying), ("A reader", page.get_by_label("Read proposals"))):
        page.get_by_label("Name").fill(name)
        scope.check()
        press(page, "Make the token")
        expect(page.get_by_label("Name")).to_have_value("")
    assert [token.scopes for token in tokens_of(desk.finance)] == [["read"], ["releases"]]


@pytest.mark.parametrize("has_script", [True, False])
def test_back_after_a_batch_gives_the_list_with_a_message(desk, page_of, has_script):
    desk.proposal_at("scored")
    page = page_of(desk.officer, java_script_enabled=has_script)
    page.goto("/proposals")
    page.get_by_label("What to do").select_option("select")
    press(page, "Those ticked")
    expect(page.get_by_text("Tick at least one proposal.")).to_be_visible()
    page.get_by_label("What to do").select_option("select")
    page.locator("[name=number]").check()
    press(page, "Those ticked")
    press(page, "Select on merit")
    page.go_back()
    expect(page.get_by_text("That step is over")).to_be_visible()
    expect(page.get_by_role("heading", name="Proposals")).to_be_visible()


def test_with_no_script_back_after_a_filed_review_gives_the_review(desk, page_of):
    proposal = desk.proposal_at("reviewed")
    page = page_of(desk.panelists[0], java_script_enabled=False)
    page.goto(f"/proposals/{proposal.id}/review")
    press(page, "Add a new concern")
    page.get_by_label("Your concern").fill("Who is asked?")
    press(page, "File the review")
    page.go_back()
    expect(page.get_by_text("You filed this on")).to_be_visible()
    expect(page.get_by_label("Your concern")).to_have_count(0)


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
    page.route("**/details", lambda route: route.abort())
    page.get_by_label("Abstract").fill("Typed on a train.")
    expect(page.locator(".save-state")).to_contain_text("no connection")
    address = page.url
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/account")
    assert saved_details(proposal).abstract != "Typed on a train."
    page = page.context.new_page()
    page.goto(address)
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
    proposal = desk.proposal_at("submitted")
    page = page_of(put_on_team(proposal, desk.stranger))
    page.goto(f"/proposals/{proposal.id}")
    page.get_by_role("button", name="More actions").click()
    expect(page.get_by_role("link", name="Edit the proposal")).to_be_visible()
    expect(page.get_by_role("link", name="Withdraw")).to_have_count(0)
    page.goto(f"/proposals/{proposal.id}/withdraw")
    expect(page.get_by_text("Only the PI can do this.")).to_be_visible()
    db.session.expire_all()
    assert proposal.state == ProposalState.SUBMITTED
