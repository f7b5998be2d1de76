"""Telling the wearer which mode the aid is in, by sound and by touch."""

from footwise.cues import Mode
from footwise.device.faults import ALERTS, Part
from footwise.device.processes.outputs import Outputs
from footwise.output.signals import Pulse, Signal

MODE_WORDS = {
    Mode.WALK: "Walk mode.",
    Mode.LOOK: "Look mode.",
    Mode.CROSSING: "Crossing mode. Holding this line. No kerb warnings.",
    Mode.HAZARDS: "Hazards only. No steering.",
}
MODE_BUZZES = {Mode.WALK: 0, Mode.CROSSING: 1, Mode.HAZARDS: 2, Mode.LOOK: 3}
"""By touch, a mode is this many "on" signals."""


def buzz(outputs: Outputs, count: int) -> None:
    for _ in range(count):
        outputs.vibrate(Pulse(Signal.ON))


class ModeAnnouncer:
    """Every ready signal is followed by the mode, unless that is walk mode, until it is told to its end."""

    def __init__(self, outputs: Outputs) -> None:
        self._outputs = outputs
        self._settled_readies = 0
        self._told_at: tuple[int, int] | None = None

    def settle(self) -> None:
        """The wearer has just been told the mode in answer to a button."""
        self._settled_readies, self._told_at = self._outputs.readies, None

    def step(self, mode: Mode, now_s: float) -> None:
        outputs = self._outputs
        if outputs.readies == self._settled_readies:
            return
        moment = outputs.readies, outputs.interruptions
        if mode is Mode.WALK or (moment == self._told_at and not outputs.is_telling(now_s)):
            self.settle()
        elif moment != self._told_at and not any(
            ALERTS[fault].part is Part.GUIDANCE for fault in outputs.alerts.active()
        ):
            self._told_at = moment
            outputs.tell(MODE_WORDS[mode])
            buzz(outputs, MODE_BUZZES[mode])
