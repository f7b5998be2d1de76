"""Every card of a review and of a field report, checked against the JSON lines of the same frames."""

import html
import json
import random
import re
import shutil
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from footwise import Core, Cue, CueKind, Reason
from footwise_tools.logs.words import reason_words
from tests.tools.trying.walks import street

TIME = r"(\d+:\d\d\.\d)"
ROUNDING_S = 0.051
FITS = {
    "drop": {"drop", "stairs", "path_ends"},
    "obstacle": {"obstacle", "head_height", "passing", "path_ends"},
}


def seconds(clock):
    minutes, rest = clock.split(":")
    return 60 * int(minutes) + float(rest)


def side(angle_deg):
    return "straight ahead" if abs(angle_deg) <= 4 else "to the right" if angle_deg > 0 else "to the left"


def words_of(line):
    words = {"none": "on course", "neutral": "neutral tick", "clear": "all clear"}.get(
        line["cue"], line["cue"]
    )
    if line["cue_deg"] is not None:
        words += (
            f", free {side(line['cue_deg'])}"
            if line["cue"] == "stop"
            else f" {side(line['cue_deg']).split()[-1]}"
        )
    return words + (f" ({reason_words(line['reason'])})" if line["reason"] else "")


def cards_of(path):
    for card in re.findall(r'<li id="event-.*?</ul></li>', html.unescape(path.read_text()), re.DOTALL):
        time, title = re.search(rf"<h\d>{TIME} (.*?)</h\d>", card).groups()
        listed = re.findall(r"<li>(.*?)</li>", card)
        yield seconds(time), title, re.search("<p>(.*?)</p>", card)[1], listed


def check_card(lines, t_s, title, text, listed):
    def between(from_s, to_s):
        return [line for line in lines if from_s <= line["t"] <= to_s]

    def near(at_s):
        return between(at_s - ROUNDING_S, at_s + ROUNDING_S)

    spells = [re.fullmatch(rf"{TIME} to {TIME}: (.*)", line) for line in listed if "more changes" not in line]
    assert spells
    for from_s, to_s, words in ((seconds(one[1]), seconds(one[2]), one[3]) for one in spells):
        assert words in map(words_of, near(from_s))
        assert {*map(words_of, between(from_s + ROUNDING_S, to_s - ROUNDING_S))} <= {words}
    if len(spells) == len(listed):
        assert [one[2] for one in spells[:-1]] == [one[1] for one in spells[1:]]  # none is dropped
    kind, _, subject = title.partition(": ")
    if kind in ("Stop", "Edge", "Notice", "Unsure", "Fault"):
        own = [
            line for line in between(t_s - ROUNDING_S, seconds(spells[-1][2])) if line["cue"] == kind.lower()
        ]
        reasons = subject.split(", then ")
        assert set(reasons) <= {reason_words(line["reason"]) for line in own}
        places = re.findall(
            rf"(?:It|At {TIME} \((.*?)\) it) was (to the \w+|straight ahead)(?:, with room (.*?))?\.", text
        )
        for time, reason, thing, room in places:
            assert any(
                reason_words(line["reason"]) == (reason or reasons[0])
                and side(line["hazard_deg" if kind == "Stop" else "cue_deg"]) == thing
                and (not room or side(line["cue_deg"]) == room)
                for line in near(seconds(time) if time else t_s)
                if line["cue"] == kind.lower()
            )
    elif subject.startswith("labelled"):
        from_s, to_s = map(seconds, re.findall(TIME, text)[:2])
        warned = any(
            line["cue"] in ("stop", "edge", "notice")
            and line["reason"]
            in FITS[subject.split()[1]] | {"person" * (line["cue"] == "stop" and "obstacle" in subject)}
            for line in between(from_s - 1, max(to_s - 0.8, from_s + 0.5))
        )
        led_on = "none" in [line["cue"] for line in between(to_s - 1, to_s - 0.3)]
        assert kind == ("Missed" if not warned else "Warned, then on course" if led_on else "Warned")
        assert ("warned of it in time" in text, "In the last second" in text) == (warned, led_on)
        for words, time in re.findall(rf"(?:: |aid said )([^:]*?) at {TIME}\.", text):
            assert words in map(words_of, near(seconds(time)))
    elif kind == "Observed":
        said = words_of(between(0, t_s)[-1])
        assert f"At that moment the aid said: {said}." in text and listed[-1].endswith(said)
    else:
        assert kind == "Halt with no warning" and any("on course" in line for line in listed)
    return kind


