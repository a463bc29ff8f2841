"""Thirty proposals with waivers, from their arrival at the panel to the chair's recommendation."""

import pytest
from playwright.sync_api import expect

from app.services.database import db
from app.workflow.review.panel.reviews import REVIEW_PARTS
from tests.support.browser import arrive, press

pytestmark = pytest.mark.full

PROPOSALS = 30


class Presses:
    """Counts every click that someone makes, on whichever page."""

    def __init__(self, page):
        self.count = 0
        page.expose_function("countPress", self._add)
        page.add_init_script("addEventListener('pointerdown', () => countPress(), true)")

    def _add(self):
        self.count += 1


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    arrive(page)


def triage_and_assign(chair):
    chair.goto("/rounds/1/triage")
    for rating in chair.get_by_label("Low", exact=True).all():
        rating.check()
    press(chair, "Save the ratings")
    follow(chair, "Assign readers")
    press(chair, "Make these assignments")


def review_all(reader, numbers):
    reader.goto("/rounds/1/declarations")
    reader.get_by_label("I have no conflict with any proposal").check()
    press(reader, "Save my answers")
    for number in numbers:
        reader.goto(f"/proposals/{number}/review")
        for part in REVIEW_PARTS:
            reader.locator(f"textarea[name={part}]").fill("The team has thought this through.")
        reader.get_by_label("Go: it can be funded").check()
        press(reader, "File the review")


def test_thirty_unanimous_gos_with_waivers_take_at_most_fifteen_presses(desk, page_of):
    proposals = [
        desk.proposal_at("in_review", title=f"Study {n}", amount=5000) for n in range(PROPOSALS)
    ]
    triage_and_assign(page_of(desk.chair))
    db.session.expire_all()
    for reader in desk.panelists:
        theirs = [p.id for p in proposals if reader.id in {each.user_id for each in p.assignments}]
        review_all(page_of(reader), theirs)

    chair = page_of(desk.chair)
    presses = Presses(chair)
    chair.goto("/")
    follow(chair, "Reviewing")
    follow(chair, "Board")
    follow(chair, "Rule on exceptions")
    press(chair, "Record the rulings")
    follow(chair, "Recommend the unanimous gos")
    press(chair, "Recommend a go")

    expect(chair.get_by_text(f"Recommended a go for {PROPOSALS} proposals.")).to_be_visible()
    assert 0 < presses.count <= 15
    db.session.expire_all()
    for cycle in (proposal.cycle for proposal in proposals):
        assert (cycle.risk_level, cycle.recommendation.outcome) == ("low", "go")
        assert [ruling.accepted for ruling in cycle.rulings] == [True] * 4
