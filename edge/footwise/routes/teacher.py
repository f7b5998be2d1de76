"""Choosing a route's views from a walk, as it is walked."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.errors import RouteError
from footwise.pose import Pose, wrap_deg
from footwise.projection import undistorted
from footwise.records import Motion, Picture, PosedScene, Scene, SceneClass
from footwise.routes.file import MAX_LENGTH_M, MAX_VIEWS, RouteView
from footwise.routes.panorama import Cells32, Panorama, SceneFeatures, best_shift
from footwise.routes.privacy import blur_people
from footwise.routes.stride import USUAL_PACE_MPS, Stride, StrideMeter
from footwise.vision.network import network_input

_SPACING_M = 0.65  # with the wait for the next scene, a view every 0.75 m or so
_TURN_DEG = 15.0
_CHANGED, _UNCHANGED = 0.55, 0.85  # mean cosines with the last view
_RELATED = 0.2  # a poorer match says nothing of the turn
_COLUMNS = 32
_JPEG_QUALITY = 55
_HEADING_FROM_M = 0.3
_TICK_S = 0.001  # times must rise, though a recording's first scenes may predate it
_LONGEST_GAP_S = 10.0


@dataclass(frozen=True, slots=True)
class _Candidate:
    picture: Picture
    scene: Scene
    features: SceneFeatures
    pose: Pose
    camera: Camera


class RouteTeacher:
    """Give it every frame's motion and the core's latest sighting. Its views' times count from `zero_s`."""

    def __init__(self, zero_s: float = 0.0) -> None:
        self._zero_s = zero_s
        self._meter = StrideMeter()
        self._kept: _Candidate | None = None
        self._latest: _Candidate | None = None
        self._yaw_deg = self._walked_m = self._kept_m = self._kept_deg = 0.0
        self._travel = 0j  # since the last view, as ahead + 1j * right
        self._count, self._kept_s = 0, -_TICK_S

    def add(self, motion: Motion, seen: PosedScene | None) -> RouteView | None:
        self._meter.add(motion)
        last = self._latest
        if seen is None or (last and seen.scene is last.scene):
            return None
        if (features := SceneFeatures.of(seen.scene, with_priority=False)) is None:
            raise RouteError("This model is too old to recognise places; use the shipped one.")
        seen, stride = self._meter.take(seen)
        now = self._latest = _Candidate(seen.picture, seen.scene, features, stride.pose, seen.camera)
        if last is None or self._kept is None:
            return self._keep(now)
        self._advance(stride, now, last)
        return self._keep(now) if self._is_new(now, self._kept) else None

    def finish(self) -> RouteView | None:
        """The view at the very end, which is where the wearer has arrived."""
        is_further = self._walked_m - self._kept_m > _HEADING_FROM_M and self._count < MAX_VIEWS
        return self._keep(self._latest) if self._latest and is_further else None

    def _advance(self, stride: Stride, now: _Candidate, last: _Candidate) -> None:
        turn_deg, walked_m = wrap_deg(now.pose.yaw_deg - last.pose.yaw_deg), stride.walked_m
        if not stride.is_tracked or walked_m is None:  # so the pictures themselves must say
            shift_deg, score = _compared(now, last)
            if not stride.is_tracked:
                turn_deg = shift_deg if score > _RELATED else 0.0
            walked_m = USUAL_PACE_MPS * min(stride.interval_s, _LONGEST_GAP_S) * (score < _UNCHANGED)
        self._yaw_deg += turn_deg
        self._walked_m += walked_m
        if stride.heading_deg is not None and stride.walked_m:  # the heading itself lags by half a stride
            north_deg = now.pose.yaw_deg - self._yaw_deg
            right_m, ahead_m = last.pose.relative_m(north_deg, now.pose.x_m, now.pose.z_m)
            self._travel += complex(ahead_m, right_m)

    def _is_new(self, now: _Candidate, kept: _Candidate) -> bool:
        if self._walked_m - self._kept_m >= _SPACING_M or abs(self._yaw_deg - self._kept_deg) >= _TURN_DEG:
            return True
        return _compared(now, kept)[1] < _CHANGED  # indoors, a step too slow to measure changes everything

    def _keep(self, now: _Candidate) -> RouteView:
        if self._count >= MAX_VIEWS or self._walked_m > MAX_LENGTH_M:
            raise RouteError(f"A route holds at most {MAX_VIEWS} views, about 6 km; teach it in parts.")
        heading_deg = None
        if abs(self._travel) > _HEADING_FROM_M:
            heading_deg = wrap_deg(
                math.degrees(math.atan2(self._travel.imag, self._travel.real)) - self._yaw_deg
            )
        self._kept, self._kept_m, self._kept_deg, self._travel = now, self._walked_m, self._yaw_deg, 0j
        self._count, self._kept_s = self._count + 1, max(now.scene.t_s - self._zero_s, self._kept_s + _TICK_S)
        picture = blur_people(now.picture, now.scene.classes[SceneClass.PERSON])
        small = network_input(_centred(undistorted(picture, now.camera), now.camera))
        return RouteView(
            t_s=self._kept_s,
            walked_m=self._walked_m,
            yaw_deg=self._yaw_deg,
            pitch_deg=now.pose.pitch_deg,
            roll_deg=now.pose.roll_deg,
            heading_deg=heading_deg,
            hfov_deg=now.camera.hfov_deg,
            vfov_deg=now.camera.vfov_deg,
            jpeg=cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes(),
        )


def _centred(picture: Picture, camera: Camera) -> Picture:
    """With the lens's axis in the middle, where a calibrated camera may not have it."""
    size, centre = (camera.width_px, camera.height_px), (camera.cx_px, camera.cy_px)
    return np.asarray(cv2.getRectSubPix(picture, size, centre), np.uint8)


def _compared(now: _Candidate, then: _Candidate) -> tuple[float, float]:
    """How far the head has turned right, in degrees, and how alike the two views are."""
    camera = now.camera
    grid = Panorama(10, _COLUMNS, camera.vfov_deg / 10, camera.hfov_deg / _COLUMNS, then.pose.pitch_deg)

    def cells(one: _Candidate) -> Cells32:
        return one.features.upright_detail(grid.positions(camera, one.pose))

    shift, score = best_shift(cells(now), cells(then))
    return shift * grid.column_deg, score
