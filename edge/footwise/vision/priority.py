"""The priority map of Anantrasirichai et al., from its two fixation maps."""

import math

import cv2
import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwise.records import Map

_LOGIT_OF_NINE_TENTHS = math.log(9)
_ODDS_CEILING = 1.05  # in place of 1, so that one certain cell cannot flatten the rest of the map


class Difficulty(msgspec.Struct, frozen=True):
    """The constants of Eq. 9b, which belong to the scale of one wavelet transform."""

    midpoint: float = 0.0
    steepness: float = 0.0

    @classmethod
    def fit(cls, roughnesses: ArrayLike) -> "Difficulty":
        """Centred on the mean, with weights from 0.1 to 0.9 across the middle 90% of the frames."""
        values = np.asarray(roughnesses, np.float64)
        low, high = np.quantile(values, [0.05, 0.95])
        return cls(
            float(values.mean()), float(2 * _LOGIT_OF_NINE_TENTHS / (high - low)) if high > low else 0.0
        )

    def boundary_weight(self, frame_roughness: float) -> float:
        """Eq. 9b. It goes on the boundary map, as the paper's prose says, and not as its Eq. 8 is printed."""
        return 0.5 + 0.5 * math.tanh(self.steepness * (frame_roughness - self.midpoint) / 2)


def roughness(high_pass: NDArray[np.float32]) -> float:
    """Eq. 9a, from a map of mean high-pass magnitudes."""
    mean, deviation = cv2.meanStdDev(high_pass)
    return float(deviation[0, 0] ** 2 * mean[0, 0])


def merge(foothold: Map, boundary: Map, boundary_weight: float) -> Map:
    """Eq. 8: a blend where both maps are non-zero, and whichever is non-zero elsewhere."""
    blend = foothold + np.float32(boundary_weight) * (boundary - foothold)
    return np.where((foothold > 0) & (boundary > 0), blend, foothold + boundary)


def smooth(values: Map, sigma_share: float) -> Map:
    """The paper's closing low-pass filter. Its sigma is a share of the map's longer side."""
    if not sigma_share:
        return values
    blurred = cv2.GaussianBlur(values, (0, 0), sigma_share * max(values.shape))
    return np.minimum(blurred, 1, dtype=np.float32)


def relative_odds(probabilities: Map) -> Map:
    """The same ranking with a peak of 1. Times a prior over position, this is the density of gaze."""
    odds = probabilities / (np.float32(_ODDS_CEILING) - probabilities)
    return np.asarray(odds / (odds.max() + np.float32(1e-9)), np.float32)


class CentrePrior(msgspec.Struct, frozen=True):
    """A Gaussian weight, in shares of the picture from its top left."""

    x: float
    y: float
    sigma_x: float
    sigma_y: float

    def weights(self, shape: tuple[int, ...]) -> Map:
        down = ((np.arange(shape[0]) + 0.5) / shape[0] - self.y) / self.sigma_y
        across = ((np.arange(shape[1]) + 0.5) / shape[1] - self.x) / self.sigma_x
        return np.outer(np.exp(-(down**2) / 2), np.exp(-(across**2) / 2)).astype(np.float32)
