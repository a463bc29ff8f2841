import re
import sqlite3
from collections import Counter
from contextlib import closing
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest

from app.demo.building import USUAL_PROPOSALS
from app.demo.cases import read_cases
from app.demo.cast import ACCOUNTS
from tests.support.browser import PHONE, accessibility_faults, press
from tests.support.client import pdf_text
from tests.support.markup import Markup
from tests.support.server import free_port, running

_FILE = re.compile(r"\.(csv|xlsx|pdf|zip|json)$|/(files|export|originals|templates)/")
_NO_CONFLICT = "I have no conflict"
_PROPOSAL = re.compile(r"/proposals/(\d+)")
# Enough to meet the page of each account that a visitor can enter by.
_MOST_OF_A_KIND = len(ACCOUNTS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def demo(folder):
    with running("demo", folder, until="The password is") as (address, _):
        yield address


def rows_in(folder, query):
    with closing(sqlite3.connect(folder / "esr.sqlite3")) as database:
        return database.execute(query).fetchall()


def enter(visitors, demo, account):
    page = visitors(demo)
    page.goto("/login")
    press(page, account.role)
    return page


def test_the_pi_enters_with_one_click_and_has_a_draft_a_revision_and_a_letter(visitors, demo):
    page = enter(visitors, demo, ACCOUNTS[0])
    page.goto("/proposals")
    stages = page.locator("tbody .status:visible").all_inner_texts()
    assert stages == ["Draft", "Being revised", "Awarded"]
    page.goto("/proposals/1/letters")
    (letter,) = {link for link in Markup(page.content()).links if link.endswith(".pdf")}
    assert "demo" in pdf_text(page.request.get(letter).body()).casefold()
    page.goto("/proposals/1/award")
    assert {"Released", "Held"} <= set(page.locator("main .status").all_inner_texts())


@pytest.mark.full
def test_the_demo_has_weeks_of_sound_history_and_opens_on_no_backlog(
    visitors, demo, folder, esr, monkeypatch
):
    moments = [at for (at,) in rows_in(folder, "SELECT created_at FROM events ORDER BY id")]
    assert (moments == sorted(moments), len({at[:10] for at in moments}) > 40) == (True, True)
    monkeypatch.setenv("ESR_DATA_DIR", str(folder))
    monkeypatch.delenv("ESR_DATABASE_URL", raising=False)
    assert re.match(f"Checked {USUAL_PROPOSALS} proposals .*all is in order", esr("verify").stdout)
    for account in ACCOUNTS:
        home = enter(visitors, demo, account).locator("body").text_content()
        unread = {int(each) for each in re.findall(r"(\d+)\s+unread", home)}
        assert ("Overdue" in home, unread <= {1}) == (False, True), account.login


def test_no_two_reviews_in_the_demo_are_alike():
    cases = read_cases()
    readings = [each for case in cases for each in case.reviews + case.second_reviews]
    texts = [text for each in readings for text in (each.risks, each.commitments, each.evidence)]
    texts += [each.comment for case in cases for each in case.merit]
    assert [text for text, uses in Counter(texts).items() if text and uses > 1] == []
    assert len(cases) == USUAL_PROPOSALS


def test_the_demo_leaves_a_folder_of_real_data_alone(esr, tmp_path, monkeypatch):
    (tmp_path / "esr.sqlite3").write_text("Real data")
    monkeypatch.setenv("ESR_DATA_DIR", str(tmp_path))
    refused = esr("demo", "--port", free_port())
    assert (refused.exit_code, "holds other data" in refused.stderr) == (2, True)
    assert (tmp_path / "esr.sqlite3").read_text() == "Real data"


def test_a_real_server_offers_no_roles(desk, client_of):
    assert "/demo/" not in client_of(None).get("/login").text
    assert client_of(desk.pi).press("/demo/admin").status_code == 404


@pytest.fixture(scope="module")
def examined():
    """The kinds of page, and the shapes of element, in which axe has found no fault."""
    return set()


@pytest.fixture(scope="module")
def stages(demo, folder):
    """By number, what makes a proposal's pages differ from another's. The draft has no case."""
    found = {case.title: (case.until, case.evidence, case.outcome) for case in read_cases()}
    titles = rows_in(folder, "SELECT id, title FROM proposals")
    return {str(number): found.get(title) for number, title in titles}


def kind_of(link):
    """Links differ in kind unless only a number, a section or a query's values differ."""
    address = urlsplit(link)
    path = re.sub(r"\d+|(?<=/sections/)\w+|(?<=/notices/)\w+|(?<=/verify/).+", "*", address.path)
    return path, *sorted(parse_qs(address.query))


def faults_of(page, link, examined):
    """Axe is slow, so it is spared a page only if it has passed its kind and all of its markup."""
    answer = page.request.get(link, timeout=120_000)
    is_asking = answer.status == 403 and _NO_CONFLICT in answer.text()
    if answer.status != 200 and not is_asking:
        return [f"answered {answer.status}"], []
    if "text/html" not in answer.headers["content-type"]:
        return [], []
    markup, faults = Markup(answer.text()), []
    parts = {kind_of(link), *markup.shapes}
    if is_asking or not parts <= examined:
        page.goto(link)
        faults = accessibility_faults(page)
        examined.update([] if faults else parts)
    if is_asking:
        press(page, _NO_CONFLICT)
        behind, links = faults_of(page, link, examined)
        return faults + behind, links
    return faults, [urljoin(answer.url, each).partition("#")[0] for each in markup.links]


@pytest.mark.full
@pytest.mark.parametrize("account", [None, *ACCOUNTS], ids=lambda each: each and each.login)
def test_every_link_leads_to_a_page_that_anyone_can_use(visitors, demo, stages, examined, account):
    """Every page of one proposal at each stage is opened, and a few of each other kind.

    Of files, and of a page's filters, one of each kind is.
    """
    page = enter(visitors, demo, account) if account else visitors(demo)
    page.set_viewport_size(PHONE)
    waiting, tried, faults = [f"{demo}/"], set(), []
    chosen, opened = {}, Counter()

    def is_wanted(link):
        if proposal := _PROPOSAL.match(urlsplit(link).path):
            return chosen.setdefault(stages[proposal[1]], proposal[1]) == proposal[1]
        opened[kind_of(link)] += 1
        return opened[kind_of(link)] <= _MOST_OF_A_KIND

    while waiting:
        link = waiting.pop(0)
        key = kind_of(link) if "?" in link or _FILE.search(link) else link
        if key not in tried and link.startswith(demo) and is_wanted(link):
            tried.add(key)
            found, links = faults_of(page, link, examined)
            faults += [f"{link}: {fault}" for fault in found]
            waiting += links
    assert faults == []
