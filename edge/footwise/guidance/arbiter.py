"""The one cue that wins."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from footwise.cues import CUE_RULES, FALLS, Cue, CueKind, Reason
from footwise.pose import wrap_deg

HEARD_S = 1.0  # a press that comes sooner was begun before the stop, and meant something else


@dataclass(frozen=True, slots=True)
class Call:
    """A cue that is asked for. Its bearings are in the world, so they stay put as the head turns."""

    kind: CueKind
    bearing_deg: float | None = None
    urgency: float = 0.0
    reason: Reason | None = None
    words: str | None = None
    hazard_deg: float | None = None  # for a stop, the bearing of the thing


class Arbiter:
    def __init__(self) -> None:
        self._playing, self._serial, self._quieted_serial = Call(CueKind.NEUTRAL), 1, 0
        self._since_s = -math.inf

    def choose(self, calls: Iterable[Call], t_s: float, yaw_deg: float, acknowledges: bool = False) -> Cue:
        best, playing = max(calls, key=lambda call: CUE_RULES[call.kind].priority), self._playing
        rule = CUE_RULES[playing.kind]
        if CUE_RULES[best.kind].priority < rule.priority and t_s - self._since_s < rule.minimum_s:
            best = playing
        elif (best.kind, best.words) != (playing.kind, playing.words) or (
            not rule.repeat_s and best is not playing
        ):
            self._serial, self._since_s = self._serial + 1, t_s
        self._playing, is_fall = best, best.reason in FALLS
        if acknowledges and best.kind is CueKind.STOP and not is_fall and t_s - self._since_s >= HEARD_S:
            self._quieted_serial = self._serial
        is_quiet = self._quieted_serial == self._serial or (best.kind is CueKind.NEUTRAL and is_fall)
        way_deg, hazard_deg = (  # as fine as a log keeps them, so that it tells the side that was heard
            None if bearing_deg is None else round(wrap_deg(bearing_deg - yaw_deg), 1)
            for bearing_deg in (best.bearing_deg, best.hazard_deg)
        )
        return Cue(
            best.kind, t_s, self._serial, way_deg, best.urgency, best.reason, hazard_deg, is_quiet, best.words
        )

    def is_free_for(self, kind: CueKind) -> bool:
        """Whether a once-only cue would be heard now."""
        return CUE_RULES[self._playing.kind].priority < CUE_RULES[kind].priority
