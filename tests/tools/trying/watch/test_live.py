"""The whole aid with its page open."""

import re
import sys

import pytest

from footwise.device.processes.watcher import WATCHED_WORDS
from footwise.fieldlog.reader import find_walks
from footwise.fieldlog.schema import Control
from tests.rig.sound_server import IS_INSTALLED, SKIP_REASON, wait_for
from tests.rig.wearable import Wearable
from tests.tools.browser import new_page

pytestmark = [
    pytest.mark.realtime,
    pytest.mark.skipif(not IS_INSTALLED, reason=SKIP_REASON),
]


def watch(aid, page, *arguments):
    aid._command = lambda *_: [
        *(sys.executable, "-c", "from footwise_tools.cli import main; main()", "run", *map(str, arguments)),
        *("--watch", "--port", "0", "--config", str(aid.folder / "aid.toml")),
    ]
    aid.start(ready=False)
    page.goto(wait_for(lambda: re.search(r"http\S+", aid.journal()), 60.0)[0], timeout=60_000)
    page.locator("#view img").wait_for(timeout=60_000)


def test_cues_go_on_past_a_stalled_browser_or_server_and_the_page_can_end_the_aid(tmp_path):
    with Wearable(tmp_path, motors="none") as aid, new_page() as page:
        watch(aid, page, "usb", "--log", tmp_path / "log", "--jsonl", tmp_path / "cues.jsonl")
        aid.wait_to_hear(WATCHED_WORDS)
        page.keyboard.press("1")
        aid.wait_to_hear("Crossing mode")

        def lines():
            return next(tmp_path.glob(".cues.*")).read_bytes().count(b"\n")

        (server,) = [
            child for child in aid.processes() if "footwise_tools.trying.watch.server" in child.cmdline()
        ]
        page.keyboard.down("3")  # held, this would mute
        page.evaluate("() => { for (const end = Date.now() + 1500; Date.now() < end; ); }")
        page.keyboard.up("3")
        server.suspend()
        count = lines()
        wait_for(lambda: lines() > count + 60, 30.0)  # more views than the socket holds
        page.get_by_text("No news from the aid").wait_for()
        server.resume()

        page.on("dialog", lambda question: question.accept())
        page.get_by_role("button", name="end the aid").press("Enter")
        page.get_by_role("log").get_by_text("was ended with the status button").wait_for()
        assert aid.process.wait(20) == 0
        assert not server.is_running()
    assert not (tmp_path / "powered off").exists()
    controls = [one for one in find_walks(tmp_path / "log")[0].records() if isinstance(one, Control)]
    assert [one.value for one in controls if one.name in ("mute", "volume")][2:] == []
