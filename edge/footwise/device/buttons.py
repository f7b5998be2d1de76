"""The buttons, and telling a press from a hold."""

from collections.abc import Callable
from contextlib import ExitStack
from enum import Enum

from footwise.output.pins import jetson_gpio, open_pi_header, pin_errors
from footwise.settings.device import ButtonSettings

SAMPLE_S = 0.02
"""Contacts bounce for less than this, so looking no more often removes the bounce."""
HOLD_S = 1.0
SHUTDOWN_HOLD_S = 3.0


class Action(str, Enum):
    CROSSING = "crossing"
    LOOK = "look"
    LOUDER = "louder"
    QUIETER = "quieter"
    MUTE = "mute"
    MOUNTING = "mounting"
    MARK = "mark"
    TUTORIAL = "tutorial"
    STATUS = "status"
    SHUTDOWN = "shutdown"


PRESS_AND_HOLD = {
    "crossing": (Action.CROSSING, Action.LOOK),
    "louder": (Action.LOUDER, Action.MOUNTING),
    "quieter": (Action.QUIETER, Action.MUTE),
    "mark": (Action.MARK, Action.TUTORIAL),
    "status": (Action.STATUS, Action.SHUTDOWN),
}


class Buttons:
    def __init__(self, settings: ButtonSettings) -> None:
        self._is_down: dict[str, Callable[[], bool]] = {}
        with pin_errors("The buttons"), ExitStack() as opened:
            for name, pin in settings.pins.items():
                self._is_down[name] = (_jetson if settings.driver == "jetson" else _pi)(pin, opened)
            self._opened = opened.pop_all()

    def down(self) -> set[str]:
        with pin_errors("The buttons"):
            return {name for name, is_down in self._is_down.items() if is_down()}

    def close(self) -> None:
        with pin_errors("The buttons"):
            self._opened.close()


def _pi(pin: int, opened: ExitStack) -> Callable[[], bool]:
    lgpio, chip = open_pi_header(opened)
    lgpio.gpio_claim_input(chip, pin, lgpio.SET_PULL_UP)
    return lambda: not lgpio.gpio_read(chip, pin)


def _jetson(pin: int, opened: ExitStack) -> Callable[[], bool]:
    gpio = jetson_gpio()
    gpio.setup(pin, gpio.IN)
    opened.callback(gpio.cleanup, pin)
    return lambda: not gpio.input(pin)


class Gestures:
    """A press acts on release. A hold acts while the button is still down, so the wearer knows to let go."""

    def __init__(self) -> None:
        # None marks a button that has acted. One that is down from the start is stuck, and never acts.
        self._down_since_s: dict[str, float | None] = dict.fromkeys(PRESS_AND_HOLD)

    def actions(self, down: set[str], now_s: float) -> list[Action]:
        released = [name for name in self._down_since_s if name not in down]
        actions = [PRESS_AND_HOLD[name][0] for name in released if self._down_since_s.pop(name) is not None]
        for name in down:
            since_s, held = self._down_since_s.setdefault(name, now_s), PRESS_AND_HOLD[name][1]
            if since_s is not None and now_s - since_s >= (
                SHUTDOWN_HOLD_S if held is Action.SHUTDOWN else HOLD_S
            ):
                self._down_since_s[name] = None
                actions.append(held)
        return actions
