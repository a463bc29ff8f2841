"""Walks every form that the URL map has, as a person who is unlucky with each of them.

A new form joins unasked. It needs a place in `build_programme` where someone can send it, and an
entry in `VALUES` if no usual value would be accepted.
"""

import re
import sqlite3
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from flask import request
from playwright.sync_api import expect

from app.cli import main
from app.demo.funder import in_days
from app.services.database import db, transaction
from app.web import create_app
from app.workflow.accounts.sessions import Proof
from config import Settings
from tests.support.accounts import make_hashing_cheap, signed_in_client
from tests.support.browser import DESKTOP, Visitor, arrive
from tests.support.client import Client
from tests.support.desk import build_desk
from tests.support.filling import a_file, control, fill_in, labels_file, prose_in, write
from tests.support.finding import Found, forms_by_endpoint
from tests.support.programme import build_programme
from tests.support.routes import is_api
from tests.support.site import serving

pytestmark = pytest.mark.full

SECOND_PRESS_MS = 120
PATIENCE_MS = 15_000
_DATES = ("opens_at", "proposals_due_at", "merit_due_at", "evidence_due_at", "reviews_due_at")
VALUES = {
    "awards.condition": {"answer": "no"},
    "merit.index": {"outcome": "decline"},
    "panel.recommend": {"outcome": "no_go"},
    "decisions.index": {"outcome": "no_go"},
    "panel.settle": {"settlement": "set_aside"},
    "panel.require_more": {"quorum_readers": "3"},
    "rounds.create": {"budget": "9000"}
    | {name: f"{in_days(days)}T12:00" for days, name in enumerate(_DATES)},
    "rounds.extend": {"move_later": "y"},
    "rounds.extend_draft": {"reference": "ESR-0001", "email": "pi@example.org"},
    "rounds.import_table": {"table": a_file("p.csv", b"Email,Name,Role\na@example.org,A,reviewer")},
    "security.login": {"email": "pi@example.org"},
    "stand_ins.name": {"email": "panelist2@example.org"},
}


def _posting_endpoints():
    with TemporaryDirectory() as folder:
        rules = create_app(Settings(data_dir=Path(folder), database_url=None)).url_map.iter_rules()
        return sorted(
            {rule.endpoint for rule in rules if "POST" in rule.methods and not is_api(rule)}
        )


@dataclass
class World:
    """The programme on a server, with the means to put it back as it was."""

    app: object
    address: str
    database: Path
    cookies: dict
    forms: dict
    values: dict
    posts: list = field(default_factory=list)
    delay: float = 0

    def __post_init__(self):
        self.saved = sqlite3.connect(":memory:")
        with closing(sqlite3.connect(self.database)) as live:
            live.backup(self.saved)
        self.files = {path: path.read_bytes() for path in self.database.parent.glob("files/??/*")}

    def reset(self):
        with closing(sqlite3.connect(self.database, timeout=30)) as live:
            self.saved.backup(live)
        for path, content in self.files.items():
            if not path.exists():
                path.write_bytes(content)

    def events(self):
        with closing(sqlite3.connect(self.database)) as live:
            return [tag for (tag,) in live.execute("SELECT tag FROM events ORDER BY id")]

    def holds(self, text):
        with closing(sqlite3.connect(self.database)) as live:
            return any(text in line for line in live.iterdump() if "draft_states" not in line[:30])


@pytest.fixture(scope="module")
def world(blank_installation, tmp_path_factory):
    folder = copytree(blank_installation[0], tmp_path_factory.mktemp("forms") / "data")
    settings = Settings(data_dir=folder, database_url=None)
    app = create_app(settings)
    app.test_client_class = Client
    # A slow answer leaves time for the second press.
    app.after_request(lambda response: _slowly(made, response))
    made = None
    with app.app_context():
        with transaction():
            desk = build_desk(password_hash=blank_installation[1])
        make_hashing_cheap(app)
        programme = build_programme(app, desk)
        mail = {"smtp_host": "localhost", "mail_from": "esr@example.org"}
        app.config["SETTINGS"] = settings.model_copy(
            update=mail | {"allowed_domains": ("example.org",)}
        )
        clients = _clients(app, desk)
        forms = forms_by_endpoint(app, clients, programme.unlinked)
        db.session.close()
    # The page that confirms a batch is reached only by the form that chooses it.
    forms["batches.confirm"][""] = forms["batches.choose"][""]
    (folder / "labels.csv").write_bytes(labels_file()["buffer"])
    claim = CliRunner().invoke(main, ["deconvolve", str(folder / "labels.csv"), "--json"]).stdout
    values = VALUES | {
        "metrics.claim": {"file": a_file("report.json", claim.encode())},
        "security.enter_code": {"code": programme.recovery_code},
        "verify.show": {"copy": a_file("letter.pdf", programme.letter)},
    }
    cookies = {person: client.get_cookie("esr").value for person, client in clients.items()}
    with serving(app) as address:
        made = World(app, address, folder / "esr.sqlite3", cookies, forms, values)
        yield made


