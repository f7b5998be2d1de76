"""The last two seconds of surveyed frames, and the geometry between the latest and an earlier one."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.motion.corners import TrackedCorners
from footwise.motion.geometry import Flags, Floats, Indices, Pixels, length, median, points_of, rays_of
from footwise.motion.twoview import SHEAR, Fit, Matches, Move, fit_move, is_only_a_turn
from footwise.records import Picture, SceneClass

_KEPT_S = 2.0
_BASELINE_M = 0.7  # longer sees further; shorter reacts sooner and keeps more corners
_BASELINE_S = 0.45  # someone quick must see further
_BASELINE_FOCAL_PX = 280.0  # a wider lens needs a longer one
_MIN_BASELINE_M = 0.1
_USEFUL_BASELINE_M = 0.3
_MIN_SHARED = 14
_NOISE_PX = 0.35  # corners creep as the view changes
_TURN_OVER_S = 0.5
_SCREEN_SHARE = 0.06  # of the height
_SCREEN_SHIFT_PX = 4  # the nearest ground moves further than this in a step
_SCREEN_TEXTURE = 2.0  # grey levels
_LEAST_GROUND_SHARE = 0.02
_VAGUE_SD = 0.3  # 1/m


@dataclass(frozen=True, slots=True)
class Labels:
    """The likeliest SceneClass of each cell in a scene, and where a later picture's pixels lay in it."""

    cells: Indices
    to_cells: Floats

    def at(self, pixels: NDArray[np.number]) -> Indices:
        """`pixels` holds x, then y. Beyond the scene's edge, its border runs on."""
        x, y, depth = self.to_cells[:, :2].dot(pixels.reshape(2, -1)) + self.to_cells[:, 2:]
        depth = np.maximum(depth, 0.05)
        where = ((side / depth + 0.5).astype(np.intp) for side in (y, x))
        found = self.cells.take(np.ravel_multi_index(tuple(where), self.cells.shape, "clip"))
        return np.asarray(found.reshape(pixels.shape[1:]))


@dataclass(slots=True)
class Keyframe:
    """Its rotation and place are in the odometry's own frame, which levelling never disturbs."""

    t_s: float
    yaw_dps: float
    rotation: Floats
    place_m: Floats
    ids: Indices
    pixels: Pixels
    picture: Picture  # smoothed, and free of lens distortion
    labels: Labels

    def move_to(self, later: "Keyframe") -> Move:
        return Move(later.rotation.T @ self.rotation, later.rotation.T @ (self.place_m - later.place_m))

    def shared_with(self, later: "Keyframe") -> tuple[Indices, Indices]:
        """Where the corners that both hold are, in this one and in the later one."""
        if not len(self.ids):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        here = np.minimum(self.ids.searchsorted(later.ids), len(self.ids) - 1)
        there = np.flatnonzero(self.ids[here] == later.ids)
        return here[there], there


@dataclass(slots=True)
class Stereo:
    """Two keyframes as a stereo pair, and the corners that they place, in the later camera's axes."""

    before: Picture
    after: Picture
    labels: Labels  # of the later view
    move: Move
    rays: Floats
    inverse_depth: Floats
    sd: Floats  # of the inverse depth
    static: Flags  # whether the corner moved as a fixed thing would
    on_ground: Flags  # by the scene network
    shear: tuple[float, float]  # between the views, and its variance
    yaw_change_dps: float
    stray_px: float  # how far a typical corner lies from its epipolar line
    has_plane: bool = False  # whether the scale comes from ground that has been followed

    def is_screened(self) -> bool:
        """Whether something fixed to the wearer, such as a collar, lies across the bottom of the picture."""
        rows, step = round(_SCREEN_SHARE * len(self.after)) + _SCREEN_SHIFT_PX, _SCREEN_SHIFT_PX
        band = self.after[-rows:]
        now = band[step:, step:-step]
        # A painted line looks the same when it moves along itself, so every direction is tried.
        shifted = (
            band[:-step, : -2 * step],
            band[:-step, step:-step],
            band[:-step, 2 * step :],
            band[step:, 2 * step :],
        )
        texture = min(cv2.norm(now, other, cv2.NORM_L1) for other in shifted)
        change = cv2.norm(now, self.before[step - rows :, step:-step], cv2.NORM_L1)
        return length(self.move.shift_m) > _USEFUL_BASELINE_M and texture > max(
            2 * change, _SCREEN_TEXTURE * now.size
        )

    def rescale(self, factor: float) -> None:
        self.move = Move(self.move.rotation, self.move.shift_m * factor)
        self.inverse_depth, self.sd = self.inverse_depth / factor, self.sd / factor


