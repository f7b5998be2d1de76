"""Opens a page in the system's Chromium, offline, and audits it with axe-core (see `make test`)."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

AXE = Path(__file__).parents[2] / ".venv/node_modules/axe-core/axe.min.js"
_SMALLEST_TEXT_PX = """Math.min(...[...document.querySelectorAll('main *')]
    .filter(part => part.innerText).map(part => parseFloat(getComputedStyle(part).fontSize)))"""
_OVERLAPPING_TICKS = """[...document.querySelectorAll('.x-ticks span + span')].filter(tick =>
    tick.getBoundingClientRect().left < tick.previousElementSibling.getBoundingClientRect().right).length"""


@contextmanager
def new_page(width_px=1100, height_px=800, **options):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": width_px, "height": height_px}, **options)
        browser.close()


@contextmanager
def opened(html_path, width_px=1100):
    with new_page(width_px, offline=True) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(html_path.as_uri())
        yield page
        assert [url for url in requests if not url.startswith("data:")] == [html_path.as_uri()]


def audit(page):
    """Every rule that is on by default, with every table unfolded."""
    if not AXE.is_file():
        pytest.skip("axe-core is not installed; `make test` gets it with npm")
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.evaluate(AXE.read_text())  # a page's own policy may forbid a script tag
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(result => result.violations)")
    return [(found["id"], found["nodes"][0]["html"][:200]) for found in violations]


def announced(page, role):
    """The words inside each live region of this role, from the browser's own accessibility tree."""
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    by_id = {node["nodeId"]: node for node in nodes}

    def words(node):
        if node.get("role", {}).get("value") == "StaticText":
            return [node["name"]["value"]]
        return [word for child in node.get("childIds", ()) if child in by_id for word in words(by_id[child])]

    def is_live(node):
        return any(
            p["name"] == "live" and p["value"]["value"] == "polite" for p in node.get("properties", ())
        )

    return [
        w
        for node in nodes
        if node.get("role", {}).get("value") == role and is_live(node)
        for w in words(node)
    ]


def swipe(page, x, y, up_px):
    """A finger that lands here and scrolls the page."""
    browser = page.context.new_cdp_session(page)
    for kind, moved_px in ("touchStart", 0), *(("touchMove", up_px * step / 8) for step in range(1, 9)):
        browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - moved_px}]})
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def is_dark(page):
    return page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 64")


def check_for_low_vision(html_path):
    """A page of results on a phone, at 400% zoom, in the dark and in print."""
    with new_page(320, 256, offline=True, has_touch=True) as page:
        page.goto(html_path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert (
            page.evaluate(_SMALLEST_TEXT_PX) >= 16 and page.locator("img[alt^=Plot], .plot img").count() == 0
        )
        assert page.evaluate(_OVERLAPPING_TICKS) == 0
        page.locator("summary").first.tap()
        assert page.locator("details[open] table").is_visible()
        page.keyboard.press("Enter")
        assert page.locator("details[open]").count() == 0
        tree = page.locator("main").aria_snapshot()
        assert tree.count('img "Plot') + tree.count('img "ROC') == page.locator(".plot").count() > 0
        for scheme in "dark", "light":
            page.emulate_media(color_scheme=scheme)
            assert is_dark(page) == (scheme == "dark") and audit(page) == []
        page.set_viewport_size({"width": 720, "height": 1000})
        page.emulate_media(media="print", color_scheme="dark")
        assert not is_dark(page) and page.pdf().startswith(b"%PDF")
        # Columns of a fixed height break just as pages do, and a script can see where.
        page.add_style_tag(content="main { columns: 1; column-fill: auto; height: 950px }")
        pieces = (
            "[...document.querySelectorAll('.events > li, figure')].map(part => part.getClientRects().length)"
        )
        assert max(page.evaluate(pieces)) == 1
