"""The real server and a real browser. The aid behind them is the real supervisor, on a simulated clock."""

import socket
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from footwise.cues import Cue, CueKind, Mode, Reason
from footwise.device.controls.buttons import Action
from footwise.device.faults import Fault
from footwise.device.processes.messages import Ended
from footwise.device.processes.watcher import ViewSender
from footwise_tools.trying.watch.launch import serving
from footwise_tools.trying.watch.legend import ACTION_WORDS
from tests.edge.fieldlog import made_up
from tests.rig.desk import Desk
from tests.tools.browser import announced, audit, is_dark, new_page, swipe

MARKUP = "<b id=leaked>Path, clear for 6 metres."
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


class Watched(Desk):
    def __init__(self, folder, monkeypatch, served, page):
        super().__init__(folder, monkeypatch, watch=served.ends)
        self.page, self.sends_views, self.answer = page, True, MARKUP
        self.controls, self._views = self.aid.controls, ViewSender(served.ends.views)
        self.run(0.2)  # until it is ready, so that no press can come before that
        page.goto(served.url)
        self.run_until(page.locator("#view img").is_visible)

    def run_until(self, holds):
        give_up_s = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < give_up_s, self.page.inner_text("main")
            self.run(0.04)  # on a clock of its own, so that a busy machine does not look like a stalled page
            if self.sends_views:
                result = replace(made_up.result_at(8.0), t_s=time.monotonic())
                self._views.send(made_up.PICTURE, result, made_up.CAMERA)
            self.page.wait_for_timeout(30)

    def shows(self, selector, words):
        self.run_until(lambda: words in self.page.inner_text(selector))


@pytest.fixture
def watch(tmp_path, monkeypatch, pi):
    with ExitStack() as opened:

        def open_page(*size_px, **options):
            served, page = (
                opened.enter_context(serving(0)),
                opened.enter_context(new_page(*size_px, **options)),
            )
            page.on("pageerror", lambda error: pytest.fail(str(error)))
            desk = opened.enter_context(closing(Watched(tmp_path, monkeypatch, served, page)))
            return desk, page, served

        yield open_page


def test_by_keyboard_every_button_gets_an_answer_that_is_announced_and_kept(watch):
    desk, page, _ = watch()
    page.keyboard.press("2")
    desk.shows("#reply", "Volume 8 of 9.")
    page.keyboard.press("5")
    page.keyboard.press("5")
    desk.shows("#reply", MARKUP)
    for key in (*["Tab"] * 4, "Space"):
        page.keyboard.press(key)
    desk.shows("#reply", "Crossing mode.")
    desk.cue = Cue(CueKind.UNSURE, 0, 1, reason=Reason.DARK)
    desk.shows("#said", "Too dark.")
    assert "Crossing mode." in page.inner_text("#reply")
    assert announced(page, "log")[-4:] == ["Volume 8 of 9.", MARKUP, page.inner_text("#reply"), "Too dark."]
    assert announced(page, "status") == ["Unsure (too dark)"]
    assert page.get_by_role("list", name="Key to the picture").get_by_role("listitem").count() == 7
    assert page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert is_dark(page) == (scheme == "dark") and audit(page) == []
    page.emulate_media(media="print")
    assert not is_dark(page) and page.pdf().startswith(b"%PDF")


def test_the_cue_that_is_shown_is_the_one_that_the_wearer_gets(watch):
    desk, page, _ = watch()
    for desk.cue, words in [
        (Cue(CueKind.STEER, 0, 1, -0.5), "Steer ahead"),
        (Cue(CueKind.STOP, 0, 2, reason=Reason.OBSTACLE, quiet=True), "Quieted stop (obstacle)"),
        (Cue(CueKind.STOP, 0, 4, reason=Reason.DROP, words="Drop"), "Stop (ground drops): “Drop”"),
        (Cue(CueKind.NEUTRAL, 0, 5, reason=Reason.DROP, quiet=True), "Soft reminder (ground drops)"),
        (Cue(CueKind.NEUTRAL, 0, 6, reason=Reason.UNSEEN), "Neutral tick (near ground not seen yet)"),
        (Cue(CueKind.STEER, 0, 3, -20.0), "Steer left"),
    ]:
        desk.shows("#cue", words)
    assert "The stop is quieted." in announced(page, "log")
    desk.press(Action.MUTE)
    desk.shows("#cue", "Muted")
    desk.cue = None
    desk.shows("#cue", "No guidance")
    desk.sends_views = False
    desk.run_until(lambda: "No picture" in page.inner_text("#cue") and page.locator("#view img").is_hidden())


