"""The one cue that wins."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from footwise.cues import CUE_RULES, Cue, CueKind, Reason
from footwise.pose import wrap_deg


@dataclass(frozen=True, slots=True)
class Call:
    """A cue that is asked for. Its bearing is in the world, so it stays put as the head turns."""

    kind: CueKind
    bearing_deg: float | None = None
    urgency: float = 0.0
    reason: Reason | None = None
    hazard_deg: float | None = None  # for a stop, the bearing of the thing


class Arbiter:
    def __init__(self) -> None:
        self._playing: Call | None = None
        self._since_s = self._chosen_s = -math.inf
        self._serial = 0

    def choose(self, calls: Iterable[Call], t_s: float, yaw_deg: float) -> Cue:
        best = max(calls, key=lambda call: CUE_RULES[call.kind].priority)
        playing = self._playing
        if playing is not None and self._outlasts(playing, best, t_s):
            best = playing
        elif playing is None or best.kind is not playing.kind or _is_new_event(best, playing):
            self._serial += 1
            self._since_s = t_s
        self._playing, self._chosen_s = best, t_s
        direction_deg, hazard_deg = (
            None if bearing_deg is None else wrap_deg(bearing_deg - yaw_deg)
            for bearing_deg in (best.bearing_deg, best.hazard_deg)
        )
        return Cue(best.kind, t_s, self._serial, direction_deg, best.urgency, best.reason, hazard_deg)

    def is_free_for(self, kind: CueKind) -> bool:
        """Whether a once-only cue would be heard now, and would not cut a new steer short."""
        if self._playing is None:
            return True
        rule = CUE_RULES[self._playing.kind]
        is_a_new_steer = (
            self._playing.kind is CueKind.STEER and self._chosen_s - self._since_s < rule.minimum_s
        )
        return rule.priority < CUE_RULES[kind].priority and not is_a_new_steer

    def _outlasts(self, playing: Call, rival: Call, t_s: float) -> bool:
        rule = CUE_RULES[playing.kind]
        return CUE_RULES[rival.kind].priority < rule.priority and 0 <= t_s - self._since_s < rule.minimum_s


def _is_new_event(call: Call, playing: Call) -> bool:
    return CUE_RULES[call.kind].repeat_s is None and call is not playing
