"""The keypad, on a stand-in for python-evdev that keeps to its interface."""

import sys
from types import SimpleNamespace

import pytest

from footwise.device.controls.buttons import Action, Held
from footwise.device.controls.panel import ButtonPanel
from footwise.settings.device import ButtonSettings, KeySettings

EV_KEY, EV_MSC, USB, HDMI = 1, 4, 0x03, 0x1E
CODES = {name: code for code, name in enumerate(KeySettings().buttons, 2)}


class Input:
    def __init__(self, bustype=USB):
        self.info, self.events, self.is_plugged = SimpleNamespace(bustype=bustype), [], True

    def capabilities(self):
        return {EV_KEY: list(CODES.values())}

    def send(self, key, *values):
        for value in values:  # 1 is a press, 2 a repeat and 0 a release; each follows its scan code
            self.events += [
                SimpleNamespace(type=kind, code=CODES[key], value=value) for kind in (EV_MSC, EV_KEY)
            ]

    def read_one(self):
        if not self.is_plugged:
            raise OSError(19, "No such device")
        return self.events.pop(0) if self.events else None

    def close(self):
        pass


@pytest.fixture
def inputs(monkeypatch):
    inputs = {"event0": Input(HDMI), "event1": Input()}
    evdev = SimpleNamespace(
        ecodes=SimpleNamespace(ecodes=CODES, EV_KEY=EV_KEY),
        list_devices=lambda: [path for path, device in inputs.items() if device.is_plugged],
        InputDevice=inputs.__getitem__,
    )
    monkeypatch.setitem(sys.modules, "evdev", evdev)
    return inputs


def actions(panel, from_s, to_s):
    return [action for step in range(from_s * 40, to_s * 40) for action in panel.actions(step / 40)]


@pytest.mark.parametrize(
    ("key", "presses", "action"),
    [
        ("KEY_KP1", 1, Action.CROSSING),
        ("KEY_VOLUMEUP", 1, Action.LOUDER),
        ("KEY_PLAYPAUSE", 2, Action.ASK),
        ("KEY_4", 1, Action.MARK),
        ("KEY_4", 2, Action.TALK),
        ("KEY_4", 3, Action.ROUTES),
    ],
)
def test_taps_count_however_quickly_they_arrive(inputs, key, presses, action):
    panel = ButtonPanel(ButtonSettings(driver="keys"))
    inputs["event1"].send(key, *[1, 0] * presses)
    assert actions(panel, 1, 3) == [action]


def test_a_key_that_repeats_is_one_hold(inputs):
    panel = ButtonPanel(ButtonSettings(driver="keys"))
    inputs["event1"].send("KEY_KP3", 1, 2, 2, 2)
    assert actions(panel, 1, 3) == [Held(Action.MUTE)]
    inputs["event1"].send("KEY_KP3", 0)
    assert actions(panel, 3, 4) == [Action.MUTE]


def test_an_unplugged_keypad_is_a_problem_until_it_is_back_and_its_held_key_does_nothing(inputs):
    panel = ButtonPanel(ButtonSettings(driver="keys"))
    inputs["event1"].send("KEY_5", 1)
    actions(panel, 1, 5)
    inputs["event1"].is_plugged = False
    assert actions(panel, 5, 9) == [] and "No keypad" in panel.problem
    inputs["event1"].is_plugged = True
    assert actions(panel, 9, 12) == [] and not panel.problem


def test_a_mistyped_or_shared_key_is_named(inputs):
    assert (
        "KEY_ONE" in ButtonPanel(ButtonSettings(driver="keys", keys=KeySettings(mark=("KEY_ONE",)))).problem
    )
    with pytest.raises(ValueError, match="only one button"):
        KeySettings(mark=("KEY_1",))
