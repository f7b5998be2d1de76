"""The picture that a head camera would take of a course."""

import math
from collections.abc import Iterator, Sequence
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera, working_size_px
from footwise.pose import Pose
from footwise.records import Picture
from footwise_tools.simulator.kinds import Light
from footwise_tools.simulator.textures.faces import (
    CLEAR,
    NEAR_M,
    DrawOrder,
    Face,
    Image,
    bounding_box,
    composite,
    project,
)
from footwise_tools.simulator.wearer.sensor import Sensor
from footwise_tools.simulator.world.plan import Ground, Scenery
from footwise_tools.simulator.world.route import Floats, Route
from footwise_tools.simulator.world.terrain import Terrain

_FAR_GROUND = (96, 104, 100, 0)
_STRIDE_M = 1.4
_PERSON_PICTURE_WIDTH_M = 0.62
# Times a face's (across, down, top left) vectors, these rows give its four corners.
_CORNERS = np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]], np.float64)
_MAX_TEXELS_PER_SAMPLE = 1.7  # above this, bilinear sampling starts to shimmer
_GROUND_LEVELS = 6


def _lens(hfov_deg: float, vfov_deg: float) -> Camera:
    width_px, height_px = working_size_px(16, 9)
    fx_px = width_px / 2 / math.tan(math.radians(hfov_deg / 2))
    fy_px = height_px / 2 / math.tan(math.radians(vfov_deg / 2))
    return Camera(width_px, height_px, fx_px, fy_px, (width_px - 1) / 2, (height_px - 1) / 2)


CAMERAS = {66: _lens(66, 41), 102: _lens(102, 67)}
"""By horizontal field of view in degrees."""


def _geometry(faces: Sequence[Face]) -> Floats:
    return np.array([(face.across_m, face.down_m, face.corner_m) for face in faces], np.float64).reshape(
        -1, 3, 3
    )


class Place(Protocol):
    """A course, or a town on one day. People move in the coordinates of its `route`."""

    @property
    def route(self) -> Route: ...
    @property
    def terrain(self) -> Terrain: ...
    @property
    def scenery(self) -> Scenery: ...
    def rng(self, purpose: str) -> np.random.Generator: ...


