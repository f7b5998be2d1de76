"""Channels that say how a cell stands out from its picture, for heads that learn from gaze."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture

Plane = NDArray[np.float32]

_GRADIENT_KINDS = ("across", "upright", "oblique", "corner")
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

_BLOCK_PX = 4  # the side of a patch, and of the blocks over which the structure tensor is summed
_TENSOR_SIGMA_BLOCKS = 0.6
_ENCLOSURE_LEVELS = 8
_RIDGE_SHARE = 1e-3  # of the mean variance: weaker directions of patch space are noise


class Salience:
    def __init__(self, picture: Picture, cell_means: Callable[[Plane], Plane]) -> None:
        self._cell_means = cell_means
        self._blocks = (picture.shape[0] // _BLOCK_PX, picture.shape[1] // _BLOCK_PX)
        self._pyramid = [np.array(cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)), np.uint8)]

    def family(self, name: str) -> dict[str, Plane]:
        """The named channel, with any others that come from the same work."""
        if name == "patch_rarity":
            return {name: self._cell_means(self._patch_rarity())}
        if name == "colour_rarity":
            return {name: self._cell_means(self._colour_rarity())}
        if name == "enclosure":
            return {name: self._cell_means(self._enclosure())}
        return self._gradients(name.partition("_")[0], int(name[-1]))

    def _planes(self, scale: int) -> Picture:
        """Luma and the two chromas."""
        while len(self._pyramid) < scale:
            height, width = self._pyramid[-1].shape[1:]
            size = (max(width // 2, 2), max(height // 2, 2))
            self._pyramid.append(np.array([cv2.resize(plane, size) for plane in self._pyramid[-1]], np.uint8))
        return self._pyramid[scale - 1]

    def _patch_rarity(self) -> Plane:
        """The squared Mahalanobis distance of each colour patch from all the picture's patches."""
        rows, columns = self._blocks
        whole = self._planes(1)[:, : _BLOCK_PX * rows, : _BLOCK_PX * columns]
        tiled = whole.reshape(3, rows, _BLOCK_PX, columns, _BLOCK_PX).transpose(0, 2, 4, 1, 3)
        patches = tiled.astype(np.float32, order="C").reshape(-1, rows * columns)
        patches -= patches.mean(axis=1, keepdims=True)
        covariance = (patches @ patches.T).astype(np.float64) / (rows * columns)
        covariance += (_RIDGE_SHARE * covariance.diagonal().mean() + 1e-2) * np.eye(len(patches))
        precision = cv2.invert(covariance, flags=cv2.DECOMP_CHOLESKY)[1].astype(np.float32)
        return np.asarray((precision @ patches * patches).sum(axis=0).reshape(rows, columns), np.float32)

    def _colour_rarity(self) -> Plane:
        """The self-information of each pixel's colour, in nats, over 8 bins of luma and 32 of each chroma."""
        luma, red, blue = self._planes(2).astype(np.intp)
        bins = (luma >> 5 << 10) + (red >> 3 << 5) + (blue >> 3)
        return np.asarray(
            -np.log(np.bincount(bins.ravel()).take(bins).astype(np.float32) / bins.size), np.float32
        )

    def _enclosure(self) -> Plane:
        """How often a pixel lies in a patch that a colour threshold cuts off from the picture's border.

        This is Zhang and Sclaroff's Boolean map saliency, in which small patches count for more.
        """
        planes = self._planes(2)
        low, high = planes.min(axis=(1, 2)), planes.max(axis=(1, 2))
        steps = np.arange(1, _ENCLOSURE_LEVELS + 1)[:, None] / (_ENCLOSURE_LEVELS + 1)
        levels = (low + steps * (high - low)).astype(np.uint8)
        # Every map has a wall round it, and the walls touch, so one flood clears them all.
        walled = np.ones((2, _ENCLOSURE_LEVELS, 3, planes.shape[1] + 2, planes.shape[2] + 2), np.bool_)
        walled[0, ..., 1:-1, 1:-1] = above = planes > levels[..., None, None]
        walled[1, ..., 1:-1, 1:-1] = ~above
        cv2.floodFill(walled.view(np.uint8).reshape(-1, walled.shape[-1]), None, (0, 0), (0,), flags=8)
        enclosed = walled.view(np.uint8).reshape(6 * _ENCLOSURE_LEVELS, -1).astype(np.float32)
        areas = enclosed @ np.ones(enclosed.shape[1], np.float32)
        total = np.maximum(areas, 1) ** -0.5 @ enclosed
        return np.asarray(total.reshape(walled.shape[-2:])[1:-1, 1:-1], np.float32)

    def _gradients(self, plane: str, scale: int) -> dict[str, Plane]:
        """The strength of level, upright and slanting edges, and of the structure tensor's weaker axis."""
        planes = self._planes(scale)[:1] if plane == "luma" else self._planes(scale)[1:]
        terms = np.empty((6, *planes.shape), np.float32)
        for index, values in enumerate(planes):
            cv2.Sobel(values, cv2.CV_32F, 0, 1, terms[0, index])
            cv2.Sobel(values, cv2.CV_32F, 1, 0, terms[1, index])
        np.multiply(terms[0], terms[1], out=terms[5])
        np.square(terms[:2], out=terms[3:5])
        np.abs(terms[:2], out=terms[:2])
        np.minimum(terms[0], terms[1], out=terms[2])
        summed = terms[:, 0] if len(planes) == 1 else terms[:, 0] + terms[:, 1]
        blocks = (cv2.resize(term, self._blocks[::-1], interpolation=cv2.INTER_AREA) for term in summed[3:])
        yy, xx, xy = (np.asarray(cv2.GaussianBlur(term, (3, 3), _TENSOR_SIGMA_BLOCKS)) for term in blocks)
        corner = np.sqrt(np.maximum(xx + yy - np.sqrt((xx - yy) ** 2 + 4 * xy * xy), 0) / 2)
        names = (f"{plane}_{kind}{scale}" for kind in _GRADIENT_KINDS)
        return dict(zip(names, (*self._cell_means(summed[:3]), self._cell_means(corner)), strict=True))