@dataclass(frozen=True, slots=True)
class Pairing:
    """The corners that two keyframes share, fitted from the move that the odometry has added up."""

    earlier: Keyframe
    now: Keyframe
    index: Indices  # among the later one's corners
    matches: Matches
    fit: Fit


class Keyframes:
    def __init__(self) -> None:
        self._recent: deque[Keyframe] = deque()

    def add(self, keyframe: Keyframe) -> None:
        self._recent.append(keyframe)
        while keyframe.t_s - self._recent[0].t_s > _KEPT_S:
            self._recent.popleft()

    def rescale(self, factor: float) -> None:
        here_m = self._recent[-1].place_m
        for keyframe in self._recent:
            keyframe.place_m = here_m + (keyframe.place_m - here_m) * factor

    def ago(self, age_s: float) -> Keyframe:
        """The latest keyframe at least this old, or else the oldest."""
        then_s = self._recent[-1].t_s - age_s + 1e-3
        return next((old for old in reversed(self._recent) if old.t_s <= then_s), self._recent[0])

    def pair(self, corners: TrackedCorners, camera: Camera) -> Pairing | None:
        """`corners` are the latest keyframe's. Their running depths set the scale."""
        now, earlier = self._recent[-1], self._far_enough_back(camera)
        if earlier is None:
            return None
        then, index = earlier.shared_with(now)
        guess, rays, belief = (
            earlier.move_to(now),
            rays_of(corners.points[index]),
            corners.inverse_depth[index],
        )
        forward = guess.rotation[:, 2]
        belief = belief / np.maximum(forward @ rays - belief * (forward @ guess.shift_m), 0.3)
        matches = Matches(
            points_of(camera, earlier.pixels[then]),
            corners.points[index],
            belief,
            np.full(len(index), _VAGUE_SD**2),
            _NOISE_PX / camera.fx_px,
            corners.weights(index),
        )
        return Pairing(earlier, now, index, matches, fit_move(matches, guess, 0.1 * length(guess.shift_m), 3))

    def has_only_turned(self, camera: Camera) -> bool:
        """Whether the last half second was a turn on the spot."""
        now, earlier = self._recent[-1], self.ago(_TURN_OVER_S)
        then, index = earlier.shared_with(now)
        if len(index) < _MIN_SHARED:
            return False
        before, after = points_of(camera, earlier.pixels[then]), points_of(camera, now.pixels[index])
        unknown = np.zeros(len(index))
        matches = Matches(before, after, unknown, unknown, _NOISE_PX / camera.fx_px)
        return is_only_a_turn(matches, earlier.move_to(now).rotation)

    def _far_enough_back(self, camera: Camera) -> Keyframe | None:
        now, chosen, baseline_m = self._recent[-1], None, 0.0
        wanted_m = _BASELINE_M * max(_BASELINE_FOCAL_PX / camera.fx_px, 1.0) ** 0.5
        for old in list(self._recent)[-2::-1]:
            # Ids ascend and a lost corner never returns, so the shared corners are the oldest.
            shared = int(now.ids.searchsorted(old.ids[-1], "right")) if len(old.ids) else 0
            if shared < _MIN_SHARED or (baseline_m > _USEFUL_BASELINE_M and shared < 0.3 * len(now.ids)):
                break
            apart_m = length(old.place_m - now.place_m)
            if apart_m > baseline_m:
                chosen, baseline_m = old, apart_m
            if baseline_m >= wanted_m and now.t_s - old.t_s >= _BASELINE_S:
                break
        return chosen if baseline_m >= _MIN_BASELINE_M else None


def triangulate(pairing: Pairing, corners: TrackedCorners) -> Stereo | None:
    earlier, now, index, fit = pairing.earlier, pairing.now, pairing.index, pairing.fit
    static, rays = fit.inliers(), rays_of(pairing.matches.after)
    if np.count_nonzero(static) < max(_MIN_SHARED, int(np.count_nonzero(~corners.on_people()[index])) // 2):
        return None
    sd, on_ground = np.sqrt(fit.variance), corners.on_ground()[index]
    if np.count_nonzero(now.labels.cells < SceneClass.PERSON) < _LEAST_GROUND_SHARE * now.labels.cells.size:
        on_ground = ~corners.on_people()[index]  # the network knows no ground, but there must be some
    return Stereo(
        earlier.picture,
        now.picture,
        now.labels,
        fit.move,
        rays,
        fit.inverse_depth,
        sd,
        static,
        on_ground,
        fit.lens_error(SHEAR),
        now.yaw_dps - earlier.yaw_dps,
        median(np.abs(fit.stray[static])) * _NOISE_PX,
    )
