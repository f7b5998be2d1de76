"""Opens a page in the system's Chromium, offline, and audits it with axe-core (see `make test`)."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

AXE = Path(__file__).parents[3] / ".venv/node_modules/axe-core/axe.min.js"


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


def axe_violations(html_path):
    with opened(html_path) as page:
        return audit(page)