def _slowly(world, response):
    if world and request.method == "POST" and "X-Autosave" not in request.headers:
        world.posts.append(request.path)
        time.sleep(world.delay)
    return response


def _clients(app, desk):
    named = ("pi", "officer", "chair", "finance", "admin", "auditor", "stranger", "guarded")
    people = {name: getattr(desk, name) for name in named}
    people |= {"reviewer": desk.reviewers[0], "reader": desk.panelists[0]}
    people |= {"recused": desk.panelists[1], "halfway in": desk.guarded, "nobody": None}
    return {
        person: signed_in_client(app, user, Proof.CODE if person == "guarded" else None)
        for person, user in people.items()
    }


class Outcome(NamedTuple):
    landing: str
    words: str
    events: list
    words_elsewhere: list


@dataclass
class Walk:
    """One form, as one person finds it."""

    world: World
    browser: object
    endpoint: str
    found: Found

    @contextmanager
    def window(self):
        """A browser of its own, which has no copy of anything."""
        visitor = Visitor(self.browser.new_context(base_url=self.world.address, viewport=DESKTOP))
        visitor.context.set_default_timeout(PATIENCE_MS)
        cookie = {"name": "esr", "value": self.world.cookies[self.found.person]}
        visitor.context.add_cookies([cookie | {"url": self.world.address}])
        with closing(visitor.context):
            yield visitor.page
        assert visitor.errors == []

    def open(self, page):
        page.goto(self.found.page)
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        form = page.locator(f'form[method=post][action="{self.found.action}"]').first
        if self.endpoint == "batches.confirm":
            self.fill(form)
            self.press(form)
            return page.locator("main form")
        return form

    def fill(self, form):
        if form.locator("[name=step]:is(select)").count():
            form.locator("[name=step]").select_option("return")
            form.locator("[name=number]").last.check()
            return {}
        written = fill_in(form, self.world.values.get(self.endpoint, {}))
        for preview in form.get_by_role("button", name="Preview", exact=True).all():
            preview.click()
            arrive(form.page)
        # So that no upload or save holds up the press.
        for state in form.locator(".save-state").all():
            expect(state).not_to_have_text(re.compile("Saving|Uploading"), timeout=PATIENCE_MS)
        return written

    def press(self, form, *, twice=False):
        """Press the leading button, and agree to whatever it asks."""
        page = form.page
        leading = form.locator(".btn-primary:is(button)").or_(form.locator("button:visible").last)
        button = leading.first
        for _ in range(2):
            with page.expect_event("load"):
                self.world.delay, sent = (0.3 if twice else 0), len(self.world.posts)
                button.evaluate(
                    _PRESS_TWICE if twice else "button => button.click()", SECOND_PRESS_MS
                )
            assert not twice or len(self.world.posts) == sent + 2
            self.world.delay = 0
            button = page.locator("button.btn-primary[name=confirmed]")
            if not button.count():
                return

    def carry_out(self, page, *, twice=False):
        written = self.fill(form := self.open(page))
        self.press(form, twice=twice)
        return written

    def read_elsewhere(self, *addresses):
        with self.window() as page:
            return [page.goto(address) and _words_on(page) for address in addresses]

    def missing_elsewhere(self, typed):
        """A page that lists only what is left to answer drops a question once it is stored."""
        with self.window() as page:
            page.goto(self.found.page)
            controls = page.locator("main [name]")
            there = dict(controls.evaluate_all("all => all.map(each => [each.name, each.value])"))
        return [
            name
            for name, text in typed.items()
            if not (there[name] == text if name in there else self.world.holds(text))
        ]


_PRESS_TWICE = """(button, pause) => {
    addEventListener("beforeunload", () => setTimeout(() => button.click(), pause), { once: true });
    button.click();
}"""
_TEXT_AND_VALUES = """main =>
    main.innerText + [...main.querySelectorAll("input, textarea")].map(each => each.value)"""


def _words_on(page):
    """Without what differs from one run to the next: numbers, secrets, and the texts typed."""
    assert page.url.startswith("http"), "This is the browser's own error page."
    text = page.locator("main").inner_text()
    return re.sub(r"\w{4}([ -]\w{4}){3,}|\S*\d\S*|esr_\S+", "#", text)


def _is_refused(page):
    return page.locator(
        "main :is(.notice-bad[role=status], [role=alert], [data-holds-writing])"
    ).count()


