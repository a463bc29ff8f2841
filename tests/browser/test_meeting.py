import pytest
from playwright.sync_api import expect

from app.models.review.meetings import Ballot
from app.models.rounds import Seat
from app.workflow.review.meetings import items, votes
from tests.support.browser import press
from tests.support.panel import meet_on


@pytest.mark.full
def test_an_items_page_follows_the_vote_and_leaves_the_minutes_alone(desk, page_of):
    co_chair = desk.seat(desk.stranger, Seat.CHAIR, "History")
    meeting = meet_on(desk, desk.proposal_at("reviewed"))
    chair, voter = page_of(desk.chair), page_of(desk.panelists[0])
    for page in (chair, voter):
        page.clock.install()
        page.goto("/proposals/1/meetings/1")

    def comes_to_show(page, text):
        page.clock.fast_forward(10_000)
        expect(page.get_by_text(text)).to_be_visible(timeout=30_000)

    minutes = chair.get_by_label("What was said")
    minutes.fill("We began with")
    votes.open_vote(co_chair, 1, meeting.id)
    comes_to_show(voter, "Do you support a go")
    press(voter, "For")
    votes.cast_ballot(desk.panelists[1], 1, meeting.id, Ballot.FOR)
    comes_to_show(chair, "2 of 5 have voted.")
    items.close_item(co_chair, 1, meeting.id)
    for page in (chair, voter):
        comes_to_show(page, "2 for and 0 against")
    expect(minutes).to_be_focused()
    expect(minutes).to_have_value("We began with")
