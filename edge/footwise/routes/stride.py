"""What the tracker measured from one scene to the next, and how much of it can be believed."""

import math
import statistics
from collections import deque
from dataclasses import dataclass, replace

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.records import Motion, PosedScene

USUAL_PACE_MPS = 1.2
_LONGEST_FRAME_S = 0.26  # between frames that are further apart, corners are matched by chance
_LONGEST_COAST_S = 0.15
_SIDEWAYS_DEG = 55.0  # with no ground measured, travel further aside is more often a turn misread
_PITCHES_KEPT = 15
_TRAFFIC_MPS = 3.0  # the tracker has followed a passing vehicle, since nobody walks so fast
_TRAFFIC_FADES_S = 1.0  # from its measure of the way walked


@dataclass(frozen=True, slots=True)
class Stride:
    """From the last scene to this one."""

    t_s: float
    interval_s: float
    pose: Pose  # of this scene
    is_tracked: bool  # if not, the pose's yaw says nothing of the last one's
    walked_m: float | None
    heading_deg: float | None  # the way walked, from this scene's axis
    is_sparse: bool = False  # the frames are too far apart to be tracked at all


class StrideMeter:
    def __init__(self) -> None:
        self._last: Motion | None = None
        self._scene_s: float | None = None
        self._walked_m: float | None = 0.0
        self._coasted_s = 0.0
        self._is_sparse = False
        self._first_camera: Camera | None = None
        self._traffic_s = -math.inf
        self._pitches_deg: deque[float] = deque(maxlen=_PITCHES_KEPT)

    @property
    def is_tracked(self) -> bool:
        """Whether the head's turns have been followed since the last scene."""
        return self._coasted_s <= _LONGEST_COAST_S

    def add(self, motion: Motion) -> None:
        """Call on every frame."""
        last, self._last = self._last, motion
        if last is None:
            return
        interval_s = motion.t_s - last.t_s
        self._is_sparse = interval_s > _LONGEST_FRAME_S
        if (motion.speed_mps or 0) > _TRAFFIC_MPS:
            self._traffic_s = motion.t_s
        if self._is_sparse or motion.epoch != last.epoch or self._traffic_s == motion.t_s:
            self._coasted_s = math.inf
        elif motion.yaw_dps is None:
            self._coasted_s += interval_s
        if motion.speed_mps is None or not self.is_tracked:
            self._walked_m = None
        elif self._walked_m is not None:
            self._walked_m += motion.speed_mps * interval_s

    def take(self, seen: PosedScene) -> tuple[PosedScene, Stride]:
        """Call for each scene. Returns it too, with whatever cannot be believed of its camera put right."""
        t_s, pose, motion, heading_deg = seen.scene.t_s, seen.pose, self._last, None
        self._first_camera = self._first_camera or seen.camera
        self._pitches_deg.append(pose.pitch_deg)
        if self._is_sparse:  # each pose is then a fresh guess, and the lens is learned from chance matches
            pose = replace(pose, pitch_deg=statistics.median(self._pitches_deg), roll_deg=0.0)
            seen = replace(seen, pose=pose, camera=self._first_camera)
        elif motion and motion.heading_deg is not None and t_s - self._traffic_s > _TRAFFIC_FADES_S:
            is_credible = motion.ground_measured or abs(motion.heading_deg) < _SIDEWAYS_DEG
            walked_deg = motion.pose.yaw_deg + motion.heading_deg
            heading_deg = wrap_deg(walked_deg - pose.yaw_deg) if is_credible else None
        interval_s = 0.0 if self._scene_s is None else t_s - self._scene_s
        is_tracked = self.is_tracked and self._scene_s is not None
        walked_m = self._walked_m if is_tracked else None
        stride = Stride(t_s, interval_s, pose, is_tracked, walked_m, heading_deg, self._is_sparse)
        self._scene_s, self._walked_m, self._coasted_s = t_s, 0.0, 0.0
        return seen, stride
