"""Bundle adjustment: the poses, focal length and corner depths that best explain every sighting together.

A corner is a ray from the keyframe that first saw it, and an inverse depth along that ray, so that the
farthest ones still fix rotation. Lengths have no unit yet: the filmer moves about 1 in a second.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import block_diag
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from footwise.camera import Camera
from footwise_tools.trying.walks.survey.tracks import Corners

Floats = NDArray[np.float64]

_MIN_SHARED_CORNERS = 25  # between one keyframe and the next; fewer is a cut, or a picture with no detail
_MIN_AGREEING_CORNERS = 20
_AGREEING_PX = 1.0
_LOSS_SCALES_PX = (8, 8, 4, 4, 4, 2, 2, 2, 1, 1, 1, 0.7, 0.7, 0.7, 0.7)  # of Cauchy's loss, step by step
_FARTHEST = 1000.0
# What a departure from a steady walk costs, in pixels for each unit of speed.
_PACE_WEIGHT_PX, _SWERVE_WEIGHT_PX = 3.0, 10.0
_ZOOM_WEIGHT_PX = 80.0  # holds the focal length where the filmer never turns, so that nothing shows it


@dataclass(frozen=True, slots=True)
class Cameras:
    rotations: Floats  # camera to world, N x 3 x 3
    positions: Floats
    lens: Camera


@dataclass(frozen=True, slots=True)
class _Fit:
    cameras: Cameras
    inverse_depths: Floats


def solve_cameras(
    t_s: Floats, corners: Sequence[Corners], keyframes: Sequence[int], camera: Camera
) -> Cameras | None:
    """Every frame's pose, or None if the corners do not tell one consistent story."""
    seen = [corners[index] for index in keyframes]
    first_guess = _chained(t_s[keyframes], seen, camera)
    if first_guess is None:
        return None
    bundle = _Bundle(t_s[keyframes], seen, camera)
    fit = bundle.adjusted(first_guess)
    points, trusted = bundle.points(fit), bundle.agreeing(fit)
    rotations, positions = [], []
    for index, frame in enumerate(corners):
        near = int(np.argmin(np.abs(np.array(keyframes) - index)))
        used = trusted[frame.numbers]
        if used.sum() < _MIN_AGREEING_CORNERS:
            return None
        to_camera = fit.cameras.rotations[near].T
        turn, shift = cv2.solvePnPRefineLM(
            points[frame.numbers[used]],
            frame.pixels[used].astype(np.float64),
            fit.cameras.lens.matrix(),
            np.zeros(4),
            cv2.Rodrigues(to_camera)[0],
            -to_camera @ fit.cameras.positions[near][:, None],
        )
        rotations.append(np.asarray(cv2.Rodrigues(turn)[0], np.float64).T)
        positions.append(-rotations[-1] @ shift.ravel())
    return Cameras(np.array(rotations), np.array(positions), fit.cameras.lens)


def _rays(pixels: NDArray[np.float32], camera: Camera) -> Floats:
    return np.column_stack([camera.to_plane(pixels), np.ones(len(pixels))])


def _chained(t_s: Floats, seen: Sequence[Corners], camera: Camera) -> Cameras | None:
    """A first guess, from the essential matrix between each keyframe and the next."""
    rotations, directions = [np.eye(3)], [np.zeros(3)]
    for before, after in pairwise(seen):
        _, old, new = np.intersect1d(before.numbers, after.numbers, return_indices=True)
        if len(old) < _MIN_SHARED_CORNERS:
            return None
        essential, _ = cv2.findEssentialMat(
            after.pixels[new], before.pixels[old], camera.matrix(), cv2.USAC_ACCURATE, 0.999, 0.5
        )
        if essential is None:
            return None
        *turns, shift = (np.asarray(part, np.float64) for part in cv2.decomposeEssentialMat(essential[:3]))
        directions.append(rotations[-1] @ shift.ravel() * np.sign(shift[2, 0]))  # nobody films backwards
        rotations.append(rotations[-1] @ max(turns, key=np.trace))  # the other is a half turn
    steps = median_filter(directions, (5, 1), mode="mirror") * np.diff(t_s, prepend=t_s[0])[:, None]
    return Cameras(np.array(rotations), np.cumsum(steps, axis=0), camera)


