import html
import re
from dataclasses import replace

import pytest

from footwise.cues import State
from footwise.fieldlog.schema import Bookmark, Control, FaultChange, Health, StateChange, Timing, TrialEnd
from footwise.fieldlog.trial import start_trial
from footwise.settings.log import TrialSettings
from footwise_tools.logs.report import walks
from tests.edge.fieldlog import made_up
from tests.edge.fieldlog.made_up import write_live_walk, write_walk
from tests.tools.browser import audit, check_for_low_vision, opened

MARKUP = '"><b id=leaked>&amp; {{ 7 * 7 }}'


def rows_of(page, caption):
    table = page.split(f"<caption>{caption}")[1].split("</table>")[0]
    rows = re.findall(r'<tr><th scope="row">.*?</tr>', table, re.DOTALL)
    return [[html.unescape(cell) for cell in re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row)] for row in rows]


@pytest.fixture(scope="module")
def report(tmp_path_factory, footwise):
    """100 s in which vision is down for 10 s, then a second walk whose log breaks off."""
    folder = tmp_path_factory.mktemp("report")
    trial = start_trial(TrialSettings(participant=MARKUP, route="A", block_s=20), 1000.0, 20.0)
    events = [trial, TrialEnd(1060.0, "button"), Bookmark(1039.0, MARKUP), Timing(1003.0, "sound", 21.0)]
    events += [FaultChange(1060.5, "vision", detail=MARKUP), FaultChange(1070.0, "vision", False)]
    events += [Control(1080.0, "mute", "on"), Control(1085.0, "mute", "off")]
    events += [Health(1000.0 + t_s, 90.0 - t_s / 10, 50.0 + t_s / 5) for t_s in range(0, 101, 2)]
    lives = [[1000 + step / 4 for step in steps] for steps in (range(241), range(280, 401))]
    write_live_walk(folder / "log", lives, events, pictures="marks")
    segment = write_walk(folder / "log", 1, fps=1, source=MARKUP) / "00000.mcap"
    segment.write_bytes(
        segment.read_bytes().rpartition(b"zstd")[0].rpartition(b"zstd")[0].rpartition(b"zstd")[0]
    )
    segment.parent.rename(folder / "log" / f"z{MARKUP}")
    (folder / "seen.csv").write_text(
        "time,event,note\n25,contact,<i id=leaked>\n45,contact,\n50,contact,\n90,veer,"
    )
    result = footwise(
        "report", folder / "log", "--out", folder / "report.html", "--observer", folder / "seen.csv"
    )
    assert result.exit_code == 0
    return folder / "report.html"


def test_the_summary_and_the_tables_add_up(report):
    page = report.read_text()
    for sentence in (
        "guiding for 81% of the time, and was unsure for 9%. Its main reason was: too dark.",
        "For 10% of the time the log has no frames",
        "It gave 9 steering cues, 9 notices, 0 edge cues and 9 stop warnings.",
        "muted for 5.0 s",
        "It had 1 fault.",
        "The battery went from 90% to 80%.",
        "Walk 2 has an incomplete log.",
    ):
        assert sentence in page
    assert rows_of(page, "Cue rates")[0] == ["Steering", "9", "6.00", "18.0 s", "20%"]
    assert rows_of(page, "What it gave notice of") == [["something at head height", "9", "9.0 s", "10%"]]
    assert rows_of(page, "Why it was unsure") == [["too dark", "9", "9.0 s", "10%"]]
    assert ["From capture to sound", "21.0", "21.0", "21.0", "1"] in rows_of(page, "Delays")
    timeline = rows_of(page, "Timeline of walk 1")
    assert [sum(float(row[column]) for row in timeline) for column in (1, 2, 3)] == [10, 81, 9]
    assert ["1.0 s before", "stop (obstacle)", "1.0 s"] in rows_of(page, "Cues around mark 1")
    assert page.count("A picture from the head camera") == 3


def test_the_arms_are_compared(report):
    page = report.read_text()
    contacts = rows_of(page, "The two arms")[0]
    assert contacts[0] == "Observed: contact"
    assert sorted([contacts[1:3], contacts[3:5]]) == [["1", "3.00"], ["2", "6.00"]]
    assert "where the log has no frames: 1." in page


