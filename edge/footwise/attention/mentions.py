"""What is worth a sound: each thing once, and in look mode whatever the gaze has missed."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from footwise.camera import Camera
from footwise.cues import CueKind, Mode, Reason
from footwise.guidance.arbiter import Call
from footwise.guidance.corridor import SOLIDS
from footwise.guidance.guide import Guide
from footwise.mapping.mapper import Mapper
from footwise.motion.walk import Walk
from footwise.pose import Pose, wrap_deg
from footwise.projection import position_of
from footwise.records import Hazard, Map

COVERED_DEG = 10.0  # the radius of a typical remaining field
GAZE_MEMORY_S = 2.0
_LOOK_AHEAD_M = (0.9, 4.6)  # a glance at something nearer would turn the camera from the path
_LOOK_BESIDE_M = 1.9
_PASSING_AHEAD_S = (0.8, 2.4)
_PASSING_GAP_M = 0.3  # from the shoulder
_PERSON_AHEAD_S = 3.0
_WALL_RADIUS_M = 0.9  # anything larger lines the path, and is no news
_SAME_THING_M = 1.0
_SAME_ROAD_M = 20.0
_MEMORY_S = 6.0
_SAME_KIND_S = 2.5  # people move and edges run on, so one mention covers all of a kind for this long
_BETWEEN_S = 0.6


@dataclass(frozen=True, slots=True)
class _Thing:
    cue: CueKind
    reason: Reason | None
    x_m: float
    z_m: float


class Attention:
    def __init__(self, half_width_m: float) -> None:
        self._half_width_m = half_width_m
        self._gazes: deque[tuple[float, float]] = deque()  # time, bearing
        self._priority: tuple[Map, Pose, Camera] | None = None
        self._on_road_m = -math.inf  # how far the walk had gone when the wearer last knew of being on a road
        self._mentioned: deque[tuple[float, _Thing]] = deque(maxlen=16)

    def note_gaze(self, t_s: float, bearing_deg: float) -> None:
        self._gazes.append((t_s, bearing_deg))
        while self._gazes[0][0] < t_s - GAZE_MEMORY_S:
            self._gazes.popleft()

    def note_scene(self, priority: Map, pose: Pose, camera: Camera) -> None:
        self._priority = priority, pose, camera

    def mention(
        self, walk: Walk, mode: Mode, guide: Guide, mapper: Mapper, hazards: Sequence[Hazard]
    ) -> Call | None:
        """Of things beside the walk, those that a sighted walker would most likely look at come first."""
        beside = [hazard for hazard in hazards if hazard.kind in SOLIDS and hazard.radius_m < _WALL_RADIUS_M]
        beside.sort(key=self._priority_of, reverse=True)
        if guide.corridor.is_on_road and walk.walked_m - self._on_road_m < _SAME_ROAD_M:
            self._on_road_m = walk.walked_m
        for thing in self._things(walk, mode, guide, mapper, beside):
            if guide.is_free_for(thing.cue) and self._is_news(thing, walk.t_s):
                self._mentioned.append((walk.t_s, thing))
                self._on_road_m = walk.walked_m if thing.reason is Reason.ROAD else self._on_road_m
                return Call(thing.cue, walk.pose.bearing_to_deg(thing.x_m, thing.z_m), reason=thing.reason)
        return None

    def _priority_of(self, hazard: Hazard) -> float:
        if self._priority is None:
            return 0.0
        priority, pose, camera = self._priority
        x, y = np.clip(position_of(hazard.x_m, hazard.z_m, camera, pose), 0, 0.999)
        return float(priority[int(y * priority.shape[0]), int(x * priority.shape[1])])

    def _things(
        self, walk: Walk, mode: Mode, guide: Guide, mapper: Mapper, beside: list[Hazard]
    ) -> Iterator[_Thing]:
        pose, hit = walk.pose, guide.corridor.hit
        if hit is not None and (call := guide.heads_up(walk)):
            yield _Thing(call.kind, hit.reason, hit.x_m, hit.z_m)
        if guide.corridor.is_on_road and walk.walked_m - self._on_road_m > _SAME_ROAD_M:
            # A walk that begins facing a road may begin at its kerb, which is under the view.
            yield _Thing(CueKind.NOTICE, Reason.ROAD, *pose.place_m(walk.bearing_deg, 0.0, _SAME_THING_M))
        if walk.is_walking and (
            place_m := mapper.person_ahead_m(walk, self._half_width_m + _PASSING_GAP_M, _PERSON_AHEAD_S)
        ):
            yield _Thing(CueKind.NOTICE, Reason.PERSON, *place_m)
        for hazard in beside:
            right_m, ahead_m = pose.relative_m(walk.bearing_deg, hazard.x_m, hazard.z_m)
            is_close = abs(right_m) < self._half_width_m + _PASSING_GAP_M
            if (
                walk.is_walking
                and is_close
                and _PASSING_AHEAD_S[0] < ahead_m / walk.pace_mps < _PASSING_AHEAD_S[1]
            ):
                yield _Thing(CueKind.NOTICE, Reason.PASSING, hazard.x_m, hazard.z_m)
        if mode is Mode.LOOK:
            things = [_Thing(CueKind.LOOK, hazard.kind, hazard.x_m, hazard.z_m) for hazard in beside]
            if hit is not None and hit.reason not in SOLIDS:
                things.append(_Thing(CueKind.LOOK, Reason.PATH_EDGE, hit.x_m, hit.z_m))
            yield from (thing for thing in things if self._was_missed(thing, walk))

    def _was_missed(self, thing: _Thing, walk: Walk) -> bool:
        right_m, ahead_m = walk.pose.relative_m(walk.bearing_deg, thing.x_m, thing.z_m)
        bearing_deg = walk.pose.bearing_to_deg(thing.x_m, thing.z_m)
        is_covered = any(abs(wrap_deg(bearing_deg - gaze_deg)) < COVERED_DEG for _, gaze_deg in self._gazes)
        return (
            not is_covered and _LOOK_AHEAD_M[0] < ahead_m < _LOOK_AHEAD_M[1] and abs(right_m) < _LOOK_BESIDE_M
        )

    def _is_news(self, thing: _Thing, t_s: float) -> bool:
        for then_s, old in self._mentioned:
            age_s, is_near = (
                t_s - then_s,
                math.hypot(thing.x_m - old.x_m, thing.z_m - old.z_m) < _SAME_THING_M,
            )
            is_same_kind = (thing.cue, thing.reason) == (old.cue, old.reason)
            is_same = is_near and (is_same_kind or thing.reason is Reason.PASSING) and age_s < _MEMORY_S
            if (
                age_s < _BETWEEN_S
                or is_same
                or (is_same_kind and thing.cue is not CueKind.LOOK and age_s < _SAME_KIND_S)
            ):
                return False
        return True