def test_by_touch_a_tap_presses_and_a_swipe_only_scrolls(watch):
    desk, page, _ = watch(360, 640, has_touch=True, is_mobile=True)
    button = page.get_by_role("button", name="1 Crossing")
    button.scroll_into_view_if_needed()
    box, scrolled_px = button.bounding_box(), page.evaluate("scrollY")
    swipe(page, box["x"] + 40, box["y"] + 40, 120)
    ends_s = desk.now_s + 1
    desk.run_until(lambda: desk.now_s > ends_s)
    assert desk.controls.mode is Mode.WALK and page.evaluate("scrollY") > scrolled_px + 50
    button.tap()
    desk.shows("#reply", "Crossing mode.")


def test_at_400_percent_each_button_shares_the_screen_with_its_answer_and_nothing_moves(watch):
    desk, page, _ = watch(320, 200)
    places = "[...document.querySelectorAll('button, h2, dt')].map(part => part.offsetTop)"
    before = page.evaluate(places)
    page.locator("#reply").focus()
    for _ in range(page.locator("button").count()):
        page.keyboard.press("Tab")
        button, reply = (page.locator(selector).bounding_box() for selector in (":focus", "#reply"))
        assert reply["y"] >= 0 and reply["y"] + reply["height"] <= button["y"] + 1 < 200 - 24
    desk.press(Action.STATUS)
    desk.cue, desk.sends_views = Cue(CueKind.STOP, 0, 1, 40.0, reason=Reason.HEAD_HEIGHT), True
    desk.shows("#cue", "head height")
    assert page.evaluate(places) == before
    desk.sends_views = False
    desk.shows("#cue", "No picture")
    assert page.evaluate(places) == before and page.evaluate("document.documentElement.scrollWidth") <= 320


def test_ending_the_aid_takes_a_second_yes_and_never_powers_the_computer_off(watch):
    desk, page, _ = watch()
    button = page.get_by_role("button", name="end the aid")
    button.click()  # the browser's question is dismissed
    assert page.locator("button.down").count() == 0
    page.on("dialog", lambda question: question.accept())
    page.evaluate("document.querySelector('[data-name=status]').dataset.holdS = 3600")
    button.click()
    desk.shows("#said", "Let go to shut down.")
    page.evaluate("setDown(groups[4], false)")  # the aid's clock is not the browser's
    desk.run_until(lambda: desk.controls.shuts_down)
    assert not desk.aid.powers_off


@pytest.mark.parametrize(
    ("ended", "words"),
    [
        (Ended(is_final=True), "The recording has ended."),
        (Ended(Fault.VISION, "No space left on device.", True), "stopped for an error. No space left"),
        (None, "stopped from its terminal"),
        ("crash", "ended unexpectedly"),
        ("another page", "opened somewhere else"),
        ("server", "The connection was lost"),
    ],
)
def test_each_ending_is_named(watch, ended, words):
    desk, page, served = watch()
    if ended == "crash":
        served.server.stdin.close()
        served.server.stdin = None
    elif ended == "server":
        served.server.kill()
    elif ended == "another page":
        page.context.browser.new_page().goto(served.url)
    else:
        desk.aid.vision.ended = ended
        desk.aid.outputs.finish = lambda *_: None
        desk.aid.say_goodbye("")
    page.get_by_role("log").get_by_text(words).wait_for()
    assert words in page.inner_text("#reply")


def test_every_action_has_words():
    assert ACTION_WORDS.keys() == set(Action)


def test_a_port_in_use_a_missing_file_and_a_missing_extra_each_get_one_line(footwise, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = footwise("run", "usb", "--watch", "--port", taken.getsockname()[1])
    assert result.stderr.endswith("is in use; give another with --port.\n")
    assert "does not exist" in footwise("run", tmp_path / "absent.mp4", "--watch").stderr
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    assert footwise("run", "usb", "--watch").stderr.endswith('pip install ".[watch]"\n')
