"""Everything that can fail, and what the wearer is told."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from footwise.fieldlog import schema
from footwise.output.signals import Signal

SETTLE_S = 1.0
"""A part must work for this long before it is called back."""

logger = logging.getLogger(__name__)


class Fault(str, Enum):
    NO_PICTURE = "no_picture"
    CAMERA = "camera"
    CAMERA_RESET = "camera_reset"
    CAMERA_SETUP = "camera_setup"
    LENS = "lens"
    SLOW = "slow"
    FROZEN = "frozen"
    BAD_FEATURES = "bad_features"
    MODEL = "model"
    VISION = "vision"
    SUPERVISOR = "supervisor"
    SOUND = "sound"
    SPEECH = "speech"
    MOTORS = "motors"
    BUTTONS = "buttons"
    STUCK_BUTTON = "stuck_button"
    GYRO = "gyro"


class Part(str, Enum):
    GUIDANCE = "Guidance"
    SOUND = "Sound"
    SPEECH = "Speech"
    MOTORS = "Vibration"
    BUTTONS = "The buttons"
    GYRO = "The gyro"


@dataclass(frozen=True, slots=True)
class Alert:
    part: Part
    words: str
    signal: Signal | None  # None where the fault cue is sounding already
    repeat_s: float
    delay_s: float = 0.0
    relapse_s: float = math.inf
    """A part that fails again as it settles is told of this soon after the last time."""


def _no_guidance(reason: str) -> Alert:
    # The words wait for the alarm to be heard, and a stall that is over by then needs none.
    return Alert(Part.GUIDANCE, f"No guidance. {reason}", None, 15.0, 0.4)


ALERTS = {
    Fault.NO_PICTURE: _no_guidance("No picture is arriving."),
    Fault.CAMERA: _no_guidance("The camera has failed. Check its cable."),
    Fault.CAMERA_RESET: _no_guidance("The camera is restarting."),
    Fault.CAMERA_SETUP: _no_guidance("The camera is not set up."),
    Fault.LENS: _no_guidance("The camera does not match its calibration."),
    Fault.SLOW: _no_guidance("The pictures come too slowly."),
    Fault.FROZEN: _no_guidance("The picture has frozen."),
    Fault.BAD_FEATURES: _no_guidance("The picture cannot be read."),
    Fault.MODEL: _no_guidance("The model cannot be loaded."),
    Fault.VISION: _no_guidance("Vision is restarting."),
    Fault.SUPERVISOR: _no_guidance("Footwise has stopped."),
    Fault.SOUND: Alert(Part.SOUND, "The headphones were lost.", Signal.NO_SOUND, 10.0, relapse_s=2.0),
    Fault.SPEECH: Alert(Part.SPEECH, "Speech has failed.", Signal.ATTENTION, 600.0),
    Fault.MOTORS: Alert(Part.MOTORS, "Vibration has failed.", Signal.FAULT, 20.0),
    Fault.BUTTONS: Alert(Part.BUTTONS, "The buttons have failed.", Signal.ATTENTION, 600.0),
    Fault.STUCK_BUTTON: Alert(Part.BUTTONS, "A button is stuck.", Signal.ATTENTION, 600.0),
    Fault.GYRO: Alert(Part.GYRO, "The gyro has failed. Guidance goes on.", Signal.ATTENTION, 1800.0, 3.0),
}


def _back(part: Part) -> str:
    return f"{part.value}: working again."


@dataclass(slots=True)
class _Failure:
    fault: Fault | None  # None while the part settles
    tell_s: float
    back_s: float = math.inf
    told_s: float | None = None


class Alerts:
    """Tells of each part's fault, reminds of it, and says when the part is back."""

    def __init__(
        self, tell: Callable[[str, Signal | None], None], log: Callable[[schema.FaultChange], None]
    ) -> None:
        self.prints = True
        """False while the caller turns any problem into an error of its own."""
        self._tell, self._log = tell, log
        self._failures: dict[Part, _Failure] = {}

    def active(self) -> list[Fault]:
        return [failure.fault for failure in self._failures.values() if failure.fault]

    def update(self, part: Part, fault: Fault | None, now_s: float, detail: str = "") -> None:
        failure = self._failures.get(part)
        if failure is None:
            if fault is None:
                return
            failure = self._failures[part] = _Failure(None, now_s + ALERTS[fault].delay_s)
        if fault is not failure.fault:
            self._change(part, failure, fault, now_s, detail)
        if now_s >= failure.back_s:
            del self._failures[part]
            if failure.told_s is not None:
                self._tell(_back(part), Signal.READY)
        elif fault and now_s >= failure.tell_s:
            failure.told_s, failure.tell_s = now_s, now_s + ALERTS[fault].repeat_s
            self._tell(ALERTS[fault].words, ALERTS[fault].signal)

    def _change(self, part: Part, failure: _Failure, fault: Fault | None, now_s: float, detail: str) -> None:
        if self.prints:
            logger.warning("%s", f"{ALERTS[fault].words} {detail}".strip() if fault else _back(part))
        if failure.fault:
            self._log(schema.FaultChange(now_s, failure.fault.value, active=False))
        if fault:
            self._log(schema.FaultChange(now_s, fault.value, detail=detail))
        if fault and failure.told_s is not None:
            failure.tell_s = min(failure.tell_s, failure.told_s + ALERTS[fault].relapse_s)
        failure.fault, failure.back_s = fault, math.inf if fault else now_s + SETTLE_S