class Renderer:
    def __init__(
        self, course: Place, camera: Camera, readout_s: float = 0.0, light: Light = Light.DAY
    ) -> None:
        self._route, self._scenery, self._camera = course.route, course.scenery, camera
        self._sensor = Sensor(course.rng("sensor"), camera, readout_s, light)
        self._terrain = course.terrain
        self._slopes: dict[Ground, list[Ground]] = {}
        self._matrix = camera.matrix()
        self._static = _geometry(self._scenery.faces)
        faces = [*self._scenery.faces, *self._moving(0.0)]
        self._turns = np.flatnonzero([face.turns for face in faces])
        self._two_sided = np.array([not face.one_sided for face in faces])
        self._layers = np.array([face.layer for face in faces])
        self._blank = np.full((camera.height_px, camera.width_px, 4), _FAR_GROUND, np.uint8)
        right, bottom = camera.width_px, camera.height_px
        self._frustum = np.array(
            [[1, 0, 1], [-1, 0, right], [0, 1, 1], [0, -1, bottom], [0, 0, 1]], np.float64
        ).T

    def render(self, pose: Pose, t_s: float, covered: bool = False) -> Picture:
        """BGR, with the blur, noise and exposure that follow from the calls before it."""
        return self._sensor.expose(self.ideal(pose, t_s), pose, t_s, covered)

    def ideal(self, pose: Pose, t_s: float = 0.0) -> Picture:
        """BGR, as a perfect sensor would take it."""
        canvas = self._blank.copy()
        projection = self._matrix @ pose.camera_to_world().T
        upper, lower = self._scenery.ground, self._scenery.lower_ground
        self._draw_ground(canvas, lower or upper, pose, projection)
        upper_is_due = lower is not None
        for layer, target, patch in self._patches(canvas, pose, t_s, projection):
            if upper_is_due and layer > DrawOrder.SUNKEN:
                self._draw_ground(canvas, upper, pose, projection, has_holes=True)
                upper_is_due = False
            composite(target, patch)
        if upper_is_due:
            self._draw_ground(canvas, upper, pose, projection, has_holes=True)
        return np.asarray(cv2.cvtColor(canvas, cv2.COLOR_BGRA2BGR), np.uint8)

    def walkable(self, pose: Pose, t_s: float = 0.0) -> NDArray[np.bool_]:
        """The pixels that truly show the path."""
        canvas = np.zeros_like(self._blank)
        projection = self._matrix @ pose.camera_to_world().T
        self._draw_ground(canvas, self._scenery.walkable, pose, projection, has_holes=True)
        for layer, target, patch in self._patches(canvas, pose, t_s, projection):
            if layer > DrawOrder.SHADOW:
                patch[..., :3] = 0
                composite(target, patch)
        return canvas[..., 0] > 127

    def _moving(self, t_s: float) -> list[Face]:
        faces = [vehicle.face(t_s) for vehicle in self._scenery.vehicles]
        (reach_x, reach_z), width_m = self._scenery.shadow_m, _PERSON_PICTURE_WIDTH_M
        side_x, side_z = (width_m * part / math.hypot(reach_x, reach_z) for part in (reach_z, -reach_x))
        for person in self._scenery.people:
            body, height_m = person.obstacle, person.obstacle.top_m
            along_m, across_m = body.along_at_m(t_s), body.across_at_m(t_s)
            x_m, z_m = self._route.point_m(along_m, across_m)
            phase = int(
                (along_m - body.along_m + (across_m - body.across_m)) / _STRIDE_M % 1 * len(person.strides)
            )
            corner = (x_m - width_m / 2, -height_m, z_m)
            faces.append(Face(person.strides[phase], corner, (width_m, 0, 0), (0, height_m, 0), turns=True))
            corner = (x_m + reach_x * height_m - side_x / 2, 0, z_m + reach_z * height_m - side_z / 2)
            down = (-reach_x * height_m, 0, -reach_z * height_m)
            faces.append(Face(person.shadows[phase], corner, (side_x, 0, side_z), down, DrawOrder.SHADOW))
        return faces

    def _patches(
        self, canvas: Image, pose: Pose, t_s: float, projection: Floats
    ) -> Iterator[tuple[DrawOrder, Image, Image]]:
        """Back to front: each face's layer, the part of the canvas that it covers, and its picture there."""
        moving = self._moving(t_s)
        faces = [*self._scenery.faces, *moving]
        sides = np.concatenate([self._static, _geometry(moving)])
        sides[:, 2] -= pose.position_m()
        centres = sides[:, 2] + (sides[:, 0] + sides[:, 1]) / 2
        ranges_m = np.hypot(centres[:, 0], centres[:, 2]) + 1e-9
        turns = self._turns
        square_on = centres[turns, ::-1] * (1, 0, -1) * (sides[turns, 0, 0] / ranges_m[turns])[:, None]
        sides[turns, 2] += (sides[turns, 0] - square_on) / 2
        sides[turns, 0] = square_on
        sides = sides @ projection.T
        in_view = ((_CORNERS @ sides @ self._frustum).max(1) > NEAR_M).all(1)
        shown = in_view & (self._two_sided | (np.linalg.det(sides) > 0))
        order = np.lexsort((-ranges_m, self._layers))
        for index in order[shown[order]].tolist():
            face = faces[index]
            patches = project(
                face.texture, sides[index].tolist(), self._camera.width_px, self._camera.height_px
            )
            for (left, top, right, bottom), patch in patches:
                yield face.layer, canvas[top:bottom, left:right], patch

    def _draw_ground(
        self, canvas: Image, ground: Ground, pose: Pose, projection: Floats, has_holes: bool = False
    ) -> None:
        if not self._terrain.knots_m:
            self._draw_sheet(canvas, ground, pose, projection, has_holes)
            return
        if ground not in self._slopes:
            self._slopes[ground] = ground.draped(self._terrain)
        for sheet in self._slopes[ground]:
            self._draw_sheet(canvas, sheet, pose, projection, has_holes=True)

    def _draw_sheet(
        self, canvas: Image, ground: Ground, pose: Pose, projection: Floats, has_holes: bool
    ) -> None:
        """In bands of rows, each from the level of detail that suits its distance."""
        texture, height_m = ground.texture, pose.height_m + ground.depth_m
        width_m, length_m = texture.width / ground.texels_per_m, texture.height / ground.texels_per_m
        corner = (ground.x_m - pose.x_m, height_m, ground.z_m - pose.z_m)
        sides = np.array([(width_m, 0, 0), (0, -ground.grade * length_m, length_m), corner]) @ projection.T
        box = bounding_box((_CORNERS @ sides).tolist(), self._camera.width_px, self._camera.height_px)
        if box is None:
            return
        left, top, right, bottom = box
        (ux, uy, uw), (vx, vy, vw), (ox, oy, ow) = sides.tolist()
        sheet = np.empty_like(canvas[:, left:right]) if has_holes else canvas[:, left:right]
        beyond, start = CLEAR if has_holes else _FAR_GROUND, bottom
        for level, samples, start, end in self._bands(ground, pose, top, bottom):
            image = texture.level(level, level)
            rows, columns = image.shape[:2]
            shift = (0.5 - start) * samples - 0.5
            to_band = [
                (u / columns, v / rows, o + u / columns / 2 + v / rows / 2)
                for u, v, o in (
                    (ux - left * uw, vx - left * vw, ox - left * ow),
                    (samples * uy + shift * uw, samples * vy + shift * vw, samples * oy + shift * ow),
                    (uw, vw, ow),
                )
            ]
            size, target = (right - left, (end - start) * samples), sheet[start:end]
            if samples == 1:
                cv2.warpPerspective(image, np.array(to_band), size, target, borderValue=beyond)
            else:
                band = cv2.warpPerspective(image, np.array(to_band), size, borderValue=beyond)
                cv2.addWeighted(band[::2], 0.5, band[1::2], 0.5, 0, target)
        if has_holes and start < bottom:
            composite(canvas[start:bottom, left:right], sheet[start:bottom])

    def _bands(
        self, ground: Ground, pose: Pose, top: int, bottom: int
    ) -> Iterator[tuple[int, int, int, int]]:
        """Level of detail, samples a row, first row and last. Distant ground is sampled twice a row."""
        # The camera's pitch, roll and height are taken from the sheet's own plane.
        camera, yaw_rad = self._camera, math.radians(pose.yaw_deg)
        pitch_rad = math.radians(pose.pitch_deg) - math.atan(ground.grade * math.cos(yaw_rad))
        roll_rad = math.radians(pose.roll_deg) + math.atan(ground.grade * math.sin(yaw_rad))
        height_m = pose.height_m + ground.depth_m - ground.grade * (pose.z_m - ground.z_m)
        if height_m <= 0:  # it is hidden beyond a crest
            return
        horizon_px = camera.cy_px + camera.fy_px * math.tan(pitch_rad)
        # A row d pixels below the horizon spans scale / d**2 texels of the ground's length.
        scale = ground.texels_per_m * height_m * camera.fy_px / math.cos(pitch_rad) ** 2
        # Above the horizon the warp would show the ground behind the camera.
        top = max(top, math.ceil(horizon_px + abs(math.tan(roll_rad)) * camera.cx_px / 2))
        for level, samples in ((0, 1), *((level, 2) for level in range(_GROUND_LEVELS))):
            limit_px = horizon_px + math.sqrt(scale / (_MAX_TEXELS_PER_SAMPLE * samples * 2**level))
            start = top if level == _GROUND_LEVELS - 1 else max(math.ceil(limit_px), top)
            if start < bottom:
                yield level, samples, start, bottom
                bottom = start
