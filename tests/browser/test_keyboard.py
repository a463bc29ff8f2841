"""The main path by keyboard alone, with the focus in sight at every stop."""

import re

import pytest
from playwright.sync_api import expect

from app.jobs.running import run_waiting_jobs
from tests.support.browser import DESKTOP, PHONE
from tests.support.client import pdf_text
from tests.support.keyboard import Keyboard

pytestmark = pytest.mark.full


def test_a_proposal_goes_from_draft_to_letter_with_no_mouse(desk, page_of):
    """Some have a window as narrow as high zoom makes it, where bars can cover the focus."""

    def keyboard_of(user, window=DESKTOP):
        page = page_of(user)
        page.set_viewport_size(window)
        return Keyboard(page)

    pi, officer, chair = keyboard_of(desk.pi, PHONE), *map(keyboard_of, (desk.officer, desk.chair))
    submit(pi)
    select_on_merit(
        officer, list(map(keyboard_of, desk.reviewers[:2], (DESKTOP, PHONE), strict=True))
    )
    ask_for_exceptions(pi)
    review_and_revise(
        pi, chair, list(map(keyboard_of, desk.panelists[:2], (DESKTOP, PHONE), strict=True))
    )
    decide(officer)

    pi.go_to("Proposals")
    pi.follow("Letters from the mills")
    link = pi.page.get_by_role("link", name="Read the letter")
    pi.tab_to(link)
    letter = pdf_text(pi.page.request.get(link.get_attribute("href")).body())
    for words in ("Funding approved", "GBP 9,000", "We ask each family first.", "waived the model"):
        assert words in letter


def submit(pi):
    pi.follow("Start a proposal")
    pi.type("Title", "Letters from the mills")
    pi.press("Start the draft")
    pi.type("Abstract", "A history of mill workers.")
    pi.type("Amount", "9000")
    pi.press("Save and continue")
    pi.select("Theme", "Privacy")
    pi.type("What could go wrong", "A letter could shame a family.")
    pi.type("Who is affected", "Descendants.")
    pi.choose("How far would it reach", "A group")
    pi.type("Guiding principle", "Ask first.")
    pi.type("Your commitment", "We change the names.")
    pi.press("Save and continue")
    pi.press("Submit the proposal")


def select_on_merit(officer, reviewers):
    officer.do_task("Assign merit reviewers")
    for name in ("Rhea", "Rolf"):
        officer.select("The merit reviewer to assign", name)
        officer.press(re.compile("^Assign$"))
    for reviewer in reviewers:
        reviewer.do_task("Score it on merit")
        reviewer.type("Your reasons", "Worth doing.")
        for criterion in ("Significance", "Approach"):
            reviewer.choose(criterion, "4")
        reviewer.press("File the review")
    officer.do_task("Select or decline")
    officer.tick("Select it")
    officer.press("Record the decision")
    officer.press("Release it")
    officer.press("Release it")


def ask_for_exceptions(pi):
    pi.do_task("Prepare the evidence")
    pi.follow("Answer the screening questions")
    pi.choose("a machine-learning model", "No")
    pi.choose("a data set", "No")
    expect(pi.page.get_by_role("radio")).to_have_count(4)
    pi.press("Save and continue")
    pi.press("Save")
    pi.follow("Send it to the panel")
    pi.press("Send it to the panel")


def review_and_revise(pi, chair, readers):
    chair.do_task("Assign readers")
    for name in ("Phaedra", "Pavel"):
        chair.select("The reader to assign", name)
        chair.press(re.compile("^Assign$"))
    chair.follow("Rule on exceptions")
    chair.press("Record the rulings")

    for reader in readers:
        reader.do_task("Write your review")
        for question in ("Has the team named", "Would its commitments", "What does the evidence"):
            reader.type(question, "Weighed.")
        if reader is readers[0]:
            reader.add_row("Add a new concern")
            reader.type("Your concern", "Are the families asked?")
        reader.choose("Your verdict", "Go: it can be funded")
        reader.press("File the review")

    chair.do_task("Send feedback")
    chair.follow("Ask for a revision")
    chair.type("Your message", "One question remains.")
    chair.press("Send the feedback")

    pi.do_task("Answer the panel")
    pi.type("Your reply", "They will be.")
    pi.follow("statement")
    pi.type("Your commitment", "We ask each family first.")
    pi.press("Save and continue")
    pi.follow("Send it to the panel")
    pi.press("Send it to the panel")

    for reader in readers:
        reader.do_task("Write your review")
        if reader is readers[0]:
            reader.tick("This concern is resolved")
        reader.press("File the review")

    chair.do_task("Send feedback")
    chair.follow(re.compile("^Recommend$"))
    chair.type("The panel's reasons", "The team has answered.")
    chair.choose("Recommendation", re.compile("^Go$"))
    chair.press("Send it to the officers")


def decide(officer):
    officer.do_task("Decide")
    officer.tick("Go, with any conditions")
    officer.press("Record the decision")
    run_waiting_jobs()
    expect(officer.page.get_by_role("button", name="Release it")).to_be_visible(timeout=30_000)
    officer.press("Release it")
    officer.press("Release it")
