"""A blind walker, who knows nothing but what they hear and what their cane touches."""

import math
import re
from collections import deque
from dataclasses import dataclass

from numpy.random import Generator

from footwise.cues import CueKind
from footwise.output.signals import STOPS, Pulse, Signal
from footwise.pose import wrap_deg

SETS_OFF_S = 1.0
_VEER_SD_DEG = 1.3  # on each step
_REACTION_SPREAD_S = 0.1  # either side of a walker's usual reaction time
_TURN_S = 0.2
_FASTEST_TURN_DPS = 90.0
_SPEEDING_UP_MPS2, _SLOWING_MPS2 = 1.0, 2.5
_SHARP_DEG = 25.0  # a steer this far aside is walked carefully
_SHARP_S = 1.0
_IN_THE_WAY_DEG = 20.0  # a notice this near to straight on may be for something in the way
_SILENCE_S = 2.0  # a stop or a doubt that is not repeated for this long is over
_NAMED_WITHIN_M = 5.0  # a thing that is named ahead is expected for this far
_PROBING_M = 2.0  # walked carefully after a stop or a touch
_OPEN_SIDE = re.compile(r"\bopen\b[^.]*\b(left|right)\b", re.IGNORECASE)
_DOUBT_CYCLE_S = 3.0  # while unsure, this long walking carefully, then this long scanning, by turns
_PATIENCE_S = 10.0  # at a stop, before scanning for a way on
_SCAN_DEG = 35.0
_GLANCE_S = 0.8


@dataclass(frozen=True, slots=True)
class Habits:
    """How one person walks and answers cues. Each walk draws its own, so no aid can be fitted to them."""

    step_m: float
    bias_deg: float  # on each step, always to the same side
    reaction_s: float
    localisation_sd_deg: float
    steer_share: float  # of the way towards a steering pulse that they turn
    free_side_share: float  # the same for the free side of a stop
    careful_share: float  # of their usual pace
    startled_s: float  # standing after a stop that gives a free side
    wary_s: float  # walking carefully after a stop
    wary_m: float  # and after an edge, or a notice of something in the way

    @classmethod
    def draw(cls, rng: Generator) -> "Habits":
        return cls(
            step_m=rng.uniform(0.55, 0.8),
            bias_deg=rng.uniform(0.1, 0.5) * rng.choice([-1, 1]),
            reaction_s=rng.uniform(0.3, 0.6),
            localisation_sd_deg=rng.uniform(6, 14),
            steer_share=rng.uniform(0.3, 0.6),
            free_side_share=rng.uniform(0.5, 0.9),
            careful_share=rng.uniform(0.4, 0.58),
            startled_s=rng.uniform(0.5, 1.2),
            wary_s=rng.uniform(2, 4),
            wary_m=rng.uniform(2, 5),
        )


def open_side(words: str | None) -> int:
    """-1 if the words say that the left is open, 1 for the right, and otherwise 0."""
    said = _OPEN_SIDE.search(words or "")
    return 0 if said is None else 1 if said[1].lower() == "right" else -1


