"""Fixtures that open a page in a real browser."""

import os
import shutil

import pytest

from tests.support import require

PHONE = {"width": 360, "height": 740}
OFFLINE = [
    "--disable-gpu", "--disable-quic", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


def fits_its_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            # The shell is the same engine without the browser's own windows, which cost far more.
            executable_path=shutil.which("chromium-headless-shell") or require("chromium"),
            args=OFFLINE,
            chromium_sandbox=os.geteuid() != 0,
        )


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, which must then load nothing else and raise no error."""
    trouble, pages = [], []

    def open_page(html, **options):
        path = tmp_path / "page.html"
        path.write_bytes(html)
        page = browser.new_page(**options)
        pages.append(page)
        page.set_default_timeout(120_000)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or trouble.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble
