import re

import pytest

from app.demo.cast import ACCOUNTS
from tests.support.browser import PHONE, accessibility_faults, press
from tests.support.client import pdf_text
from tests.support.server import free_port, running

_FILE = re.compile(r"\.(csv|xlsx|pdf|zip|json)$|/(files|export|originals|templates)/")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running("demo", tmp_path_factory.mktemp("demo"), until="The password is") as (address, _):
        yield address


def enter(visitors, demo, account):
    page = visitors(demo)
    page.goto("/login")
    press(page, account.role)
    return page


def links_on(page):
    links = page.eval_on_selector_all("a[href^='/']", "links => links.map(link => link.pathname)")
    return list(dict.fromkeys(links))


def test_the_pi_enters_with_one_click_and_has_a_draft_a_revision_and_a_letter(visitors, demo):
    page = enter(visitors, demo, ACCOUNTS[0])
    page.goto("/proposals")
    assert page.locator("tbody .status").all_inner_texts() == ["Draft", "Being revised", "Awarded"]
    page.goto("/proposals/1/letters")
    (letter,) = [link for link in links_on(page) if link.endswith(".pdf")]
    assert "demo" in pdf_text(page.request.get(letter).body()).casefold()
    page.goto("/proposals/1/award")
    assert {"Released", "Held"} <= set(page.locator("main .status").all_inner_texts())


def test_the_demo_leaves_a_folder_of_real_data_alone(esr, tmp_path, monkeypatch):
    (tmp_path / "esr.sqlite3").write_text("Real data")
    monkeypatch.setenv("ESR_DATA_DIR", str(tmp_path))
    refused = esr("demo", "--port", free_port())
    assert (refused.exit_code, "holds other data" in refused.stderr) == (2, True)
    assert (tmp_path / "esr.sqlite3").read_text() == "Real data"


def test_a_real_server_offers_no_roles(desk, client_of):
    assert "/demo/" not in client_of(None).get("/login").text
    assert client_of(desk.pi).press("/demo/admin").status_code == 404


@pytest.mark.full
@pytest.mark.parametrize("account", ACCOUNTS, ids=lambda account: account.login)
def test_every_link_leads_to_a_page_that_anyone_can_use(visitors, demo, account):
    """Each kind of page is tried once for each of the three proposals that have it all."""
    page = enter(visitors, demo, account)
    page.set_viewport_size(PHONE)
    waiting, kinds, faults = ["/"], {"/"}, []
    while waiting:
        path = waiting.pop(0)
        if _FILE.search(path):
            status = page.request.get(path).status
        else:
            status = page.goto(path).status
            faults += [f"{path}: {fault}" for fault in accessibility_faults(page)]
            for link in links_on(page):
                kind = re.sub(r"^/proposals/([4-9]|\d\d+)|/sections/\w+|/notices/\w+", "*", link)
                if kind not in kinds:
                    kinds.add(kind)
                    waiting.append(link)
        if status != 200:
            faults.append(f"{path}: answered {status}")
    assert faults == []
