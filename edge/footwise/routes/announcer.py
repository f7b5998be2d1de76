"""What is said along a route: its turns and notes, each once, and losing it, finding it and arriving."""

import math
from dataclasses import dataclass

from footwise.records import Announcement
from footwise.routes.landmarks import Landmarks

NOTE_EARLY_S = 3.0
_TURN_EARLY_S = 4.0
_STALE_M = 1.5  # past a note, it would mislead
_ARRIVES_M = 0.75  # from the end, which leaves time to halt
_LOST_AFTER_S = 1.0
_LOOKING_S = 5.0  # at the start, before saying that the route is not in sight
_ASTRAY_DEG, _ASTRAY_S, _POINTS_AGAIN_S = 40.0, 1.5, 8.0
_REMINDER_S = 30.0
LOST, FOUND, BEGUN, ARRIVED = "Route lost.", "Back on the route.", "On the route.", "You have arrived."
NOT_IN_SIGHT = "The route is not in sight."
CUT_SHORT = "The recording was cut off here. This is not the end of the way."


@dataclass(frozen=True, slots=True)
class _Item:
    at_m: float
    early_s: float
    announcement: Announcement


class Announcer:
    def __init__(self, landmarks: Landmarks) -> None:
        shape = landmarks.shape
        items = [(shape.place_m(note.t_s), NOTE_EARLY_S, note.words) for note in landmarks.notes]
        items += [(turn.start_m, _TURN_EARLY_S, f"{turn.words} ahead.") for turn in shape.turns]
        self._unsaid = [
            _Item(at_m, early_s, Announcement(words, number))
            for number, (at_m, early_s, words) in enumerate(sorted(items))
        ]
        self._end_m, self._last_words = shape.length_m, ARRIVED if landmarks.is_whole else CUT_SHORT
        self._was_placed = self._is_known_placed = self.has_arrived = False
        self._complains_s, self._points_s = math.nan, -math.inf

    def point_back(self, t_s: float, off_deg: float | None) -> list[Announcement]:
        """For a walker who is `off_deg` from the way and gets no steer, as when something stands on it."""
        if off_deg is None or abs(off_deg) < _ASTRAY_DEG:
            self._points_s = max(self._points_s, t_s + _ASTRAY_S)
        if off_deg is None or t_s < self._points_s:
            return []
        self._points_s = t_s + _POINTS_AGAIN_S
        return [Announcement(f"The route is to your {'right' if off_deg > 0 else 'left'}.")]

    def say(self, t_s: float, along_m: float | None, pace_mps: float) -> list[Announcement]:
        """`along_m` is None while the route is lost."""
        if self.has_arrived:
            return []
        if math.isnan(self._complains_s):
            self._complains_s = t_s + _LOOKING_S
        if along_m is None:
            if t_s < self._complains_s:
                return []
            self._is_known_placed, self._complains_s = False, t_s + _REMINDER_S
            return [Announcement(LOST if self._was_placed else NOT_IN_SIGHT)]
        said = [] if self._is_known_placed else [Announcement(FOUND if self._was_placed else BEGUN)]
        self._was_placed = self._is_known_placed = True
        self._complains_s = t_s + _LOST_AFTER_S
        due = [item for item in self._unsaid if -_STALE_M < item.at_m - along_m <= item.early_s * pace_mps]
        for item in due:
            self._unsaid.remove(item)
            said.append(item.announcement)
        self.has_arrived = bool(along_m >= self._end_m - _ARRIVES_M)
        return said + [Announcement(self._last_words)] * self.has_arrived
