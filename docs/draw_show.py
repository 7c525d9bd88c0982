"""Makes docs/show.jpg from a real run:  .venv/bin/python -m docs.draw_show

It plays examples/bracket.toml, opens its show in Chromium, and stops a semi-final at its last
decisive hand.
"""

from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.browser import OFFLINE
from tests.support import ROOT, run


def main():
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        players = ROOT / "examples/bracket.toml"
        for arguments in (
            ["elimination", players, "--rounds", 1000, "--out", "run"],
            ["show", "run", "--html", "show.html"],
        ):
            run("bj-tourney", *arguments, cwd=folder).check_returncode()
        browser = playwright.chromium.launch(executable_path=which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.goto(Path(folder, "show.html").as_uri())
        page.wait_for_selector(".opening")
        while not page.locator(".race", has_text="Semi-final").count():
            page.keyboard.press("Space")
        for _ in range(6):  # three hands, each at its deal and at its end
            page.keyboard.press("Space")
        page.screenshot(path=ROOT / "docs/show.jpg", quality=88)


if __name__ == "__main__":
    main()
