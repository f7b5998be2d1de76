"""The camera's pitch, as motion measures it while the wearer walks: the spoken check, and noticing a slip."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median

SAMPLE_S = 0.2
CHECK_SAMPLES = 25
CHECK_LIMIT_S = 40.0
SHALLOWEST_DEG = -5.0
"""Any higher, and too little ground is in view."""
SLIP_SAMPLES = 300
"""A minute of walking, so that a spell of looking down is not a slip."""
SLIP_DEG = 10.0
STEEP_SAMPLES, STEEP_MARGIN_DEG = 50, 2.0
INSTRUCTION = "Mounting check. Walk straight on over level ground, with your head as you usually hold it."


@dataclass(frozen=True, slots=True)
class MountingVerdict:
    words: str
    good_pitch_deg: float | None = None


class MountingWatch:
    def __init__(self, pitch_deg: float) -> None:
        self._pitch_deg = pitch_deg
        self._samples_deg: deque[float] = deque(maxlen=SLIP_SAMPLES)
        self._sampled_s = -math.inf
        self._check_ends_s: float | None = None
        self._slipped = self._misses_heads = False

    def begin_check(self, now_s: float) -> None:
        self._samples_deg.clear()
        self._check_ends_s = now_s + CHECK_LIMIT_S

    def add(self, walking_pitch_deg: float | None, vfov_deg: float, now_s: float) -> MountingVerdict | None:
        if self._check_ends_s is not None and now_s > self._check_ends_s:
            self._check_ends_s = None
            return MountingVerdict(
                "The mounting check could not see the ground move. Try again on a well-lit path."
            )
        if walking_pitch_deg is None or now_s - self._sampled_s < SAMPLE_S:
            return None
        self._sampled_s = now_s
        self._samples_deg.append(walking_pitch_deg)
        if self._check_ends_s is None:
            return self._too_steep(vfov_deg) or self._slip()
        return self._judge(vfov_deg) if len(self._samples_deg) == CHECK_SAMPLES else None

    def _judge(self, vfov_deg: float) -> MountingVerdict:
        self._check_ends_s = None
        pitch_deg = median(self._samples_deg)
        steepest_deg = _steepest_deg(vfov_deg)
        reading = f"The camera points {abs(pitch_deg):.0f} degrees {'down' if pitch_deg < 0 else 'up'}."
        if steepest_deg <= pitch_deg <= SHALLOWEST_DEG:
            self._pitch_deg, self._slipped = pitch_deg, False
            return MountingVerdict(f"{reading} That is good, and it is saved.", pitch_deg)
        turn_deg = (steepest_deg + SHALLOWEST_DEG) / 2 - pitch_deg
        way = "down" if turn_deg < 0 else "up"
        return MountingVerdict(f"{reading} Tilt it {way} by {abs(turn_deg):.0f} degrees, and check again.")

    def _too_steep(self, vfov_deg: float) -> MountingVerdict | None:
        """Such a camera still guides, so nothing else would tell the wearer what it cannot see."""
        if len(self._samples_deg) < STEEP_SAMPLES:
            return None
        spare_deg = median(list(self._samples_deg)[-STEEP_SAMPLES:]) - _steepest_deg(vfov_deg)
        had_missed = self._misses_heads
        self._misses_heads = spare_deg < (STEEP_MARGIN_DEG if had_missed else -STEEP_MARGIN_DEG)
        if had_missed or not self._misses_heads:
            return None
        return MountingVerdict("Things at head height are out of view. Look up, or tilt the camera up.")

    def _slip(self) -> MountingVerdict | None:
        if len(self._samples_deg) < SLIP_SAMPLES:
            return None
        moved_deg = median(self._samples_deg) - self._pitch_deg
        was_slipped = self._slipped
        self._slipped = abs(moved_deg) > (SLIP_DEG / 2 if was_slipped else SLIP_DEG)
        if was_slipped or not self._slipped:
            return None
        way = "down" if moved_deg < 0 else "up"
        return MountingVerdict(
            f"The camera may have slipped {way}. Straighten it, or run the mounting check."
        )


def _steepest_deg(vfov_deg: float) -> float:
    """Any lower loses the horizon, and all at head height."""
    return max(-vfov_deg / 2, -70.0)
