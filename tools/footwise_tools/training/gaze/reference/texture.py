"""The paper's 120 texture features (Table I), for any sets of pixels."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from footwise.records import Picture
from footwise_tools.training.gaze.reference import dual_tree
from footwise_tools.training.gaze.reference.dual_tree import LEVELS, ORIENTATIONS_DEG, Planes

_LBP_BINS = 59
_GREY_LEVELS = 256
_STATISTICS = ("mean", "variance")
FEATURES = (
    *(f"intensity_{name}" for name in (*_STATISTICS, "skewness", "kurtosis", "entropy")),
    *(f"level{level + 1}_{name}" for name in _STATISTICS for level in range(LEVELS)),
    *(
        f"level{level + 1}_{slope}deg_{name}"
        for name in _STATISTICS
        for level in range(LEVELS)
        for slope in ORIENTATIONS_DEG
    ),
    *(f"lbp_{code}" for code in range(_LBP_BINS)),
)


class WaveletTexture:
    def __init__(self, luma: Picture) -> None:
        bands = dual_tree.magnitudes(np.asarray(luma / 255, np.float32)).reshape(-1, luma.size)
        self.high_pass: Planes = bands.mean(axis=0).reshape(luma.shape)
        """Eq. 1 for each pixel."""
        self._bands = np.asarray(cv2.transpose(bands), np.float32)
        self._squares = self._bands * self._bands
        self._greys = _one_hot(luma.ravel(), _GREY_LEVELS)
        self._patterns = _one_hot(uniform_patterns(luma).ravel(), _LBP_BINS)

    def features(self, members: sparse.csr_array) -> Planes:
        """One row of FEATURES for each row of `members`, which holds 1 at each of its pixels."""
        counts = np.maximum(np.diff(members.indptr), 1)[:, None]
        means, squares = ((members @ values) / counts for values in (self._bands, self._squares))
        level_means, level_squares = (
            values.reshape(len(counts), LEVELS, -1).mean(axis=2) for values in (means, squares)
        )
        parts = (
            _distribution((members @ self._greys).toarray() / counts),
            level_means,
            np.maximum(level_squares - level_means**2, 0),
            means,
            np.maximum(squares - means**2, 0),
            (members @ self._patterns).toarray() / counts,
        )
        return np.hstack(parts, dtype=np.float32)


def regions_as_members(labels: NDArray[np.intp]) -> sparse.csr_array:
    return _one_hot(labels.ravel(), int(labels.max()) + 1).T.tocsr()


def rings_as_members(
    pixels: NDArray[np.intp], shape: tuple[int, ...], inner_px: float, outer_px: float
) -> sparse.csr_array:
    """For each (x, y), the picture's pixels at least `inner_px` and under `outer_px` away."""
    reach = math.ceil(outer_px)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].astype(np.int32)
    ring = (np.hypot(down, across) >= inner_px) & (np.hypot(down, across) < outer_px)
    x, y = pixels[:, :1].astype(np.int32) + across[ring], pixels[:, 1:].astype(np.int32) + down[ring]
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    columns = (y * shape[1] + x)[inside]
    starts = np.concatenate([[0], inside.sum(axis=1).cumsum()]).astype(np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(x), math.prod(shape)))


def uniform_patterns(luma: Picture) -> NDArray[np.uint8]:
    """Local binary patterns of 8 points on a circle of radius 1: 58 uniform codes, and 58 for the rest."""
    values, codes = luma.astype(np.float32), np.zeros(luma.shape, np.uint8)
    for bit in range(8):
        angle = bit * math.pi / 4
        across, down = (
            np.maximum(1 - np.abs(np.arange(-1, 2) - round(offset, 9)), 0)
            for offset in (math.cos(angle), -math.sin(angle))
        )
        neighbour = cv2.sepFilter2D(values, -1, across, down, delta=1e-3, borderType=cv2.BORDER_REPLICATE)
        codes += (neighbour >= values).view(np.uint8) * np.uint8(1 << bit)
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    uniform = (bits != np.roll(bits, 1, axis=1)).sum(axis=1) <= 2
    bins = np.where(uniform, uniform.cumsum() - 1, _LBP_BINS - 1).astype(np.uint8)
    return np.asarray(cv2.LUT(codes, bins), np.uint8)


def _one_hot(values: NDArray[np.uint8] | NDArray[np.intp], count: int) -> sparse.csr_array:
    ones, starts = np.ones(len(values), np.float32), np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_array((ones, values.astype(np.int32), starts), (len(values), count))


def _distribution(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Mean, variance, skewness, plain kurtosis and entropy in bits, from histograms of grey."""
    greys = np.arange(_GREY_LEVELS) / 255
    mean = shares @ greys
    deviations = greys - mean[:, None]
    weighted = shares * deviations * deviations
    variance = weighted.sum(axis=1)
    spread = np.maximum(variance, 1e-9)
    skewness = (weighted * deviations).sum(axis=1) / spread**1.5
    kurtosis = (weighted * deviations * deviations).sum(axis=1) / spread**2
    entropy = special.entr(shares).sum(axis=1) / math.log(2)
    return np.column_stack([mean, variance, skewness, kurtosis, entropy])
