from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}
_WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

expect.set_options(timeout=20_000)


class Visitor:
    def __init__(self, context):
        self.context, self.errors = context, []
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        context.on("console", self._note)
        self.page = context.new_page()

    def _note(self, message):
        # A refused form is an answer with an error status, which the browser logs too.
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.errors.append(message.text)


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    arrive(page)


def arrive(page):
    """A form that is still saving or uploading is sent only once that is done."""
    expect(page.locator("form[aria-busy]")).to_have_count(0, timeout=60_000)
    page.wait_for_load_state()


def press_and_confirm(page, name):
    press(page, name)
    page.locator("button[name=confirmed]").first.click()
    page.wait_for_load_state()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def choose(page, name):
    """From a proposal's menu."""
    page.get_by_role("button", name="More actions").click()
    page.get_by_role("navigation", name="More actions").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def accessibility_faults(page):
    """What axe finds against WCAG 2.2 AA, and whether the page is wider than the window."""
    options = {"runOnly": _WCAG_22_AA, "resultTypes": ["violations"]}
    results = Axe().run(page, options=options).response
    faults = [
        f"{violation['id']}: {node['html'][:200]}"
        for violation in results["violations"]
        for node in violation["nodes"]
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("The page scrolls sideways.")
    return faults