class Walker:
    """A `steady` one neither veers nor heeds the cues."""

    def __init__(
        self, habits: Habits, gait_rng: Generator, ear_rng: Generator, pace_mps: float, steady: bool = False
    ) -> None:
        self._gait_rng, self._ear_rng, self._pace_mps, self._steady = gait_rng, ear_rng, pace_mps, steady
        self._habits = habits
        self.bearing_deg = self.speed_mps = self.walked_m = self.scan_deg = 0.0
        self.stops_probed = 0
        self.waiting_since_s: float | None = None  # at a stop with no free side
        self._intended_deg = self._wary_until_m = 0.0
        self._heard: deque[tuple[float, Pulse, float | None]] = deque()
        self._stands_until_s = SETS_OFF_S
        self._wary_until_s = self._stopped_s = self._doubted_s = self._doubt_began_s = -math.inf
        self._glance = (-math.inf, 0.0)  # until when, and the bearing
        self._pause = (-math.inf, 0.0)  # until when, and how far they turn meanwhile
        self._open = (-math.inf, 0)  # for how far it is remembered, and the side
        self._guards_head_until_m = -math.inf

    @property
    def open_side(self) -> int:
        """What was last said of the way past a thing, while that is fresh."""
        return self._open[1] if self.walked_m < self._open[0] else 0

    @property
    def guards_head(self) -> bool:
        return self.walked_m < self._guards_head_until_m

    def hear(self, pulse: Pulse, t_s: float, head_deg: float) -> None:
        if self._steady:
            return
        bearing_deg = None
        if pulse.direction_deg is not None:
            bearing_deg = head_deg + self._ear_rng.normal(
                pulse.direction_deg, self._habits.localisation_sd_deg
            )
        reaction_s = self._habits.reaction_s + _REACTION_SPREAD_S * self._ear_rng.uniform(-1, 1)
        self._heard.append((t_s + reaction_s, pulse, bearing_deg))

    def be_turned(self, bearing_deg: float, t_s: float) -> None:
        """Halt and face a new way, as when a companion steps in."""
        self.speed_mps, self._intended_deg = 0.0, bearing_deg
        self._heard.clear()
        turning_s = abs(wrap_deg(bearing_deg - self.bearing_deg)) / _FASTEST_TURN_DPS
        self._stands_until_s = t_s + self._habits.reaction_s + turning_s

    def take_care(self, for_m: float = _PROBING_M) -> None:
        self._wary_until_m = max(self._wary_until_m, self.walked_m + for_m)

    def pause(self, until_s: float, turn_deg: float = 0.0) -> None:
        """Stand of their own will, deaf to steers. Any turn on the spot is undone before they go on."""
        self._pause = (until_s, turn_deg)

    def step(self, t_s: float, elapsed_s: float, is_barred: bool = False) -> tuple[float, float]:
        """Walk on until `t_s`, and return the movement in x and z. A barred walker finds no way on."""
        while self._heard and self._heard[0][0] <= t_s:
            self._react(t_s, *self._heard.popleft()[1:])
        if self.waiting_since_s is not None and t_s - self._stopped_s > _SILENCE_S and not is_barred:
            self.waiting_since_s = None
            self.stops_probed += 1
            self.take_care()
        wanted_mps, self.scan_deg = self._intention(t_s)
        change_mps = wanted_mps - self.speed_mps
        self.speed_mps += min(max(change_mps, -_SLOWING_MPS2 * elapsed_s), _SPEEDING_UP_MPS2 * elapsed_s)
        distance_m, step_m = self.speed_mps * elapsed_s, self._habits.step_m
        if not self._steady and (self.walked_m + distance_m) // step_m > self.walked_m // step_m:
            self._intended_deg += self._gait_rng.normal(self._habits.bias_deg, _VEER_SD_DEG)
        self.walked_m += distance_m
        until_s, away_deg = self._pause
        facing_deg = self._intended_deg + away_deg * (
            until_s - t_s > abs(away_deg) / _FASTEST_TURN_DPS + 2 * _TURN_S
        )
        turn_deg = wrap_deg(facing_deg - self.bearing_deg) * -math.expm1(-elapsed_s / _TURN_S)
        self.bearing_deg += math.copysign(min(abs(turn_deg), _FASTEST_TURN_DPS * elapsed_s), turn_deg)
        bearing_rad = math.radians(self.bearing_deg)
        return distance_m * math.sin(bearing_rad), distance_m * math.cos(bearing_rad)

    def _react(self, t_s: float, pulse: Pulse, bearing_deg: float | None) -> None:
        habits, signal = self._habits, pulse.signal
        aside_deg = 0.0 if bearing_deg is None else abs(wrap_deg(bearing_deg - self.bearing_deg))
        if side := open_side(pulse.words):
            self._open = (self.walked_m + _NAMED_WITHIN_M, side)
        if signal in STOPS and pulse.soft:  # a reminder of what they have halted for already
            self.take_care()
        elif signal in STOPS or signal is Signal.FAULT:
            if signal is Signal.HEAD_STOP:
                self._guards_head_until_m = self.walked_m + _NAMED_WITHIN_M
            if t_s - self._stopped_s > _SILENCE_S:
                self._stands_until_s = t_s + habits.startled_s
            self._stopped_s, self._wary_until_s = t_s, t_s + habits.wary_s
            if bearing_deg is not None:
                self.waiting_since_s = None
                self._turn_towards(bearing_deg, habits.free_side_share)
            elif self.waiting_since_s is None:
                self.waiting_since_s = t_s
        elif signal is Signal.UNSURE:
            if t_s - self._doubted_s > _SILENCE_S:
                self._doubt_began_s = t_s
            self._doubted_s = t_s
        elif pulse.kind is CueKind.LOOK:
            if bearing_deg is not None:
                self._glance = (t_s + _GLANCE_S, bearing_deg)
        elif signal is Signal.NOTICE:  # it says neither which way to walk nor that a stop or a doubt is over
            is_ahead = aside_deg < _IN_THE_WAY_DEG
            if is_ahead or not pulse.soft:
                self.take_care(_NAMED_WITHIN_M if pulse.words and is_ahead else habits.wary_m)
        elif signal is Signal.NEUTRAL:  # it says nothing of the way, so it ends no wait
            self._doubted_s = -math.inf
        elif t_s >= self._pause[0]:
            self.waiting_since_s, self._doubted_s = None, -math.inf
            if signal is Signal.STEER and bearing_deg is not None:
                self._turn_towards(bearing_deg, habits.steer_share)
                if aside_deg > _SHARP_DEG:
                    self._wary_until_s = max(self._wary_until_s, t_s + _SHARP_S)

    def _turn_towards(self, bearing_deg: float, share: float) -> None:
        self._intended_deg += share * wrap_deg(bearing_deg - self._intended_deg)

    def _intention(self, t_s: float) -> tuple[float, float]:
        """The speed wanted, and any deliberate turn of the head."""
        doubt_s = t_s - self._doubt_began_s if t_s - self._doubted_s < _SILENCE_S else None
        scan_deg = _SCAN_DEG * math.sin(2 * math.pi * t_s / _DOUBT_CYCLE_S)
        if self.waiting_since_s is not None:
            return 0.0, scan_deg if t_s - self.waiting_since_s > _PATIENCE_S else 0.0
        if doubt_s is not None and doubt_s // _DOUBT_CYCLE_S % 2:
            return 0.0, scan_deg
        glance_deg = wrap_deg(self._glance[1] - self.bearing_deg) if t_s < self._glance[0] else 0.0
        if t_s < max(self._stands_until_s, self._pause[0]):
            return 0.0, glance_deg
        careful = doubt_s is not None or t_s < self._wary_until_s or self.walked_m < self._wary_until_m
        return self._pace_mps * (self._habits.careful_share if careful else 1), glance_deg
