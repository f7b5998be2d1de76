"""Where people look whatever the picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Map
from footwise.vision.priority import CentrePrior
from footwise_tools.training.gaze.dataset.looks import Floats, grid_on_plane, shares_of

_REACH = 1.6  # on the plane z = 1: 58 degrees each way
_CELLS = 200
_MIN_SPREAD = 0.03  # about 2 degrees
_LOOKS_A_FIXATION = 3  # looks of one fixation are not independent, so they must not narrow the kernel
_FLOOR = 1e-3  # of the peak: nowhere is impossible


@dataclass(frozen=True, slots=True)
class GazePrior:
    """A kernel density of gaze on the plane z = 1."""

    density: Map

    @classmethod
    def fit(cls, plane: Floats) -> "GazePrior":
        counts = np.histogram2d(plane[:, 1], plane[:, 0], _CELLS, [(-_REACH, _REACH)] * 2)[0]
        scott = plane.std(axis=0) * (len(plane) / _LOOKS_A_FIXATION) ** (-1 / 6)
        sigma_x, sigma_y = np.maximum(scott, _MIN_SPREAD) * _CELLS / (2 * _REACH)
        density = cv2.GaussianBlur(counts.astype(np.float32), (0, 0), sigma_x, sigmaY=sigma_y)
        return cls(np.asarray(density / (density.max() + 1e-12) + _FLOOR, np.float32))

    def seen_by(self, camera: Camera, shape: tuple[int, ...]) -> Map:
        cells = ((grid_on_plane(shape, camera) / _REACH + 1) * _CELLS / 2 - 0.5).astype(np.float32)
        across, down = cells.T.reshape(2, *shape)
        seen = cv2.remap(self.density, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(seen, np.float32)


def gaussian_prior(plane: Floats, camera: Camera) -> CentrePrior:
    """The paper's optional centre bias, which a model file can hold."""
    mean, spread = plane.mean(axis=0), np.maximum(plane.std(axis=0), _MIN_SPREAD)
    centre, edge = shares_of(np.array([mean, mean + spread]), camera)
    return CentrePrior(*centre.tolist(), *(edge - centre).tolist())
