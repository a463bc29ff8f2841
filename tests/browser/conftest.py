import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import DESKTOP, Visitor
from tests.support.site import serving

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_WITHOUT = "--disable-features=" + ",".join(
    (
        # Parts of Chromium's own frame, which cost each new window a process.
        "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
        "InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
        # This switch replaces Playwright's, which turns these off.
        "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync",
        "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay",
        "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
        "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
    )
)


# Playwright keeps an event loop running, under which no other test could start one to sign a PDF.
@pytest.fixture(scope="module")
def browser():
    executable = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*_QUIET, _WITHOUT])


@pytest.fixture
def site(app):
    """The address of the test's app. No worker runs: call `run_waiting_jobs()` in its place."""
    with serving(app) as address:
        yield address


@pytest.fixture
def visitors(browser):
    """Opens browser windows, and fails the test if any of them logged an error."""
    opened = []

    def open_window(address, **options):
        opened.append(Visitor(browser.new_context(base_url=address, viewport=DESKTOP, **options)))
        return opened[-1].page

    yield open_window
    for visitor in opened:
        visitor.context.close()
    assert [error for visitor in opened for error in visitor.errors] == []


@pytest.fixture
def page_of(app, site, visitors, client_of):
    """A Playwright page that is signed in as someone."""

    def signed_in(user, **options):
        page = visitors(site, **options)
        name = app.config["SESSION_COOKIE_NAME"]
        if user:
            cookie = client_of(user).get_cookie(name)
            page.context.add_cookies([{"name": name, "value": cookie.value, "url": site}])
        return page

    return signed_in
