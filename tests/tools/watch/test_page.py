"""The real server and a real browser. The test plays the aid's two processes, with their own classes."""

import socket
import sys
import time
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from footwise.device.controls.buttons import Action
from footwise.device.processes.watcher import ViewSender, Watcher
from footwise_tools.watch.launch import serving
from footwise_tools.watch.legend import ACTION_WORDS
from tests.edge.fieldlog import made_up
from tests.tools.report.browser import audit, new_page

MARKUP = "<b id=leaked>All is working."
SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def served():
    with serving(0) as page:
        yield page


def get(served, target, **headers):
    address = urlsplit(served.url)
    connection = HTTPConnection(address.netloc, timeout=60)
    own = {"token": address.query, "host": address.netloc}
    connection.request("GET", target.format(**own), headers={k: v.format(**own) for k, v in headers.items()})
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response, body


@pytest.mark.parametrize(
    ("target", "headers"),
    [
        ("/", {}),
        ("/elsewhere", {}),
        ("/?token=", {}),
        ("/?{token}x", {}),
        ("/?token=%C3%A9%FF", {}),
        ("/live", SOCKET | {"Origin": "http://{host}"}),
        ("/?{token}", {"Host": "localhost.example"}),
        ("/?{token}", {"Origin": "http://other.example"}),
        ("/live?{token}", SOCKET),
        ("/live?{token}", SOCKET | {"Origin": "http://127.0.0.1:1"}),
        ("/live?{token}", SOCKET | {"Host": "other.example", "Origin": "http://other.example"}),
    ],
)
def test_a_request_without_the_token_or_from_another_site_gets_nothing(served, target, headers):
    response, body = get(served, target, **headers)
    assert (response.status, body) == (403, b"")


def test_it_answers_through_a_tunnel_on_loopback_alone_and_leaves_nothing_behind(served):
    response, body = get(served, "/?{token}", Host="localhost:9000")
    assert b"Footwise, live" in body
    assert (response.getheader("Cache-Control"), response.getheader("Set-Cookie")) == ("no-store", None)
    assert get(served, "/live?{token}", **SOCKET, Origin="http://{host}")[0].status == 101
    server = psutil.Process(served.server.pid)
    assert {link.laddr.ip for link in server.net_connections()} == {"127.0.0.1"}
    assert served.url.partition("=")[2] not in " ".join([*server.cmdline(), *server.environ().values()])


class Aid:
    def __init__(self, ends, page):
        self.watcher, self._views, self._page = Watcher(ends.control), ViewSender(ends.views), page
        self.result, self.is_guiding, self.actions = made_up.result_at(8.0), True, []

    def run_until(self, holds):
        give_up_s = time.monotonic() + 30
        while not holds():
            now_s = time.monotonic()
            assert now_s < give_up_s, self.actions
            # On a clock of its own, so that a busy machine does not look like a page that has stalled.
            self.actions += self.watcher.actions(0.0)
            self.watcher.post(MARKUP, self.is_guiding)
            if self.result:
                self._views.send(made_up.PICTURE, replace(self.result, t_s=now_s), made_up.CAMERA)
            self._page.wait_for_timeout(30)


def test_by_keyboard_alone_it_shows_the_cue_and_works_the_buttons(served):
    with new_page() as page:
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(served.url)
        aid, cue = Aid(served.ends, page), page.get_by_role("status")
        aid.run_until(
            lambda: cue.inner_text() == "Stop (obstacle)" and page.locator("#view img").is_visible()
        )
        aid.run_until(lambda: page.inner_text("#status") == MARKUP)

        for key in ("2", "5", "5", *["Tab"] * 4, "Space", "Tab", "Tab", "Enter", *["Tab"] * 4, "Enter"):
            page.keyboard.press(key)
        expected = [Action.LOUDER, Action.ASK, Action.LOUDER, Action.QUIETER, Action.TALK]
        aid.run_until(lambda: len(aid.actions) >= len(expected))
        assert aid.actions == expected
        for name in ("3 Quieter", "2 Louder"):  # a pointer's click is one press
            page.get_by_role("button", name=name).click()
        aid.run_until(lambda: aid.actions[len(expected) :] == [Action.QUIETER, Action.LOUDER])

        assert audit(page) == []
        page.set_viewport_size({"width": 320, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        aid.is_guiding = False
        aid.run_until(lambda: cue.inner_text() == "No guidance")
        aid.result = None
        aid.run_until(lambda: "No picture" in cue.inner_text() and page.locator("#view img").is_hidden())
        assert page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]
        assert problems == []


def test_every_action_has_words():
    assert ACTION_WORDS.keys() == set(Action)


def test_a_port_in_use_a_missing_file_and_a_missing_extra_each_get_one_line(footwise, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = footwise("run", "usb", "--watch", "--port", taken.getsockname()[1])
    assert result.stderr.endswith("is in use; give another with --port.\n")
    assert "does not exist" in footwise("run", tmp_path / "absent.mp4", "--watch").stderr
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    assert footwise("run", "usb", "--watch").stderr.endswith('pip install ".[watch]"\n')
