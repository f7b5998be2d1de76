import pytest

from footwise.device.controls.buttons import (
    DOUBLE_PRESS,
    PRESS_AND_HOLD,
    TRIPLE_PRESS,
    Action,
    Buttons,
    Gestures,
    Held,
)
from footwise.device.controls.panel import ButtonPanel
from footwise.settings.device import ButtonSettings


def actions_of(button, down_s, from_s=0.1, again=(0, 0)):
    """`again` is when the button goes down a second time, and for how long."""
    gestures = Gestures()
    times_s = [step / 50 for step in range(1000)]
    return [
        a
        for t_s in times_s
        for a in gestures.actions(
            {button} if 0 <= t_s - from_s < down_s or 0 <= t_s - again[0] < again[1] else set(), t_s
        )
    ]


def test_every_action_has_a_button():
    assert {action for pair in PRESS_AND_HOLD.values() for action in pair} == set(Action) - {
        *DOUBLE_PRESS.values(),
        *TRIPLE_PRESS.values(),
    }
    assert set(PRESS_AND_HOLD) == set(ButtonSettings.__struct_fields__) - {"driver", "keys"}


@pytest.mark.parametrize(
    ("button", "down_s", "actions"),
    [
        ("crossing", 0.1, [Action.CROSSING]),
        ("crossing", 4, [Held(Action.LOOK), Action.LOOK]),
        ("status", 2, [Action.STATUS]),
        ("status", 3.2, [Held(Action.SHUTDOWN), Action.SHUTDOWN]),
    ],
)
def test_a_press_acts_once_and_a_hold_is_answered_first(button, down_s, actions):
    assert actions_of(button, down_s) == actions


@pytest.mark.parametrize(
    ("button", "again", "actions"),
    [
        ("status", (0.4, 0.1), [Action.ASK]),
        ("mark", (0.55, 0.5), [Action.TALK]),
        ("crossing", (0.4, 0.1), [Action.HAZARDS]),
        ("crossing", (0.8, 0.1), [Action.CROSSING] * 2),
        ("louder", (0.3, 0.1), [Action.LOUDER] * 2),
        ("status", (0.4, 3.2), [Action.STATUS, Held(Action.SHUTDOWN), Action.SHUTDOWN]),
    ],
)
def test_a_quick_second_press_is_a_gesture_of_its_own_except_for_the_volume(button, again, actions):
    assert actions_of(button, 0.1, again=again) == actions


@pytest.mark.parametrize("button", PRESS_AND_HOLD)
def test_a_button_that_sticks_never_acts_even_when_it_comes_free(button):
    assert actions_of(button, 5, from_s=0) == []
    assert actions_of(button, 10) == [Held(PRESS_AND_HOLD[button][1])]


def test_a_jetson_button_that_latches_is_named_and_the_others_still_work(jetson):
    jetson.latches = {31}
    panel, actions = ButtonPanel(ButtonSettings(driver="jetson", mark=29, status=31)), []
    for step in range(300):
        jetson.grounded = {10: {31}, 250: {29}}.get(step, set())
        actions += panel.actions(step / 25)
    assert (actions, panel.stuck) == ([Held(Action.SHUTDOWN), Action.MARK], {"status"})
    jetson.latches = set()
    assert (panel.actions(20), panel.stuck) == ([], set())


def test_a_bouncing_contact_is_one_press(pi):
    panel, actions = ButtonPanel(ButtonSettings(driver="gpio", mark=25)), []
    for ms in range(800):
        actions += panel.actions(ms / 1000)
        bounces = 95 <= ms < 110 or 195 <= ms < 210
        pi.ground(25 if (ms % 2 if bounces else 100 < ms < 200) else None)
    assert actions == [Action.MARK]


def test_buttons_that_cannot_be_opened_are_a_problem_and_not_a_crash(pi):
    panel = ButtonPanel(ButtonSettings(driver="gpio", mark=39))
    assert panel.actions(0) == []
    assert "check their pins" in panel.problem


def test_a_jetson_button_is_down_when_grounded(jetson):
    buttons = Buttons(ButtonSettings(driver="jetson", mark=7, status=29))
    jetson.grounded.add(29)
    assert buttons.down() == {"status"}
    buttons.close()
    assert not jetson.claimed
