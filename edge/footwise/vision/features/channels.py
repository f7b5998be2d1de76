"""Colour and texture measurements of one picture, one value for each cell of a grid."""

from functools import cache, cached_property

import cv2
import numpy as np
import pywt
from numpy.typing import NDArray

from footwise.records import Picture
from footwise.vision.features.recipe import COLOUR_CHANNELS, LBP_CHANNELS, POSITION_CHANNELS
from footwise.vision.features.salience import SALIENCE_CHANNELS, Salience

Grid = NDArray[np.float32]

_ENERGY_FLOOR = 1.0  # grey levels; keeps sensor noise out of logarithms and ratios
_DARK_FLOOR = 24.0  # summed grey levels; keeps the colour of near-black cells neutral
_LBP_MARGIN = 2  # grey levels by which a neighbour must be brighter
_LBP_RING = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]
_BANDS = ("all", "v", "h", "d")
_BAND_MIXES = np.array([[0, 1 / 3, 1 / 3, 1 / 3], *np.eye(4)[1:]], np.float32)  # from a level's quarters


class Channels:
    """Computes each family of channels when one of its names is first asked for."""

    def __init__(self, picture: Picture, cell_px: int, wavelet: str, levels: int) -> None:
        self.shape = (picture.shape[0] // cell_px, picture.shape[1] // cell_px)
        self._picture, self._cell_px = picture, cell_px
        self._down = _averager(picture.shape[0], self.shape[0])
        self._across = _averager(picture.shape[1], self.shape[1]).T
        self._grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        self._level = self._grey.astype(np.float32)
        self._known: dict[str, Grid] = {}
        self.high_pass = self._add_wavelets(wavelet, levels)
        """The mean high-pass magnitude in each cell, in grey levels."""

    def __getitem__(self, name: str) -> Grid:
        if name not in self._known:
            if name in COLOUR_CHANNELS:
                self._add_colour()
            elif name in LBP_CHANNELS:
                self._add_lbp()
            elif name in POSITION_CHANNELS:
                self._known.update(_positions(self.shape))
            elif name in SALIENCE_CHANNELS:
                self._known.update(self._salience.family(name))
            else:
                self._known["contrast"] = np.log(self._variance() + _ENERGY_FLOOR) / 2
        return self._known[name]

    @cached_property
    def _salience(self) -> Salience:
        return Salience(self._picture, self._cell_means)

    def _cell_means(self, planes: Grid) -> Grid:
        down, across = (_averager(planes.shape[axis], self.shape[axis]) for axis in (-2, -1))
        return np.asarray(down @ planes @ across.T)

    def _add_wavelets(self, wavelet: str, levels: int) -> Grid:
        approximation, (rows, columns) = self._level, self.shape
        quarters = np.empty((levels, 2 * rows, 2 * columns), np.float32)
        for level in range(levels):
            tall, wide = approximation.shape
            height, width = (tall + 1) // 2, (wide + 1) // 2
            bands = _analyser(wavelet, tall).dot(approximation).dot(_analyser(wavelet, wide).T)
            approximation = bands[:height, :width]
            _averager(height, rows, 2).dot(np.abs(bands)).dot(_averager(width, columns, 2).T, quarters[level])
        by_band = quarters.reshape(levels, 2, rows, 2, columns).transpose(1, 3, 0, 2, 4).reshape(4, -1)
        magnitudes = _BAND_MIXES.dot(by_band).reshape(4 * levels, rows, columns)
        self._known.update(zip(_band_names(levels), np.log(magnitudes + _ENERGY_FLOOR), strict=True))
        high_pass: Grid = np.add.reduce(magnitudes[:levels]) / levels
        return high_pass

    def _add_colour(self) -> None:
        rows = self._down.dot(self._picture.reshape(len(self._picture), -1).astype(np.float32))
        opponents = _opponents(self._cell_px).dot(rows.reshape(-1, 3 * self._cell_px).T)
        opponents[1:] /= opponents[0] + _DARK_FLOOR
        total, red_green, blue_yellow = opponents.reshape(3, *self.shape)
        self._known.update(intensity=total / 765, red_green=red_green, blue_yellow=blue_yellow)

    def _variance(self) -> Grid:
        mean, mean_square = (
            self._down.dot(plane).dot(self._across) for plane in (self._level, self._level**2)
        )
        return np.asarray(np.maximum(mean_square - mean * mean, 0), np.float32)

    def _add_lbp(self) -> None:
        height, width = self._grey.shape
        padded = cv2.copyMakeBorder(self._grey, 1, 1, 1, 1, cv2.BORDER_REFLECT_101)
        centre = np.minimum(self._grey, 255 - _LBP_MARGIN) + np.uint8(_LBP_MARGIN)
        codes = np.zeros((height, width), np.uint8)
        for top, left in _LBP_RING:
            codes += codes
            codes += (padded[top : top + height, left : left + width] > centre).view(np.uint8)
        kinds = cv2.LUT(codes, _lbp_kinds())
        members = kinds == np.arange(len(LBP_CHANNELS), dtype=np.uint8)[:, None, None]
        self._known.update(zip(LBP_CHANNELS, self._cell_means(members.astype(np.float32)), strict=True))


@cache
def _averager(samples: int, cells: int, copies: int = 1) -> Grid:
    """The matrix that averages `samples` values into `cells`, for `copies` such runs laid end to end."""
    edges = np.arange(cells + 1) * samples / cells
    starts = np.arange(samples)
    overlap = np.maximum(np.minimum(edges[1:, None], starts + 1) - np.maximum(edges[:-1, None], starts), 0)
    return np.kron(np.eye(copies), overlap * cells / samples).astype(np.float32)


@cache
def _analyser(wavelet: str, samples: int) -> Grid:
    """One level of the wavelet transform as a matrix, low-pass rows first, with unit gain on a flat picture.

    At these sizes a matrix product is several times faster than PyWavelets' own loops.
    """
    bands = pywt.dwt(np.eye(samples), wavelet, mode="symmetric", axis=0)
    kept = (samples + 1) // 2
    first = (len(bands[0]) - kept) // 2
    return np.asarray(np.vstack([band[first : first + kept] for band in bands]) / np.sqrt(2), np.float32)


@cache
def _band_names(levels: int) -> list[str]:
    return [f"wavelet_{band}{level + 1}" for band in _BANDS for level in range(levels)]


@cache
def _opponents(cell_px: int) -> Grid:
    """The matrix from a run of BGR pixels to their mean sum, red less green, and blue less yellow."""
    return np.tile(np.array([[1, 1, 1], [0, -1, 1], [1, -0.5, -0.5]], np.float32) / cell_px, cell_px)


@cache
def _lbp_kinds() -> NDArray[np.uint8]:
    """Each 8-bit pattern's index in LBP_CHANNELS."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    ones, changes = bits.sum(axis=1), (bits != np.roll(bits, 1, axis=1)).sum(axis=1)
    return np.select([changes > 2, changes == 0, (ones >= 3) & (ones <= 5)], [3, 0, 1], 2).astype(np.uint8)


@cache
def _positions(shape: tuple[int, int]) -> dict[str, Grid]:
    row, column = (np.indices(shape) + 0.5) / np.reshape(shape, (2, 1, 1))
    return {"row": row.astype(np.float32), "off_centre": np.abs(2 * column - 1).astype(np.float32)}
