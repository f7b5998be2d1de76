"""The undecimated dual-tree complex wavelet transform, computed in the frequency domain.

Level 1 uses the Antonini 9/7 filters, and later levels Kingsbury's 10-tap Q-shift filters.
"""

from functools import lru_cache

import cv2
import numpy as np
import pywt
from numpy.typing import NDArray
from scipy import fft

Planes = NDArray[np.float32]
_Response = NDArray[np.complex64]

LEVELS = 4
ORIENTATIONS_DEG = (15, 45, 75, -75, -45, -15)
"""The slope of the edges that each subband answers, anticlockwise from level."""

_Q_SHIFT = np.array(
    [
        *(0.0511304052838317, -0.0139753702468888, -0.109836051665971, 0.263839561058938, 0.766628467793037),
        *(
            0.563655710127052,
            0.000873622695217097,
            -0.100231219507476,
            -0.00168968127252815,
            -0.00618188189211644,
        ),
    ]
)
_MARGIN_PX = 48  # mirrored, so that the FFT's wrap-around stays outside the picture


def magnitudes(luma: Planes) -> Planes:
    """Subband magnitudes as (level, orientation, row, column), each the size of the picture."""
    height, width = luma.shape
    rows, columns = (fft.next_fast_len(side + 2 * _MARGIN_PX) for side in luma.shape)
    margins = (_MARGIN_PX, rows - height - _MARGIN_PX, _MARGIN_PX, columns - width - _MARGIN_PX)
    spectrum = fft.fft2(cv2.copyMakeBorder(luma - luma.mean(), *margins, cv2.BORDER_REFLECT))
    result = np.empty((LEVELS, len(ORIENTATIONS_DEG), height, width), np.float32)
    for level, (down, across) in enumerate(zip(_responses(rows), _responses(columns), strict=True)):
        low, high = (
            fft.ifft(spectrum * response[:, None], axis=0, overwrite_x=True)[_MARGIN_PX : _MARGIN_PX + height]
            for response in down
        )
        for band, (half_done, response) in enumerate(
            ((high, across[0]), (high, across[1]), (low, across[1]))
        ):
            # The conjugate filter passes the negative frequencies, which mirrors the orientation.
            mirrored = np.roll(response[::-1], 1).conj()
            for place, chosen in ((band, response), (-1 - band, mirrored)):
                coefficients = fft.ifft(half_done * chosen, axis=1, overwrite_x=True)
                np.abs(coefficients[:, _MARGIN_PX : _MARGIN_PX + width], out=result[level, place])
    return result


@lru_cache(maxsize=8)
def _responses(samples: int) -> list[tuple[_Response, _Response]]:
    """Each level's complex low-pass and high-pass response: tree a plus i times tree b."""
    frequencies = 2 * np.pi * fft.fftfreq(samples)

    def centred(taps: NDArray[np.float64], spacing: int) -> NDArray[np.complex128]:
        offsets = (np.arange(len(taps)) - (len(taps) - 1) / 2) * spacing
        return np.asarray(np.exp(-1j * np.outer(frequencies, offsets)) @ taps / np.sqrt(2))

    antonini = pywt.Wavelet("bior4.4")
    first_low, first_high = (centred(np.trim_zeros(np.array(taps)), 1) for taps in antonini.filter_bank[:2])
    trees = np.array([np.ones(samples), np.exp(-1j * frequencies)])  # tree b runs one sample late
    low, high, levels = trees * first_low, trees * first_high, []
    signs = (-1.0) ** np.arange(len(_Q_SHIFT))
    for level in range(LEVELS):
        if level:
            pair = (_Q_SHIFT, _Q_SHIFT[::-1])
            high = low * [centred(signs * taps[::-1], 2**level) for taps in pair]
            low = low * [centred(taps, 2**level) for taps in pair]
        levels.append((_analytic(low, frequencies), _analytic(high, frequencies)))
    return levels


def _analytic(trees: NDArray[np.complex128], frequencies: NDArray[np.float64]) -> _Response:
    """The sum of the two trees that passes the positive frequencies."""
    sums = [(trees[0] + sign * 1j * trees[1]) / 2 for sign in (1, -1)]
    return np.asarray(max(sums, key=lambda total: np.abs(total[frequencies > 0]).sum()), np.complex64)
