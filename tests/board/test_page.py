"""The page in a real browser, offline."""

import shlex
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import Repo

CHROMIUM = shutil.which("chromium")
HOSTILE = """<img src=x onerror=alert(1)></script><script>alert(2)</script> "q" `<b>` {{ 7*7 }} """ + "W" * 90
SETTINGS = '[pipeline]\nunits = "parts/*"\n[[pipeline.stages]]\nname = "draft"\nmakes = ["draft.md"]\n'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture
def page():
    """Fails on a dialog, an error, or a request for anything but the page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, faults = browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"]), []
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url.endswith("board.html") or faults.append(request))
        yield page
        browser.close()
    assert faults == []


def show(page, folder, **options):
    folder.ok("board", "--html", "board.html", **options)
    page.goto((folder.path / "board.html").as_uri())


def test_every_part_keeps_text_as_text_on_a_phone_and_in_the_dark(project, page):
    project.write("shiftkit.toml", SETTINGS)
    project.write("parts/one/draft.md", "A draft")
    project.ok("relay", *(word for flag in ("--goal", "--next", "--done", "--fact") for word in (flag, HOSTILE)))
    project.ok("capture", "--pitfall", f"Mind {HOSTILE}")
    project.ok("ask", HOSTILE, "--option", HOSTILE, "--option", "No")
    project.ok("rule", "add", HOSTILE)
    project.ok("offer", "--summary", HOSTILE, "--to", "codex", "--acceptance", "Done")
    project.ok("spend", "authorize", "--limit", "40", "--unit", "USD", "--quote", "up to 40")
    project.commit()
    project.ok("night", "run", "--command", "echo x >>app.py", "--rounds", "1")
    page.set_viewport_size({"width": 360, "height": 740})
    show(page, project)
    for part in ("#waiting", "#projects", ".steps", ".handoffs", ".timeline", ".told"):
        assert "<img src=x onerror=alert(1)></script>" in page.text_content(part), part
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert "{{ 7*7 }}" in page.inner_text(".steps")
    assert "kept" in page.inner_text(".rounds")
    assert page.inner_text(".figure") == "0 / 40 USD"
    assert page.inner_text(".pipeline td.good") == "done"
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    colours = "[getComputedStyle(document.body).color, getComputedStyle(document.body).backgroundColor]"
    ink, paper = page.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    assert not {ink, paper} & set(page.evaluate(colours))


def test_the_keyboard_filters_the_notes_and_copies_the_command_that_retires_one(project, page):
    project.ok(
        "relay", "--pitfall", "`LIMIT` in `app.py` is 500", "--fact", "网关会分页", "--fact", "**Tax** is per line"
    )
    project.write("app.py", "LIMIT = 200\n")
    project.commit()
    show(page, project)
    assert page.locator(".steps, .handoffs, .rounds, .spending, .pipeline, .branches, #waiting").count() == 0
    notes = page.locator(".told details:visible")
    page.keyboard.press("/")
    page.keyboard.type("LINE tax")
    assert (notes.count(), page.inner_text("output")) == (1, "1 / 3")
    assert "Tax is per line" in notes.inner_text()
    page.fill("[type=search]", "分页")
    assert "网关会分页" in notes.inner_text()
    page.fill("[type=search]", "")
    for key in ("Tab", "Space", "Tab", "Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert "outdated" in notes.inner_text() and "just now" in notes.inner_text()
    page.get_by_text("Copied").wait_for()
    above = Repo(project.path.parent)
    above.ok(*shlex.split(page.evaluate("navigator.clipboard.readText()"))[1:])
    show(page, above, env={"SHIFTKIT_LANG": "zh"})
    assert (notes.count(), page.inner_text("h1"), page.get_attribute("html", "lang")) == (2, "看板", "zh")
