"""Channels that say how a cell stands out from its picture, for heads that learn from gaze."""

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture

Plane = NDArray[np.float32]

_GRADIENT_KINDS = ("across", "upright", "corner")
_SCALES = (1, 2, 3)  # each has half the size of the one before
SALIENCE_CHANNELS = frozenset(
    ["patch_rarity", "colour_rarity", "enclosure"]
    + [
        f"{plane}_{kind}{scale}"
        for plane in ("luma", "chroma")
        for kind in _GRADIENT_KINDS
        for scale in _SCALES
    ]
)

_COLOUR_SHIFTS = np.array([5, 3, 3], np.uint8)  # 8 bins of luma, 32 of each chroma
_COLOUR_STRIDES = np.array([1024, 32, 1], np.float32)
_ENCLOSURE_LEVELS = 8
_RIDGE_SHARE = 1e-3  # of the mean variance: weaker directions of patch space are noise
_TENSOR_SIGMA_CELLS = 0.6


class Salience:
    def __init__(self, picture: Picture, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._pyramid = [np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb), np.uint8)]

    def family(self, name: str) -> dict[str, Plane]:
        """The named channel, with any others that come from the same work."""
        if name == "patch_rarity":
            return {name: self._patch_rarity()}
        if name == "colour_rarity":
            return {name: self._colour_rarity()}
        if name == "enclosure":
            return {name: self._enclosure()}
        return self._gradients(name.partition("_")[0], int(name[-1]))

    def _at_scale(self, scale: int) -> Picture:
        while len(self._pyramid) < scale:
            height, width = self._pyramid[-1].shape[:2]
            half = cv2.resize(self._pyramid[-1], (max(width // 2, 1), max(height // 2, 1)))
            self._pyramid.append(np.asarray(half, np.uint8))
        return self._pyramid[scale - 1]

    def _cell_means(self, plane: Plane) -> Plane:
        return np.asarray(cv2.resize(plane, self._shape[::-1], interpolation=cv2.INTER_AREA), np.float32)

    def _patch_rarity(self) -> Plane:
        """The squared Mahalanobis distance of each cell's 4x4 colour patch from all the picture's patches."""
        rows, columns = self._shape
        picture = cv2.resize(self._at_scale(1), (4 * columns, 4 * rows), interpolation=cv2.INTER_AREA)
        patches = picture.reshape(rows, 4, columns, 12).swapaxes(1, 2).reshape(-1, 48).astype(np.float32)
        patches -= patches.mean(axis=0)
        covariance = (patches.T @ patches).astype(np.float64) / len(patches)
        covariance += (_RIDGE_SHARE * covariance.trace() / 48 + 1e-2) * np.eye(48)
        precision = cv2.invert(covariance, flags=cv2.DECOMP_CHOLESKY)[1].astype(np.float32)
        squared = np.einsum("ij,ij->i", patches @ precision, patches)
        return np.asarray(np.maximum(squared, 0).reshape(self._shape), np.float32)

    def _colour_rarity(self) -> Plane:
        """The self-information of each pixel's colour, in nats."""
        bins = ((self._at_scale(2) >> _COLOUR_SHIFTS) @ _COLOUR_STRIDES).astype(np.intp)
        shares = np.bincount(bins.ravel())[bins].astype(np.float32) / bins.size
        return self._cell_means(-np.log(shares))

    def _enclosure(self) -> Plane:
        """How often a cell lies in a patch that a colour threshold cuts off from the picture's border.

        This is Zhang and Sclaroff's Boolean map saliency, in which small patches count for more.
        """
        planes = np.array(cv2.split(self._at_scale(2)))
        low, high = planes.min(axis=(1, 2)), planes.max(axis=(1, 2))
        levels = np.linspace(low, high, _ENCLOSURE_LEVELS + 2)[1:-1].astype(np.uint8)
        height, width = planes.shape[1:]
        # Every map has a wall round it, and the walls touch, so one flood clears them all.
        walled = np.ones((2, _ENCLOSURE_LEVELS, 3, height + 1, width + 2), np.bool_)
        np.greater(planes, levels[..., None, None], out=walled[0, ..., 1:, 1:-1])
        np.logical_not(walled[0, ..., 1:, 1:-1], out=walled[1, ..., 1:, 1:-1])
        maps = walled.view(np.uint8).reshape(-1, (height + 1) * (width + 2))
        flooded = np.vstack([maps.reshape(-1, width + 2), np.ones(width + 2, np.uint8)])
        cv2.floodFill(flooded, None, (0, 0), (0,), flags=8)
        enclosed = flooded[:-1].reshape(maps.shape).astype(np.float32)
        total = np.maximum(enclosed.sum(axis=1), 1) ** -0.5 @ enclosed
        return self._cell_means(total.reshape(height + 1, width + 2)[1:, 1:-1])

    def _gradients(self, plane: str, scale: int) -> dict[str, Plane]:
        """From the structure tensor: the strength of level edges, of upright ones, and of its weaker axis."""
        luma, *chroma = cv2.split(self._at_scale(scale))
        sums = np.zeros((3, *self._shape), np.float32)
        for values in [luma] if plane == "luma" else chroma:
            dx, dy = (np.asarray(cv2.Sobel(values, cv2.CV_32F, *way), np.float32) for way in ((1, 0), (0, 1)))
            sums += [self._cell_means(term) for term in (dx * dx, dx * dy, dy * dy)]
        xx, xy, yy = (np.asarray(cv2.GaussianBlur(term, (3, 3), _TENSOR_SIGMA_CELLS)) for term in sums)
        weaker = (xx + yy - np.sqrt((xx - yy) ** 2 + 4 * xy * xy)) / 2
        strengths = np.sqrt(np.maximum(np.array([yy, xx, weaker], np.float32), 0))
        return {
            f"{plane}_{kind}{scale}": values for kind, values in zip(_GRADIENT_KINDS, strengths, strict=True)
        }
