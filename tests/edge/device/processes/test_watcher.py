"""The page's buttons, as the supervisor hears them."""

import pytest

from footwise.device.controls.buttons import Action
from footwise.device.processes.messages import Link, socket_pair
from footwise.device.processes.watcher import Pressing, Watcher

STEP_S = 0.05


def actions_of(messages):
    """`messages` maps a time to the buttons that each message then says are down."""
    ours, theirs = socket_pair()
    with ours, theirs:
        watcher, page, actions = Watcher(ours), Link(theirs, None), []
        for step in range(160):
            for down in messages.get(round(step * STEP_S, 2), ()):
                page.send(Pressing(None if down is None else frozenset(down.split())))
            actions += watcher.actions(step * STEP_S)
    return [action for action in actions if isinstance(action, Action)]


def held(name, for_s):
    return {0.0: ["", name]} | {round(beat / 10, 2): [name] for beat in range(1, round(for_s * 10))}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ({0.0: ["", "louder", ""]}, [Action.LOUDER]),
        ({0.0: ["", "status", ""]}, [Action.STATUS]),
        ({0.0: ["", "status", "", "status", ""]}, [Action.ASK]),
        (held("quieter", 1.3) | {1.3: [""]}, [Action.MUTE]),
    ],
    ids=["a click within one step", "one that might be doubled", "twice", "a hold"],
)
def test_the_page_has_the_gestures_of_the_real_buttons(messages, expected):
    assert actions_of(messages) == expected


@pytest.mark.parametrize("down_for_s", [0.1, 1.5])
@pytest.mark.parametrize(
    "afterwards",
    [{}, {3.0: [""]}, {3.0: ["quieter"], 3.1: [""]}, {1.6: [None, ""]}],
    ids=["closes", "wakes after the release", "wakes before it", "loses the focus"],
)
def test_a_page_that_stalls_with_a_button_down_does_nothing(down_for_s, afterwards):
    assert actions_of(held("quieter", down_for_s) | afterwards | {5.0: ["", "louder", ""]}) == [Action.LOUDER]


def test_a_hold_that_a_stall_delivers_all_at_once_is_not_taken_for_a_press():
    assert actions_of({0.0: [""], 3.0: ["", *["crossing"] * 11, ""]}) == []