def check_pages(footwise, folder, labels, contacts_s):
    video, lines_path = folder / "walk.mp4", folder / "walk.jsonl"
    (folder / "walk.csv").write_text(f"from_s,to_s,label\n{labels}")
    (folder / "seen.csv").write_text("time,event\n" + "".join(f"{t_s},contact\n" for t_s in contacts_s))
    for command in (
        ("run", video, "--jsonl", lines_path, "--log", folder / "log"),
        ("evaluate", video, "--html", folder / "review.html"),
        ("report", folder / "log", "--observer", folder / "seen.csv", "--out", folder / "report.html"),
    ):
        assert footwise(*command).exit_code == 0
    lines, kinds = [json.loads(line) for line in lines_path.read_text().splitlines()], []
    for page in "review.html", "report.html":
        cards = list(cards_of(folder / page))
        kinds += [check_card(lines, *card) for card in cards]
        begun_s = [next(run)["t"] for cue, run in groupby(lines, lambda line: line["cue"]) if cue == "stop"]
        assert all(
            any(abs(t_s - card[0]) < ROUNDING_S and "Stop" in card[1] for card in cards) for t_s in begun_s
        )
    return kinds


@pytest.mark.parametrize("seed", range(2))
def test_every_card_agrees_with_the_json_lines_whatever_the_cues(footwise, tmp_path, monkeypatch, seed):
    chance, script, serial = random.Random(seed), [], 0
    while len(script) < 30 * street.FPS:
        kind, serial = (
            CueKind(chance.choice(["none", "none", "stop", "stop", "clear", "notice", "steer"])),
            serial + 1,
        )
        for _ in range(chance.randint(1, 2)):  # a cue may change its reason and its side as it goes on
            warns, angles_deg = kind in ("stop", "notice"), [-30.0, -0.5, 6.0, 25.0]
            reason = Reason(chance.choice(["obstacle", "drop", "person"])) if warns else None
            direction_deg = chance.choice(angles_deg) if warns or kind == "steer" else None
            hazard_deg = chance.choice(angles_deg) if kind == "stop" else None
            script += [Cue(kind, 0, serial, direction_deg, 0, reason, hazard_deg)] * chance.randint(3, 12)
    real_step = Core.step

    def step(core, frame):
        core.result = getattr(core, "result", None) or real_step(core, frame)
        cue = replace(script[round(frame.t_s * street.FPS)], t_s=frame.t_s)
        return replace(core.result, t_s=frame.t_s, cue=cue)

    monkeypatch.setattr(Core, "step", step)
    street.film(
        tmp_path / "walk.mp4", [(k / street.FPS, np.full((72, 128, 3), 99, np.uint8)) for k in range(450)]
    )
    labels = "".join(f"{t_s},{t_s + 2.5},{chance.choice(list(FITS))}\n" for t_s in range(2, 27, 3))
    kinds = check_pages(footwise, tmp_path, labels, np.arange(1.5, 29, 2.1).round(1) + 0.01)
    assert {"Stop", "Notice", "Observed", "Warned"} <= set(kinds) and len(kinds) > 40


@pytest.mark.parametrize(
    ("name", "labels", "contact_s"),
    [("snowy-campus", "13,15.5,obstacle\n", 15.5), ("kerb-and-pole", "2,3,drop\n", 3.01)],
)
def test_every_card_of_a_real_walk_agrees_with_its_json_lines(
    footwise, tmp_path, real_data, name, labels, contact_s
):
    shutil.copy(real_data / "walks" / f"{name}.mp4", tmp_path / "walk.mp4")
    assert "Observed" in check_pages(footwise, tmp_path, labels, [contact_s])