def _where_it_is_accepted(world, browser, endpoint, places):
    """The first of the places at which one plain press is carried out, with what that gives."""
    refusals = []
    for found in places[:40]:
        world.reset()
        walk = Walk(world, browser, endpoint, found)
        with walk.window() as page:
            written = walk.carry_out(page)
            if not _is_refused(page):
                return walk, written, _outcome(walk, page)
            refusals.append(f"{found}: {page.locator('main').inner_text()[:600]}")
    pytest.fail(f"No press was accepted. The first: {refusals[:2]}")


def _outcome(walk, page):
    landing = re.sub(r"[?&]answer=[\w-]+", "", page.url)
    elsewhere = walk.read_elsewhere(landing, walk.found.page)
    return Outcome(landing, _words_on(page), walk.world.events(), elsewhere)


@pytest.mark.parametrize("endpoint", _posting_endpoints())
def test_a_form_loses_nothing_and_acts_once(world, browser, endpoint):
    assert world.forms[endpoint], "No page of the programme draws this form."
    for places in world.forms[endpoint].values():
        walk, written, once = _where_it_is_accepted(world, browser, endpoint, places)
        for trial in (_press_twice_then_go_back, _send_from_a_stale_tab, _type_through_trouble):
            world.reset()
            trial(walk, written, once)


def _press_twice_then_go_back(walk, _written, once):
    with walk.window() as page:
        walk.carry_out(page, twice=True)
        assert _outcome(walk, page) == once
        landing = page.url
        page.reload()
        if "answer=" in landing:
            assert _words_on(page) == once.words
        for _ in range(2):
            page.go_back()
            assert page.url == "about:blank" or _words_on(page)
        assert walk.world.events() == once.events


def _send_from_a_stale_tab(walk, _written, _once):
    with walk.window() as stale, walk.window() as other:
        # A page that polls would bring itself up to date.
        stale.route(
            "**/*", lambda route: route.abort() if _is_poll(route.request) else route.continue_()
        )
        form = walk.open(stale)
        # A form that edits may save as it is typed, so it is typed into last.
        edits = form.locator("[name=seen]").count()
        mine = {} if edits else walk.fill(form)
        facts = _facts_in(form)
        theirs = walk.carry_out(other)
        stored = {name: text for name, text in theirs.items() if walk.world.holds(text)}
        other.goto(walk.found.page)
        now = other.locator(f'form[method=post][action="{walk.found.action}"]').first
        has_changed = facts and (not now.count() or _facts_in(now) != facts)
        mine = walk.fill(form) if edits else mine
        before = walk.world.events()
        walk.press(form)
        page = stale.locator("main")
        expect(page).not_to_contain_text("Something went wrong")
        if has_changed:
            assert walk.world.events() == before
        if _is_refused(stale) and not form.locator("[type=password]").count():
            shown = page.evaluate(_TEXT_AND_VALUES)
            assert [text for text in mine.values() if text not in shown] == []
        if edits:
            assert [text for text in stored.values() if not walk.world.holds(text)] == []


def _is_poll(request):
    return (request.resource_type, request.method) == ("fetch", "GET")


def _facts_in(form):
    return form.evaluate("form => form.elements.shown?.value ?? ''")


def _type_through_trouble(walk, written, _once):
    with walk.window() as page:
        form = walk.open(page)
        if not written or form.get_attribute("data-keep") is None:
            return
        autosaves = form.get_attribute("data-autosave") is not None
        state, typed = form.locator(".save-state"), {}

        def type_on(name):
            typed[name] = write(form, name)
            expect(state).to_have_text("Saved" if autosaves else re.compile("^Not saved yet"))
            if autosaves:
                assert walk.missing_elsewhere(typed) == []

        walk.fill(form)
        for add in form.locator("[data-rows] > p > button[name=add]").all():
            add.click()
            add.click()
            added, unwanted = (add.locator("xpath=../../div[@data-row]").nth(at) for at in (-2, -1))
            for name in prose_in(added)[:1]:
                type_on(name)
            unwanted.locator("button[name=remove]").click()
            type_on(prose_in(form)[-1])

        first = prose_in(form)[0]
        control(form, first).fill("x" * 20_001)
        walk.press(form)
        expect(page.get_by_text(re.compile("The limit is"))).to_be_visible()
        type_on(first)

        page.context.set_offline(True)
        typed[first] = write(form, first)
        form.locator("button.btn-primary").first.click()
        expect(state).to_contain_text("There is no connection")
        page.context.set_offline(False)
        type_on(prose_in(form)[-1])

        if not autosaves:
            form = walk.open(page)
            assert {name: control(form, name).input_value() for name in typed} == typed
