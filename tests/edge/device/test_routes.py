"""Routes and lines on the wearable: the buttons' side on the desk rig, and vision's side with a real core."""

import errno
import json
import os
from concurrent.futures import wait

import pytest

from footwise.core import Core
from footwise.cues import Cue, CueKind, Mode, Reason
from footwise.device.controls.buttons import Action
from footwise.device.controls.route_menu import KEEPING_PICTURES, RECORDING_CUT
from footwise.device.faults import Fault
from footwise.device.processes.messages import Ended, RouteOrders, RouteReport
from footwise.device.processes.route_keeper import RouteKeeper
from footwise.output.signals import Signal
from footwise.records import Frame
from footwise.routes.file import read_route
from footwise.routes.store import RouteStore
from tests.rig import town
from tests.rig.desk import Desk


@pytest.fixture
def desk(tmp_path, monkeypatch, pi):
    (tmp_path / "choices.json").write_text(json.dumps({"crossing": True, "volume": 0.5}))  # as 0.1.0 saved it
    desk = Desk(tmp_path, monkeypatch).run(3)
    yield desk
    desk.close()


def press(desk, *actions):
    for action in actions:
        desk.press(action)
    return desk.aid.controls.reply


def report(desk, **fields):
    desk.reported = {"routes": RouteReport(**fields)}
    return desk.run(0.02)


def said(desk):
    return [words for _, words in desk.aid.outputs.transcript]


def end_vision(desk):
    desk.cue = None
    desk.aid.vision.child.outbox.append(Ended(Fault.VISION))
    desk.run(0.1)


def test_a_line_survives_neither_a_restart_of_the_aid_nor_one_of_vision(desk):
    assert desk.aid.controls.mode is Mode.WALK
    assert "Holding this line" in press(desk, Action.CROSSING)
    end_vision(desk)
    assert desk.aid.controls.mode is Mode.WALK and "Line lost. Crossing mode is off." in said(desk)
    assert "Cannot see" in press(desk.run(1), Action.CROSSING) and desk.aid.controls.mode is Mode.WALK


def test_a_line_that_ends_by_itself_is_felt_and_goes_back_to_the_mode_before(desk):
    press(desk, Action.HAZARDS, Action.CROSSING)
    desk.run(6).felt.clear()
    desk.reported = {"line_is_over": True}
    assert desk.run(3).aid.controls.mode is Mode.HAZARDS and desk.felt[0][1] is Signal.OFF


def test_a_route_is_chosen_started_and_ended_by_ear(desk):
    report(desk, installed=("Bakery", "Home"), in_sight="Home")
    assert press(desk, Action.ROUTES).startswith("Routes. Follow Home.")
    assert [press(desk, Action.LOUDER) for _ in range(2)] == ["Follow Bakery.", "Record a new route."]
    assert press(desk, Action.QUIETER, Action.MARK) == "Following Bakery."
    assert desk.run(0.1).aid.vision.child.inbox[-1].routes.follows == "Bakery"
    assert desk.aid.controls.volume == 0.5
    assert "Following Bakery." in press(report(desk, following="Bakery"), Action.STATUS)
    assert press(desk, Action.ROUTES, Action.MARK) == "The route has ended."
    assert desk.run(0.1).aid.vision.child.inbox[-1].routes.follows is None


def test_a_menu_that_is_left_open_gives_the_buttons_back(desk):
    press(desk, Action.ROUTES)
    assert "Volume" in press(desk.run(16), Action.LOUDER)
    assert "Volume" in press(desk, Action.ROUTES, Action.STATUS, Action.LOUDER)


def test_recording_says_that_it_keeps_pictures_and_that_it_was_cut(desk):
    assert KEEPING_PICTURES in press(desk, Action.ROUTES, Action.MARK)
    assert KEEPING_PICTURES in press(desk, Action.STATUS)
    assert press(desk, Action.MARK, Action.MARK) == "Waypoint 2."
    end_vision(desk)
    assert RECORDING_CUT in said(desk) and not desk.aid.controls.routes.orders.records


def test_a_new_vision_process_does_not_repeat_a_note(desk):
    for _ in range(2):
        report(desk, announcements=(("Kerb down", 3),))
    assert said(desk).count("Kerb down") == 1


def test_a_stop_interrupts_a_note(desk):
    note = "There is a door on your left with a brass handle and a step"
    report(desk, announcements=((note, 0),)).run(1)
    desk.cue, stopped_s = Cue(CueKind.STOP, 0, 1, reason=Reason.DROP), desk.now_s
    desk.run(0.1)
    before = desk.heard_share(note)
    assert desk.sounded[-1][1] is Signal.DROP and desk.sounded[-1][0] - stopped_s < 0.05
    assert 0.1 < before == desk.run(0.1).heard_share(note) < 0.5


class Vision:
    """The vision process's loop, which lets its threads catch up at every frame."""

    def __init__(self, folder):
        self.store, self.core = RouteStore(folder), Core(town.CAMERA, model=town.model())
        self.keeper, self.words = RouteKeeper(self.store, town.model(), town.CAMERA), []

    def walk(self, orders, moments):
        for moment in moments:
            result = self.core.step(
                Frame(moment.picture, moment.t_s, route=self.keeper.route(orders, moment.t_s))
            )
            report = self.keeper.report(orders, result, self.core.sighting)
            self.words += [words for words, _ in report.announcements]
            wait([threads.submit(int) for threads in (self.keeper._reader, self.keeper._writer)])
        return report


def test_a_recorded_route_is_kept_as_it_is_walked_then_offered_and_followed(tmp_path):
    vision, moments = Vision(tmp_path), town.guided()[1]
    vision.walk(RouteOrders(records=True, serial=1), moments[:100])
    vision.walk(RouteOrders(records=True, serial=1, waypoints=1), moments[100:-3])
    if_the_battery_were_pulled = read_route(vision.store.find("Route 1"))
    assert not if_the_battery_were_pulled.is_whole and len(if_the_battery_were_pulled.views) > 20
    vision.walk(RouteOrders(serial=2), moments[-3:])
    assert vision.words == ["Saved as Route 1."] and read_route(vision.store.find("Route 1")).is_whole

    vision, moments = Vision(tmp_path), town.repeated()[1]
    assert vision.walk(RouteOrders(), moments[:45]).in_sight == "Route 1"
    assert vision.words == ["Route 1 starts here. For routes, press mark three times."]
    assert vision.walk(RouteOrders("Route 1", serial=1), moments[45:]).following == "Route 1"
    assert vision.words.count("Waypoint 1.") == 1


@pytest.mark.parametrize(
    ("count", "discards", "words"), [(90, True, []), (8, False, ["It was too short to keep."])]
)
def test_a_discarded_or_tiny_recording_leaves_no_pictures(tmp_path, count, discards, words):
    vision, moments = Vision(tmp_path), town.guided()[1]
    vision.walk(RouteOrders(records=True, serial=1), moments[:count])
    vision.walk(RouteOrders(serial=2, discards=discards), moments[count : count + 3])
    assert vision.words == words and not list(vision.store.folder.iterdir())


def test_a_full_disk_or_a_bad_route_is_spoken_and_guidance_goes_on(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    vision, moments = Vision(tmp_path), town.guided()[1]
    monkeypatch.setattr(os, "fsync", full)
    assert vision.walk(RouteOrders(records=True, serial=1), moments[:5]).ended_serial == 1
    assert vision.walk(RouteOrders("missing", serial=2), moments[5:10]).ended_serial == 2
    assert "No space left" in vision.words[0] and any("cannot be used" in words for words in vision.words)