class _Bundle:
    def __init__(self, t_s: Floats, seen: Sequence[Corners], camera: Camera) -> None:
        self._steps_s, self._focal_px = np.diff(t_s), camera.fx_px
        numbers = np.concatenate([corners.numbers for corners in seen])
        frames = np.repeat(np.arange(len(seen)), [len(corners.numbers) for corners in seen])
        rays = _rays(np.vstack([corners.pixels for corners in seen]), camera)
        _, first = np.unique(numbers, return_index=True)
        self._anchors, self._anchor_rays = frames[first], rays[first]
        self._numbers, self._frames, self._rays = (np.delete(a, first, 0) for a in (numbers, frames, rays))

    def adjusted(self, cameras: Cameras) -> _Fit:
        """Levenberg-Marquardt, with a loss that narrows until people and cars no longer count."""
        fit, damping = _Fit(cameras, np.full(len(self._anchors), 0.05)), 1e-3
        for scale_px in _LOSS_SCALES_PX:
            cost, system = self._cost(fit, scale_px), self._linearised(fit, scale_px)
            for _ in range(6):
                moved = _stepped(fit, *system, damping)
                if self._cost(moved, scale_px) < cost:
                    fit, damping = moved, damping / 5
                    break
                damping *= 8
        return fit

    def points(self, fit: _Fit) -> Floats:
        depths = 1 / fit.inverse_depths[:, None]
        return np.asarray(fit.cameras.positions[self._anchors] + self._directions(fit) * depths)

    def agreeing(self, fit: _Fit) -> NDArray[np.bool_]:
        """The corners that were seen three times or more, and on average near where the fit puts them."""
        counts = np.bincount(self._numbers, minlength=len(self._anchors))
        squares = np.bincount(self._numbers, np.sum(self._sightings(fit)[0] ** 2, axis=1), len(counts))
        return (squares < counts * _AGREEING_PX**2) & (counts >= 2)

    def _directions(self, fit: _Fit) -> Floats:
        rays = self._anchor_rays / (self._zoom(fit), self._zoom(fit), 1)
        return np.asarray(np.einsum("nij,nj->ni", fit.cameras.rotations[self._anchors], rays))

    def _zoom(self, fit: _Fit) -> float:
        return fit.cameras.lens.fx_px / self._focal_px

    def _sightings(self, fit: _Fit) -> tuple[Floats, Floats, Floats, Floats]:
        """For each: its error in pixels, its baseline, and its ray in the world and in its camera."""
        positions = fit.cameras.positions
        baselines = positions[self._anchors[self._numbers]] - positions[self._frames]
        in_world = self._directions(fit)[self._numbers] + fit.inverse_depths[self._numbers, None] * baselines
        in_camera = np.einsum("nji,nj->ni", fit.cameras.rotations[self._frames], in_world)
        in_camera[:, 2] = np.maximum(in_camera[:, 2], 0.05)
        errors_px = (
            self._zoom(fit) * in_camera[:, :2] / in_camera[:, 2:] - self._rays[:, :2]
        ) * self._focal_px
        return errors_px, baselines, in_world, in_camera

    def _priors(self, fit: _Fit) -> tuple[Floats, Floats]:
        """Errors that favour a steady walk and the given lens, and their slopes by the poses and zoom."""
        count = len(fit.cameras.positions)
        to_velocity = np.diff(np.eye(count), axis=0) / self._steps_s[:, None]
        velocities = to_velocity @ fit.cameras.positions
        speeds = np.linalg.norm(velocities, axis=1) + 1e-9
        slopes = np.zeros((count - 1 + 3 * (count - 2), count, 6))
        slopes[: count - 1, :, 3:] = to_velocity[:, :, None] * (velocities / speeds[:, None])[:, None]
        slopes[count - 1 :, :, 3:] = np.kron(np.diff(to_velocity, axis=0), np.eye(3)).reshape(-1, count, 3)
        weights_px = np.where(np.arange(len(slopes)) < count - 1, _PACE_WEIGHT_PX, _SWERVE_WEIGHT_PX)
        errors = np.append(speeds - 1, np.diff(velocities, axis=0))
        return (
            np.append(errors * weights_px, _ZOOM_WEIGHT_PX * np.log(self._zoom(fit))),
            block_diag(slopes.reshape(len(slopes), -1) * weights_px[:, None], _ZOOM_WEIGHT_PX),
        )

    def _cost(self, fit: _Fit, scale_px: float) -> float:
        squares = np.sum(self._sightings(fit)[0] ** 2, axis=1) / scale_px**2
        return float(scale_px**2 * np.log1p(squares).sum() + np.sum(self._priors(fit)[0] ** 2))

    def _linearised(self, fit: _Fit, scale_px: float) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """The normal equations' blocks (poses, mixed, the depths' diagonal) and their two gradients."""
        errors_px, baselines, in_world, in_camera = self._sightings(fit)
        weights = (1 + np.sum(errors_px**2, axis=1) / scale_px**2) ** -0.5
        axes = fit.cameras.rotations[self._frames].transpose(0, 2, 1)
        by_ray = axes[:, :2] - (in_camera[:, :2] / in_camera[:, 2:])[:, :, None] * axes[:, 2:]
        by_ray *= (weights * fit.cameras.lens.fx_px / in_camera[:, 2])[:, None, None]
        by_shift = by_ray * fit.inverse_depths[self._numbers, None, None]
        directions = self._directions(fit)[self._numbers]
        off_axis = directions - fit.cameras.rotations[self._anchors[self._numbers], :, 2]
        by_zoom = (errors_px + self._rays[:, :2] * self._focal_px) * weights[:, None]
        by_zoom -= np.einsum("nij,nj->ni", by_ray, off_axis)
        by_anchor_turn, by_turn = np.cross(directions[:, None], by_ray), np.cross(by_ray, in_world[:, None])
        slopes = np.concatenate([by_anchor_turn, by_shift, by_turn, -by_shift, by_zoom[:, :, None]], axis=2)
        # Each pose has 6 columns, a turn and then a shift, and the last column is the zoom.
        owners = np.column_stack([self._anchors[self._numbers], self._frames]).repeat(2, axis=0)
        zoom_column, rows = 6 * len(fit.cameras.positions), np.arange(len(owners) + 1)
        columns = np.insert((6 * owners[:, :, None] + np.arange(6)).reshape(-1, 12), 12, zoom_column, axis=1)
        by_pose = sparse.csr_array(
            (slopes.ravel(), columns.ravel(), 13 * rows), (len(owners), zoom_column + 1)
        )
        by_depth = sparse.csr_array(
            (np.einsum("nij,nj->ni", by_ray, baselines).ravel(), self._numbers.repeat(2), rows),
            (len(owners), len(self._anchors)),
        )
        errors = (errors_px * weights[:, None]).ravel()
        priors, by_pose_priors = self._priors(fit)
        return (
            (by_pose.T @ by_pose).toarray() + by_pose_priors.T @ by_pose_priors,
            (by_pose.T @ by_depth).toarray(),
            (by_depth.T @ by_depth).diagonal(),
            by_pose.T @ errors + by_pose_priors.T @ priors,
            by_depth.T @ errors,
        )


def _stepped(
    fit: _Fit,
    poses: Floats,
    mixed: Floats,
    depths: Floats,
    pose_gradient: Floats,
    depth_gradient: Floats,
    damping: float,
) -> _Fit:
    """One damped step, with the depths eliminated by the Schur complement."""
    depths = depths * (1 + damping) + 1.0
    reduced = poses + np.diag(damping * np.diag(poses) + 1e-3) - (mixed / depths) @ mixed.T
    step = np.linalg.solve(reduced, mixed @ (depth_gradient / depths) - pose_gradient)
    inverse_depths = fit.inverse_depths - (depth_gradient + step @ mixed) / depths
    turns, shifts = np.hsplit(step[:-1].reshape(-1, 6), 2)
    rotations = Rotation.from_rotvec(turns).as_matrix() @ fit.cameras.rotations
    lens, zoom = fit.cameras.lens, float(np.exp(np.clip(step[-1], -0.2, 0.2)))
    lens = replace(lens, fx_px=lens.fx_px * zoom, fy_px=lens.fy_px * zoom)
    return _Fit(
        Cameras(rotations, fit.cameras.positions + shifts, lens), np.maximum(inverse_depths, 1 / _FARTHEST)
    )
