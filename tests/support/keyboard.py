"""Uses a page as someone with no mouse does, and checks at every stop that they can see where."""

from playwright.sync_api import expect

_MOST_TABS = 200

# What is wrong with how the focus is shown, or null.
_FOCUS_FAULT = """() => {
  const focused = document.activeElement;
  // A page may put the focus on a section, as the place from which Tab goes on.
  if (focused.tabIndex < 0) return null;
  const name = focused.outerHTML.slice(0, 150);
  // The parts of a date field are marked by the browser, and the field by us.
  const { outlineStyle, outlineWidth } = getComputedStyle(focused);
  const isOutlined = outlineStyle !== "none" && parseFloat(outlineWidth) >= 2;
  if (!isOutlined && focused.type !== "date") return `No outline on ${name}`;
  const isInSight = [...focused.getClientRects()].some(({ left, top, width, height }) =>
    [0.1, 0.5, 0.9].some((part) =>
      focused.contains(document.elementFromPoint(left + width / 2, top + height * part))));
  return isInSight ? null : `Out of sight: ${name}`;
}"""


class Keyboard:
    def __init__(self, page):
        self.page = page
        page.goto("/")

    def tab_to(self, target):
        handle = target.element_handle()
        for _ in range(_MOST_TABS):
            if self._has_focus(handle):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target} on {self.page.url}")

    def follow(self, name):
        self._activate(self.page.get_by_role("link", name=name).first)

    def go_to(self, place):
        """By the masthead, whose links a phone keeps behind a button."""
        if (menu := self.page.get_by_role("button", name="Menu")).count():
            self.tab_to(menu)
            self.page.keyboard.press("Enter")
        self.follow(place)

    def press(self, name):
        self._activate(self.page.get_by_role("button", name=name).first)

    def add_row(self, name):
        """The page stays, and the focus moves into the new row."""
        self.tab_to(self.page.get_by_role("button", name=name).first)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("[data-row] :focus")).to_have_count(1)

    def type(self, label, text):
        self.tab_to(self.page.get_by_label(label).last)
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.type(text)

    def tick(self, label):
        self.tab_to(self.page.get_by_label(label).last)
        self.page.keyboard.press("Space")

    def choose(self, question, answer):
        """Tab stops once in a group of radio buttons, and the arrows move within it."""
        group = self.page.get_by_role("group", name=question).last
        chosen = group.get_by_role("radio", checked=True)
        self.tab_to(chosen if chosen.count() else group.get_by_role("radio").first)
        self.page.keyboard.press("Space")
        wanted = group.get_by_role("radio", name=answer).first
        for _ in range(group.get_by_role("radio").count()):
            if not wanted.is_checked():
                self.page.keyboard.press("ArrowDown")
        assert self._has_focus(wanted)

    def select(self, label, option):
        menu = self.page.get_by_label(label).last
        self.tab_to(menu)
        self.page.keyboard.type(option)
        expect(menu.locator("option:checked")).to_contain_text(option)

    def do_task(self, name):
        self.go_to("Home")
        self.follow(name)
        if self.page.get_by_role("button", name="I have no conflict").count():
            self.press("I have no conflict")

    def _activate(self, target):
        self.tab_to(target)
        with self.page.expect_event("load"):
            self.page.keyboard.press("Enter")

    def _has_focus(self, target):
        is_there, fault = target.evaluate(
            f"target => [target === document.activeElement, ({_FOCUS_FAULT})()]"
        )
        assert fault is None, f"{self.page.url}: {fault}"
        return is_there
