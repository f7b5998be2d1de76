"""Saliency metrics as plain array functions. All arguments are maps of one shape.

`fixations` and `negatives` hold a weight for each cell, and `density` is the fixations after blurring.
A flat map scores at chance.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

Grid = NDArray[np.floating]

_EMD_CELLS = 16  # along the longer side; the solver's time grows with the cube of the cell count


def roc(values: Grid, fixations: Grid, negatives: Grid) -> tuple[Grid, Grid]:
    """False and true positive rates at every threshold, from (0, 0) to (1, 1)."""
    used = (fixations > 0) | (negatives > 0)
    ranks = np.unique(-values[used], return_inverse=True)[1]
    false, true = (np.bincount(ranks + 1, weights[used]).cumsum() for weights in (negatives, fixations))
    return false / false[-1], true / true[-1]


def area_under(false: Grid, true: Grid) -> float:
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


def auc_shuffled(values: Grid, fixations: Grid, negatives: Grid) -> float:
    """The negatives are fixations on other pictures, so centre bias earns nothing."""
    return area_under(*roc(values, fixations, negatives))


def auc_borji(values: Grid, fixations: Grid) -> float:
    """The negatives are uniform. This is the exact value that Borji's random draws estimate."""
    return area_under(*roc(values, fixations, np.ones(values.shape)))


def auc_judd(values: Grid, fixations: Grid) -> float:
    """The negatives are the cells without a fixation, and the thresholds only the fixations' own values."""
    false, true = roc(values, fixations, (fixations == 0).astype(np.float64))
    corners = np.concatenate([[True], np.diff(true) > 0])
    corners[-1] = True
    return area_under(false[corners], true[corners])


def _standardised(values: Grid) -> Grid:
    values = values.astype(np.float64)
    is_flat = np.ptp(values) <= 1e-6 * np.abs(values).max()
    return np.zeros_like(values) if is_flat else (values - values.mean()) / values.std()


def nss(values: Grid, fixations: Grid) -> float:
    return float((_standardised(values) * fixations).sum() / fixations.sum())


def cc(values: Grid, density: Grid) -> float:
    return float((_standardised(values) * _standardised(density)).mean())


def _distribution(values: Grid) -> Grid:
    """Shifted to a minimum of 0 and scaled to a sum of 1, as in the MIT benchmark."""
    raised = values.astype(np.float64) - values.min()
    return raised / raised.sum() if raised.any() else np.full(values.shape, 1 / values.size)


def sim(values: Grid, density: Grid) -> float:
    return float(np.minimum(_distribution(values), _distribution(density)).sum())


def emd(values: Grid, density: Grid, span: tuple[float, float]) -> float:
    """The earth mover's distance, in the unit of `span`, the maps' width and height."""
    scale = min(_EMD_CELLS / max(values.shape), 1)
    size = (max(round(values.shape[1] * scale), 1), max(round(values.shape[0] * scale), 1))
    first, second = (
        cv2.resize(_distribution(grid), size, interpolation=cv2.INTER_AREA) for grid in (values, density)
    )
    excess = (first / first.sum() - second / second.sum()).ravel()  # what the two share need not move
    rows, columns = np.divmod(np.arange(excess.size), size[0])
    piles = np.array([np.abs(excess), columns * span[0] / size[0], rows * span[1] / size[1]], np.float32).T
    heaps, holes = piles[excess > 1e-8], piles[excess < -1e-8]
    if not (len(heaps) and len(holes)):
        return 0.0
    return float(cv2.EMD(heaps, holes, cv2.DIST_L2)[0] * heaps[:, 0].sum())
