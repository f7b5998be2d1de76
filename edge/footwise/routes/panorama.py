"""The encoder's maps on a level grid of bearings and elevations, where a head's turn is a plain shift."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import Scene, SceneKind

Cells32 = NDArray[np.float32]
"""Rows, columns and channels, or a stack of those."""

_PRIORITY_POWER = 0.25  # the map is peaked, and a place needs more landmarks than its peak
_GROUND_DEG, _GROUND_WEIGHT = (-12.0, -4.0), 0.35
_LEAST_OVERLAP = 0.3
_TINY = np.float32(1e-6)


@dataclass(frozen=True, slots=True)
class Panorama:
    """The directions of a grid's cells: its middle, and the angle of one cell."""

    rows: int
    columns: int
    row_deg: float
    column_deg: float
    elevation_deg: float
    azimuth_deg: float = 0.0  # from the camera's axis

    def elevations_deg(self) -> NDArray[np.float64]:
        return self.elevation_deg - (np.arange(self.rows) - (self.rows - 1) / 2) * self.row_deg

    def far_weights(self) -> Cells32:
        """For each row. Near ground looks alike everywhere, and changes with each step and shadow."""
        weights = np.interp(self.elevations_deg(), _GROUND_DEG, (_GROUND_WEIGHT, 1))
        return weights.astype(np.float32)[:, None, None]

    def positions(self, camera: Camera, pose: Pose) -> Cells32:
        """Where each cell lies in the picture, 0 to 1 from its top left."""
        # Turning the grid down is not the same as turning the camera up, so the rays are made anew.
        elevations = np.radians(self.elevations_deg())[:, None]
        rays = _level_rays(self.columns, self.column_deg)[None].repeat(self.rows, axis=0)
        rays[..., 1] = -np.tan(elevations.clip(-1.5, 1.5))
        to_world = Pose(0, 0, 0, -self.azimuth_deg, pose.pitch_deg, pose.roll_deg).camera_to_world()
        seen = rays.reshape(-1, 3) @ to_world
        plane = (seen[:, :2] / np.maximum(seen[:, 2:], 0.05)).clip(-4, 4)
        positions = (camera.to_pixels(plane) + 0.5) / (camera.width_px, camera.height_px)
        return positions.astype(np.float32).reshape(self.rows, self.columns, 2)


@lru_cache(maxsize=32)
def _level_rays(columns: int, column_deg: float) -> NDArray[np.float64]:
    azimuths = np.radians((np.arange(columns) - (columns - 1) / 2) * column_deg)
    return np.column_stack([np.sin(azimuths), np.zeros(columns), np.cos(azimuths)])


@dataclass(frozen=True, slots=True)
class SceneFeatures:
    """One scene's maps, still in the picture's own frame. Each channel is standardised over the picture."""

    coarse: Cells32
    fine: Cells32  # twice as many columns, and the same rows
    weights: Cells32  # for the coarse cells: 0 on what moves, and highest on what a walker would look at

    @classmethod
    def of(cls, scene: Scene, with_priority: bool) -> "SceneFeatures | None":
        if scene.encoded is None:
            return None
        fine, coarse = scene.encoded
        size = coarse.shape[:0:-1]
        moving = scene.kinds[SceneKind.PERSON] + scene.kinds[SceneKind.VEHICLE]
        weights = 1 - cv2.resize(moving, size, interpolation=cv2.INTER_AREA)
        if with_priority:
            weights *= (cv2.resize(scene.priority, size) + _TINY) ** _PRIORITY_POWER
        return cls(_standardised(coarse), _standardised(fine[:, ::2] + fine[:, 1::2]), weights)

    def sample(self, layer: Cells32, positions: Cells32) -> Cells32:
        """A layer at the positions of a panorama's cells."""
        rows, columns = layer.shape[:2]
        # Each halving in the encoder keeps the first pixel of two, so a cell's middle is its top left.
        first_row = 0.25 if layer is self.fine else 0.0
        cells = positions * np.array([columns, rows], np.float32) - np.array([0, first_row], np.float32)
        sampled = cv2.remap(layer, cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(sampled, np.float32)

    def weights_at(self, positions: Cells32) -> Cells32:
        """Outside the picture they are 0."""
        is_inside = np.abs(positions - 0.5).max(axis=2) < 0.5
        return np.asarray(self.sample(self.weights, positions) * is_inside, np.float32)

    def upright_detail(self, positions: Cells32) -> Cells32:
        """Both maps, weighted. Each row's mean is taken out, since a level edge matches at any shift."""
        weights = self.weights_at(positions)[..., None]
        cells = np.concatenate([unit(self.sample(layer, positions)) for layer in (self.fine, self.coarse)], 2)
        means = (cells * weights).sum(axis=1, keepdims=True) / (weights.sum(axis=1, keepdims=True) + _TINY)
        return np.asarray((cells - means) * weights, np.float32)


def _standardised(encoded: Cells32) -> Cells32:
    channels, rows, columns = encoded.shape
    cells = encoded.reshape(channels, -1)
    cells = cells - cells.mean(axis=1, keepdims=True)
    cells /= np.sqrt(np.einsum("ck,ck->c", cells, cells) / (rows * columns))[:, None] + _TINY
    return np.ascontiguousarray(cells.T).reshape(rows, columns, channels)


def unit(cells: Cells32) -> Cells32:
    return np.asarray(cells / (np.sqrt(np.einsum("...c,...c->...", cells, cells))[..., None] + _TINY))


def row_matches(now: Cells32, then: Cells32) -> Cells32:
    """For each row, the sum of the cells' products at every shift, from 1 - columns to columns - 1.

    At a positive shift, things lay further right `then`: the head has since turned right.
    """
    rows, columns = now.shape[:2]
    return np.asarray((now @ then.transpose(0, 2, 1)).reshape(rows, -1) @ _diagonals(columns))


@lru_cache(maxsize=4)
def _diagonals(columns: int) -> Cells32:
    now, then = np.indices((columns, columns)).reshape(2, -1)
    return np.asarray(np.eye(2 * columns - 1, dtype=np.float32)[then - now + columns - 1])


def peak_of(values: Cells32) -> tuple[float, float]:
    """Where the highest value lies, between samples by a parabola, and that value."""
    best = int(values.argmax())
    if not 0 < best < len(values) - 1:
        return float(best), float(values[best])
    before, top, after = values[best - 1 : best + 2].tolist()
    return best + (after - before) / (2 * (2 * top - before - after) + 1e-9), top


def best_shift(now: Cells32, then: Cells32, reach: int = 20) -> tuple[float, float]:
    """How many columns the head has turned right, and the mean cosine there."""
    energies = [np.einsum("rck,rck->rc", cells, cells)[..., None] for cells in (now, then)]
    shown = [(energy > 0).astype(np.float32) for energy in energies]
    spreads = row_matches(energies[0], shown[1]).sum(axis=0) * row_matches(shown[0], energies[1]).sum(axis=0)
    least = _LEAST_OVERLAP**2 * energies[0].sum() * energies[1].sum()
    scores = row_matches(now, then).sum(axis=0) / np.sqrt(spreads + least / 2 + 1e-9)
    middle = now.shape[1] - 1
    reach = min(reach, middle)
    at, score = peak_of(scores[middle - reach : middle + reach + 1])
    return at - reach, score
