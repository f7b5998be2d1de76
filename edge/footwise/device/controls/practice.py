"""Practice at facing a sound, which is how a steer is followed."""

import math
from dataclasses import dataclass

from footwise.output.signals import Signal

TARGETS_DEG = (-35.0, 50.0, -15.0)
"""Each from where the wearer then faces. They add up to nothing, so the wearer ends as they began."""
FACING_DEG, FACING_S = 8.0, 0.6
PATIENCE_S = 12.0
LOST_S = 1.0
"""With the head's turn unknown for this long, the practice is given up."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """Words, a pulse, or a pulse and then words."""

    words: str = ""
    signal: Signal | None = None
    direction_deg: float | None = None
    soft: bool = False


class FacingPractice:
    """Pulses come from a bearing that is fixed in the world, until the wearer's nose points at it."""

    def __init__(self) -> None:
        self._targets_deg = list(TARGETS_DEG)
        self._yaw_deg = 0.0
        self._heard_s: float | None = None
        self._round: tuple[float, float] | None = None  # the target's bearing, and when it began
        self._astray_s = 0.0

    def note_head(self, yaw_deg: float, now_s: float) -> None:
        self._yaw_deg, self._heard_s = yaw_deg, now_s
        if abs(self._direction_deg()) > FACING_DEG:
            self._astray_s = now_s

    def can_follow_head(self, now_s: float) -> bool:
        return self._heard_s is not None and now_s - self._heard_s < LOST_S

    def next_prompt(self, now_s: float) -> Prompt | None:
        """None when it is over."""
        if self._round is None:
            if not self._targets_deg:
                return None
            self._round, self._astray_s = (self._yaw_deg + self._targets_deg.pop(0), now_s), now_s
        direction_deg = self._direction_deg()
        if not self.can_follow_head(now_s):
            self._round, self._targets_deg = None, []
            return Prompt("The practice has stopped, because the camera cannot follow your head.", Signal.OFF)
        if now_s - self._astray_s >= FACING_S and abs(direction_deg) <= FACING_DEG:
            self._round = None
            return Prompt("You are facing it.", Signal.ON)
        if now_s - self._round[1] > PATIENCE_S:
            self._round = None
            side = "right" if direction_deg > 0 else "left"
            return Prompt(f"It was {abs(direction_deg):.0f} degrees to your {side}.", Signal.OFF)
        return Prompt("", Signal.STEER, direction_deg)

    def _direction_deg(self) -> float:
        # pose.wrap_deg would load NumPy, which the supervisor does without.
        return math.remainder(self._round[0] - self._yaw_deg, 360) if self._round else 0.0