def test_in_a_browser_it_is_offline_accessible_and_keeps_text_as_text(report):
    with opened(report) as page:
        assert page.locator("#leaked").count() == 0
        assert f"Note: {MARKUP}" in page.inner_text("main")
        assert (
            page.get_by_role("img", name="Plot").count()
            == page.locator("figure + details table").count()
            >= 3
        )
        page.locator("nav a").last.focus()
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.tagName") == "SUMMARY":
                break
        page.keyboard.press("Enter")
        assert page.get_by_role("table", name="Timeline of walk 1").is_visible()
        page.set_viewport_size({"width": 320, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert audit(page) == []
        page.evaluate("document.querySelector('img').removeAttribute('alt')")
        assert "image-alt" in [rule for rule, _ in audit(page)]


def test_the_report_opens_with_a_verdict_and_suits_low_vision(report):
    with opened(report) as page:
        assert "may have misled a walker here: 4 mishaps seen by the observer" in page.inner_text(".verdict")
        assert page.inner_text(".subject").startswith("2 walks, from walk-00001")
        assert page.locator(".opening img").bounding_box()["y"] < 300
    check_for_low_vision(report)


def test_past_its_limits_the_report_keeps_the_tables_and_says_so(tmp_path, footwise, monkeypatch):
    monkeypatch.setattr(walks, "MOST_WALKS_DRAWN", 0)
    monkeypatch.setattr(walks, "MOST_MARKS_PICTURED", 0)
    write_walk(tmp_path / "log", 3, [Bookmark(1.0)])
    footwise("report", tmp_path / "log", "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<img" not in page and "<svg" not in page
    assert page.count("Only the") == 2
    assert len(rows_of(page, "Timeline")) == 3


def test_the_report_is_private_and_never_replaces_the_log(tmp_path, report, footwise):
    assert report.stat().st_mode & 0o777 == 0o600
    segment = write_walk(tmp_path, 1) / "00000.mcap"
    before = segment.read_bytes()
    assert footwise("report", tmp_path, "--out", segment).exit_code == 1
    assert segment.read_bytes() == before


def cards_of(page):
    cards = re.findall(r'<li id="event-.*?</ul></li>', page, re.DOTALL)
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", card)).split()) for card in cards]


def test_a_lesson_lists_its_events_with_the_observers_notes_among_them(tmp_path, footwise):
    write_walk(tmp_path / "log", 13, [Control(4.5, "mute", "on")], pictures="walk")
    (tmp_path / "seen.csv").write_text("time,note\n0:09,halted at once\n")
    footwise("report", tmp_path / "log", "--out", tmp_path / "a.html", "--observer", tmp_path / "seen.csv")
    page = (tmp_path / "a.html").read_text()
    notice, doubt, stop, note = cards_of(page)
    assert notice.startswith("0:04.0 Notice: something at head height It was to the right.")
    assert doubt.startswith("0:05.0 Unsure: too dark This lasted 1.0 s.")
    assert ["muted" in card for card in (notice, doubt, stop)] == [False, True, False]
    assert "The wearer walked straight through 1 of 1 stop." in page
    assert stop.endswith("through it, by the aid's own tracking. 0:08.0 to 0:09.0: stop (obstacle)")
    assert "“halted at once”" in note
    assert "stop (obstacle)" in note
    assert "under a stop for 8% of the time" in page
    assert page.count('alt="The view at') == 1 + 4
    assert "People are blurred" in page
    assert "Silent trial" not in page


def test_a_stop_that_sounds_in_doubt_is_not_the_reason_for_the_doubt(tmp_path, footwise, monkeypatch):
    def in_doubt(t_s):
        result = usual(5.0 if t_s < 1 else 8.0)
        return replace(result, t_s=t_s, state=State.UNSURE)

    usual = made_up.result_at
    monkeypatch.setattr(made_up, "result_at", in_doubt)
    write_walk(tmp_path / "log", 4)
    footwise("report", tmp_path / "log", "--out", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert "Its main reason was: too dark." in page
    assert [row[0] for row in rows_of(page, "Why it was unsure")] == ["too dark"]
    assert [change.reason for change in made_up.read_walk(tmp_path / "log", StateChange)[1]] == ["dark"]
