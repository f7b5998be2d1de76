"""A head from a gimbal: a narrower virtual camera turns inside the steady picture, by known angles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from msgspec import structs

from footwise.camera import Camera
from footwise.errors import DataError
from footwise.pose import Pose
from footwise.records import Picture
from footwise.settings import Settings
from footwise_tools.trying.walks.pinhole import as_pinhole
from footwise_tools.trying.walks.trace import Floats, Trace
from footwise_tools.trying.walks.trials import Trial

STILL = "narrow"  # the same virtual camera held still, so that the cost of the crop can be told apart
_STEPS_HZ, _TREMOR_HZ, _SWING_HZ = 1.8, 5.3, 1 / 3
_ZOOMS = np.arange(1.0, 4.0, 0.02)
_FOV_ERROR = 0.3
_TOLD_PITCH_DEG = -30.0
_TURN_SPAN_S = 0.25


@dataclass(frozen=True, slots=True)
class HeadMovement:
    """Amplitudes. They are small because the picture must cover the view at every angle."""

    shake_deg: float = 0.0  # with each step
    swing_deg: float = 0.0  # from side to side, as when listening
    roll_deg: float = 0.0  # held
    tilt_deg: float = 0.0  # held, downwards

    def pose(self, t_s: float) -> Pose:
        nod, sway, tremor, swing = (
            math.sin(2 * math.pi * hz * t_s) for hz in (_STEPS_HZ, _STEPS_HZ / 2, _TREMOR_HZ, _SWING_HZ)
        )
        yaw_deg = self.swing_deg * swing + self.shake_deg * (0.8 * sway + 0.2 * tremor)
        pitch_deg = self.shake_deg * (0.8 * nod + 0.2 * tremor) - self.tilt_deg
        return Pose(0.0, 0.0, 0.0, yaw_deg, pitch_deg, self.roll_deg + self.shake_deg * sway)


HEADS = {
    STILL: HeadMovement(),
    "shake": HeadMovement(shake_deg=1.5),
    "swing": HeadMovement(swing_deg=7.0),
    "roll": HeadMovement(roll_deg=8.0),
    "tilt": HeadMovement(tilt_deg=5.0),
    "head": HeadMovement(shake_deg=1.0, swing_deg=5.0, roll_deg=2.0, tilt_deg=2.0),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Turned(Trial):
    head: HeadMovement
    true_camera: Camera

    def camera(self, given: Camera) -> Camera:
        return virtual_camera(self.true_camera)

    def view(self, t_s: float, picture: Picture, given: Camera) -> Picture:
        picture, lens = as_pinhole(picture, self.true_camera)
        virtual = virtual_camera(self.true_camera)
        to_source = _to_source(virtual, self.head.pose(t_s), lens)
        size, flags = (virtual.width_px, virtual.height_px), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpPerspective(picture, to_source, size, None, flags, cv2.BORDER_REPLICATE))


@dataclass(frozen=True, eq=False, kw_only=True)
class WrongLens(Trial):
    told_hfov_deg: float

    def camera(self, given: Camera) -> Camera:
        told = Camera.from_hfov(given.width_px, given.height_px, self.told_hfov_deg)
        return _zoomed(given, told.fx_px / given.fx_px)


class WrongPitch(Trial):
    def settings(self, given: Settings) -> Settings:
        return structs.replace(given, wearer=structs.replace(given.wearer, camera_pitch_deg=_TOLD_PITCH_DEG))


@dataclass(frozen=True, eq=False, kw_only=True)
class Thinned(Trial):
    filmed_fps: float
    fps: float

    def view(self, t_s: float, picture: Picture, given: Camera) -> Picture | None:
        """Keeps the frame that is nearest to each tick."""
        half_s = 0.5 / self.filmed_fps
        ticks = [math.floor((t_s + side * half_s) * self.fps + 1e-3) for side in (-1, 1)]
        return picture if ticks[0] != ticks[1] else None


def gimbal_trials(true_camera: Camera, filmed_fps: float) -> list[Trial]:
    hfov_deg = true_camera.hfov_deg
    return [
        *(Turned(name, head=head, true_camera=true_camera) for name, head in HEADS.items()),
        WrongLens("fov-under", told_hfov_deg=hfov_deg * (1 - _FOV_ERROR)),
        WrongLens("fov-over", told_hfov_deg=min(hfov_deg * (1 + _FOV_ERROR), 170.0)),
        WrongPitch("pitch"),
        Thinned("15-fps", filmed_fps=filmed_fps, fps=15.0),
        Thinned("slow", filmed_fps=filmed_fps, fps=10.0),
    ]


@cache
def virtual_camera(camera: Camera) -> Camera:
    """The widest one that stays inside the picture for every head."""
    poses = [head.pose(t_s) for head in HEADS.values() for t_s in np.arange(0, 30, 0.07)]
    right, bottom = camera.width_px - 1, camera.height_px - 1
    corners = np.array([(0, 0, 1), (right, 0, 1), (0, bottom, 1), (right, bottom, 1)]).T
    to_source = camera.matrix() @ np.array([pose.camera_to_world() for pose in poses])
    for zoom in _ZOOMS.tolist():
        virtual = replace(_zoomed(camera, zoom), distortion=())
        x, y, depth = (to_source @ np.linalg.inv(virtual.matrix()) @ corners).transpose(1, 0, 2)
        if np.all((x >= 0) & (x <= right * depth) & (y >= 0) & (y <= bottom * depth)):
            return virtual
    raise DataError(f"A view of {camera.hfov_deg:.0f} degrees is too narrow to turn a camera in; check it.")


def turn_errors_deg(turned: Trace, still: Trace, head: HeadMovement) -> tuple[Floats, Floats]:
    """How far the aid's rotation over each quarter second is from the truth, and the same for ignoring it.

    The truth is the gimbal's own rotation, on top of the filmer's as the still camera's core tracked it.
    """
    later = np.searchsorted(still.t_s, still.t_s + _TURN_SPAN_S)
    first = np.flatnonzero(later < len(later))
    if not len(first):
        return np.empty(0), np.empty(0)

    def turns(rotations: Floats) -> Floats:
        return np.asarray(rotations[first].transpose(0, 2, 1) @ rotations[later[first]])

    def misses_deg(rotations: Floats) -> Floats:
        cosines = (np.sum(turns(rotations) * truth, axis=(1, 2)) - 1) / 2
        return np.asarray(np.degrees(np.arccos(np.clip(cosines, -1, 1))))

    filmed = _rotations(still.poses)
    truth = turns(filmed @ _rotations([head.pose(t_s) for t_s in still.t_s.tolist()]))
    return misses_deg(_rotations(turned.poses)), misses_deg(filmed)


def _rotations(poses: Sequence[Pose]) -> Floats:
    return np.array([pose.camera_to_world() for pose in poses])


def _zoomed(camera: Camera, zoom: float) -> Camera:
    return replace(camera, fx_px=camera.fx_px * zoom, fy_px=camera.fy_px * zoom)


def _to_source(virtual: Camera, pose: Pose, source: Camera) -> Floats:
    return np.asarray(source.matrix() @ pose.camera_to_world() @ np.linalg.inv(virtual.matrix()))
