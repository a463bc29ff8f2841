from playwright.sync_api import expect

from tests.support.browser import PHONE, accessibility_faults, choose, follow

_SMALL_TARGETS = """targets => targets
    .filter(each => each.checkVisibility())
    .filter(each => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map(each => each.outerHTML)"""


def test_on_a_phone_the_frame_is_small_and_its_targets_are_large(desk, page_of):
    proposal = desk.proposal_at("in_review", title="A very long title about buses. " * 6)
    for person in (desk.chair, desk.pi):
        page = page_of(person, java_script_enabled=person is desk.chair)
        page.set_viewport_size(PHONE)
        page.goto(f"/proposals/{proposal.id}")
        tabs = page.get_by_role("navigation", name="This proposal").bounding_box()
        assert page.get_by_role("banner").first.bounding_box()["y"] == 0
        assert tabs["y"] + tabs["height"] <= PHONE["height"] / 4
        if person is desk.chair:
            page.get_by_role("button", name="More actions").click()
            targets = page.locator(":is(header, .tabs) :is(a, button), main .btn")
            assert targets.evaluate_all(_SMALL_TARGETS) == []
            assert accessibility_faults(page) == []

    choose(page, "Withdraw the proposal")
    expect(page.get_by_role("heading", level=2)).to_contain_text("Withdraw")
    page.get_by_role("button", name="Menu").click()
    follow(page, "Home")
    assert page.title().startswith("Home")
