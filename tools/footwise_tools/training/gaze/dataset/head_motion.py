"""The head's motion: the warp from the frame before, the turn rates and the foci of expansion."""

from collections.abc import Sequence

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.motion import flow
from footwise.motion.pair import move_between
from footwise.motion.tracker import MotionTracker
from footwise.records import Picture
from footwise.settings.walking import WearerSettings
from footwise_tools.training.gaze.dataset.looks import Floats

FOCI = 15  # Yamada's K
_CORNERS = 60
_GRAIN = 2.0  # grey levels of noise, which is little in a picture that has been scaled down
_MIN_MATCHES = 10
_RANSAC_PX = 1.0
_MIN_TRAVEL = 0.005  # in the units of `move_between`; less is a turn on the spot, which has no focus
_MIN_FORWARD_SHARE = 0.3


class HeadMotion:
    def __init__(self, camera: Camera) -> None:
        # Turns and gaze must be measured through one lens, so the tracker may not learn its own.
        self._camera, self._tracker = camera, MotionTracker(camera, WearerSettings(), lens_is_fixed=True)
        self._detail: Picture | None = None

    def step(self, grey: Picture, t_s: float) -> tuple[Floats | None, tuple[float, float] | None]:
        """The homography of the plane from the last frame, and the yaw and pitch rates. None is unknown."""
        motion = self._tracker.track(grey, t_s)
        before, self._detail = self._detail, flow.detail_of(grey)
        yaw_dps, pitch_dps = motion.yaw_dps, motion.pitch_dps
        rates = None if yaw_dps is None or pitch_dps is None else (yaw_dps, pitch_dps)
        return None if before is None else self._warp(before, self._detail), rates

    def _warp(self, before: Picture, after: Picture) -> Floats | None:
        corners, strengths = flow.best_corners(flow.corner_strength(before, _GRAIN))
        corners = corners[strengths > 1]
        corners = corners[:: max(len(corners) // _CORNERS, 1)].copy()
        if len(corners) < _MIN_MATCHES:
            return None
        moved, found = flow.follow_far(before, after, corners, corners)[:2]
        if found.sum() < _MIN_MATCHES:
            return None
        start, end = (self._camera.to_plane(pixels[found]) for pixels in (corners, moved))
        tolerance = _RANSAC_PX / self._camera.fx_px
        warp, inliers = cv2.findHomography(start, end, cv2.RANSAC, tolerance, maxIters=100)
        return np.asarray(warp, np.float64) if warp is not None and inliers.sum() >= _MIN_MATCHES else None


def foci_of_expansion(greys: Sequence[Picture], camera: Camera) -> Floats:
    """Where the head is going, on the last frame's plane, as each earlier frame tells it."""
    moves = (move_between(grey, greys[-1], camera) for grey in greys[:-1])
    travels = np.array([move.travel_m() for move in moves if move is not None]).reshape(-1, 3)
    lengths = np.linalg.norm(travels, axis=1)
    forward = travels[(lengths > _MIN_TRAVEL) & (travels[:, 2] > _MIN_FORWARD_SHARE * lengths)]
    return np.asarray(forward[:, :2] / forward[:, 2:])
