import pytest
from playwright.sync_api import expect

from app.demo.funder import in_days
from app.models.review.meetings import Ballot
from app.models.review.panel import NewConcern, Verdict
from app.workflow.review.meetings import votes
from tests.support.browser import PHONE, accessibility_faults, follow, press, press_and_confirm
from tests.support.client import pdf_text
from tests.support.panel import change_risk


def from_home(page, task):
    page.goto("/")
    follow(page, task)


@pytest.mark.full
def test_a_panel_takes_a_proposal_through_two_passes_and_a_meeting(desk, page_of):
    proposal = desk.proposal_at("in_review")
    philosopher, engineer, colleague = desk.panelists
    chair, reader = page_of(desk.chair), page_of(philosopher)
    reader.set_viewport_size(PHONE)

    from_home(chair, "Triage by risk")
    chair.get_by_label("High").check()
    press(chair, "Save the ratings")
    desk.review(proposal, engineer, concerns=(NewConcern(text="Who sits on that group?"),))
    from_home(chair, "Assign readers")
    chair.get_by_label("The reader to assign").select_option(str(philosopher.id))
    chair.get_by_role("button", name="Assign", exact=True).click()
    follow(chair, "Rule on exceptions")
    press(chair, "Record the rulings")

    from_home(reader, "Write your review")
    press(reader, "no conflict")
    reader.get_by_label("Has the team named the risks").fill("It has missed who is left out.")
    reader.get_by_label("Would its commitments").fill("Not while the team picks the group.")
    reader.get_by_label("Outside my competence", exact=True).last.check()
    press(reader, "Add a new concern")
    reader.get_by_label("Your concern").fill("The team picks its own critics.")
    reader.get_by_label("Not yet").check()
    press(reader, "File the review")

    from_home(chair, "Send feedback, or recommend")
    follow(chair, "Ask for a revision")
    chair.get_by_label("Your message").fill("One matter stands between this and a go.")
    chair.get_by_label("As the team will read it").first.fill("Who chooses the residents' group?")
    chair.get_by_label("What becomes of it").last.select_option(index=1)
    press(chair, "Send the feedback")

    change_risk(
        desk, proposal, commitment="A residents' group, drawn by lot, reviews every finding."
    )
    desk.reply(proposal, "It will be drawn by lot.")
    desk.send(proposal)
    desk.review(proposal, engineer, Verdict.GO, resolve=True)
    from_home(reader, "Write your review")
    expect(reader.locator(".written ins").first).to_contain_text("drawn by lot")
    expect(reader.locator(".reply")).to_contain_text("It will be drawn by lot.")
    reader.get_by_label("This concern is resolved").check()
    reader.get_by_label("Go with conditions").check()
    assert accessibility_faults(reader) == []
    press(reader, "File the review")

    from_home(chair, "Send feedback, or recommend")
    follow(chair, "Take it to a meeting")
    chair.get_by_label("Name").fill("Spring meeting")
    chair.get_by_label("Starts").fill(f"{in_days(2)}T14:00")
    press(chair, "Call the meeting")
    chair.get_by_label(proposal.title).check()
    press(chair, "Add to the agenda")

    other = page_of(colleague)
    from_home(other, "Prepare for the meeting")
    press(other, "I have no conflict")
    follow(other, "Recuse yourself")
    other.get_by_label("Reason").fill("I wrote against this method.")
    press(other, "Recuse myself")
    expect(other.get_by_text("You are recused").first).to_be_visible()

    follow(chair, proposal.title)
    press(chair, "Open a vote")
    press(chair, "I have no conflict")
    press(chair, "For")
    from_home(reader, "Vote at the meeting")
    press(reader, "Against")
    assert accessibility_faults(reader) == []
    votes.cast_ballot(engineer, proposal.id, 1, Ballot.FOR)
    expect(chair.get_by_text("3 of 3 have voted.")).to_be_visible(timeout=30_000)
    chair.get_by_label("What was said").fill("A lot is fair, but the group cannot delay.")
    press(chair, "Save the minutes")
    press_and_confirm(chair, "Count the vote")
    expect(chair.get_by_text("2 for and 1 against")).to_be_visible()
    expect(reader.get_by_text("2 for and 1 against")).to_be_visible(timeout=30_000)
    follow(reader, "Record a dissent")
    reader.get_by_label("Where you disagree").fill("A hearing is not a say.")
    press(reader, "Save it")
    press_and_confirm(chair, "Close this item")

    address = chair.get_by_role("link", name="Packet to print").get_attribute("href")
    packet = chair.request.get(address).body()
    for text in (
        "drawn by lot",
        "cannot delay",
        "Recused: Petra Yilmaz",
        "A hearing is not a say.",
    ):
        assert text in pdf_text(packet)

    from_home(chair, "Send feedback, or recommend")
    follow(chair, "Recommend")
    chair.get_by_label("The panel's reasons").fill("The commitments now meet the risks.")
    chair.get_by_label("Go", exact=True).check()
    press(chair, "Send it to the officers")
    expect(chair.get_by_text("A hearing is not a say.")).to_be_visible()
