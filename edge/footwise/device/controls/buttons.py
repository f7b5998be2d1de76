"""The buttons, and telling a press from a double press and a hold."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum

from footwise.device.controls.keypad import Keypad
from footwise.output.pins import jetson_gpio, open_pi_header, pin_errors
from footwise.settings.device import ButtonSettings

SAMPLE_S = 0.02
"""Contacts bounce for less than this, so looking no more often removes the bounce."""
DOUBLE_S = 0.4
"""The longest gap inside a double press, and so how long a press waits on a button that has one."""
HOLD_S = 1.0
SHUTDOWN_HOLD_S = 3.0
LET_GO_S = 5.0
"""A button that is still down this long after it was answered is stuck."""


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
    HAZARDS = "hazards"
    TALK = "talk"
    ASK = "ask"
    ROUTES = "routes"


PRESS_AND_HOLD = {
    "crossing": (Action.CROSSING, Action.LOOK),
    "louder": (Action.LOUDER, Action.MOUNTING),
    "quieter": (Action.QUIETER, Action.MUTE),
    "mark": (Action.MARK, Action.TUTORIAL),
    "status": (Action.STATUS, Action.SHUTDOWN),
}
DOUBLE_PRESS = {"crossing": Action.HAZARDS, "mark": Action.TALK, "status": Action.ASK}
"""The volume buttons have none, since they are often pressed several times running."""
TRIPLE_PRESS = {"mark": Action.ROUTES}


def _by_count(name: str) -> list[Action]:
    """What one press does, what two do, and so on."""
    return [
        PRESS_AND_HOLD[name][0],
        *(table[name] for table in (DOUBLE_PRESS, TRIPLE_PRESS) if name in table),
    ]


def hold_s(action: Action) -> float:
    return SHUTDOWN_HOLD_S if action is Action.SHUTDOWN else HOLD_S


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


def open_buttons(settings: ButtonSettings) -> Buttons | Keypad:
    return Keypad(settings.keys.buttons) if settings.driver == "keys" else Buttons(settings)


def _pi(pin: int, opened: ExitStack) -> Callable[[], bool]:
    lgpio, chip = open_pi_header(opened)
    lgpio.gpio_claim_input(chip, pin, lgpio.SET_PULL_UP)
    return lambda: not lgpio.gpio_read(chip, pin)


def _jetson(pin: int, opened: ExitStack) -> Callable[[], bool]:
    gpio = jetson_gpio()
    gpio.setup(pin, gpio.IN)
    opened.callback(gpio.cleanup, pin)
    return lambda: not gpio.input(pin)


@dataclass(frozen=True, slots=True)
class Held:
    """A button has been down for long enough, and letting go will now do this."""

    action: Action


class Gestures:
    """Every gesture acts on release, so a button that sticks or latches never acts."""

    def __init__(self) -> None:
        self.stuck: set[str] = set()
        self._down_since_s: dict[str, float] = {}
        self._held: set[str] = set()
        self._pressed_s: dict[str, float] = {}  # presses that another may yet follow
        self._counts: dict[str, int] = {}
        self._is_first_look = True

    def actions(self, down: set[str], now_s: float) -> list[Action | Held]:
        if self._is_first_look:
            self._is_first_look, self.stuck = False, set(down)
        released = self._down_since_s.keys() - down - self.stuck
        actions: list[Action | Held] = [*filter(None, (self._release(name, now_s) for name in released))]
        self._down_since_s = {name: self._down_since_s.get(name, now_s) for name in down}
        self._held &= down
        self.stuck &= down
        for name in down - self.stuck:
            action = PRESS_AND_HOLD[name][1]
            over_s = now_s - self._down_since_s[name] - hold_s(action)
            if over_s >= LET_GO_S:
                self.stuck.add(name)
            elif over_s >= 0 and name not in self._held:
                self._held.add(name)
                actions.append(Held(action))
        return self._finished_presses(down, now_s) + actions

    def _release(self, name: str, now_s: float) -> Action | None:
        if name in self._held or name not in DOUBLE_PRESS:
            return PRESS_AND_HOLD[name][name in self._held]
        self._counts[name] = self._counts[name] + 1 if self._pressed_s.pop(name, None) is not None else 1
        if self._counts[name] == len(_by_count(name)):
            return _by_count(name)[-1]
        self._pressed_s[name] = now_s
        return None

    def _finished_presses(self, down: set[str], now_s: float) -> list[Action | Held]:
        """Those that nothing followed in time, or that a hold followed."""
        names = [
            name
            for name, pressed_s in self._pressed_s.items()
            if name in self._held or (name not in down and now_s - pressed_s > DOUBLE_S)
        ]
        for name in names:
            del self._pressed_s[name]
        return [_by_count(name)[self._counts[name] - 1] for name in names]
