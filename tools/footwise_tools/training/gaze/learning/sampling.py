"""Which places the SVMs learn from: fixations less the outliers, against places that were not fixated."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import gaussian_kde

from footwise_tools.training.gaze.dataset.looks import (
    Flags,
    Floats,
    Look,
    grouped,
    in_picture,
    plane_of,
    shares_of,
)
from footwise_tools.training.gaze.learning.method import CENTRE_RADIUS_RAD

MAJORITY = 0.8
NEGATIVES_A_FIXATION = 4
_MIN_FOR_OUTLIERS = 50  # fewer fixations have no majority to speak of
_MIN_POOL = 10
_KDE_POINTS = 2000
_DRAWS = 8  # candidates for each negative
_WARPED_POSITIVES = 5  # the paper tried 5 and 20 neighbouring frames


@dataclass(frozen=True, slots=True)
class Examples:
    plane: Floats
    fixated: Flags


def majority(plane: Floats) -> Flags:
    """Eq. 4: the 80% of fixations where the kernel density estimates of x and y are highest."""
    if len(plane) < _MIN_FOR_OUTLIERS:
        return np.ones(len(plane), bool)
    density = np.ones(len(plane))
    for values in plane.T:
        sample = values[:: len(values) // _KDE_POINTS + 1]
        if np.ptp(sample) > 1e-6:
            grid = np.linspace(values.min(), values.max(), 512)
            density *= np.interp(values, grid, gaussian_kde(sample)(grid))
    return np.asarray(density >= np.quantile(density, 1 - MAJORITY))


def without_outliers(looks: Sequence[Look]) -> list[Look]:
    """Each terrain and gait has its own majority. People who view a photo have no path to stray from."""
    filmed, strays = (look for look in looks if not look.is_still), set[Look]()
    for group in grouped(filmed, lambda look: look.labels.setting).values():
        strays.update(compress(group, ~majority(np.vstack([look.gaze for look in group]))))
    return [look for look in looks if look not in strays]


class NegativePool:
    """Other fixations, which share a look's centre bias but owe nothing to its picture."""

    def __init__(self, looks: Sequence[Look]) -> None:
        counts = [len(look.gaze) for look in looks]
        self._plane = np.vstack([look.gaze for look in looks])
        keys = dict.fromkeys(key for look in looks for key in _kinship(look))
        self._numbers = {key: number for number, key in enumerate(keys)}
        numbers = [[self._numbers[key] for key in _kinship(look)] for look in looks]
        self._keys = np.repeat(numbers, counts, axis=0).T.copy()

    def for_look(self, look: Look) -> Floats:
        """From other recordings of its terrain and gait; failing that of its gait, of any, or its own."""
        own, *kin = (
            column == self._numbers.get(key) for column, key in zip(self._keys, _kinship(look), strict=True)
        )
        choices = (*(members & ~own for members in kin), kin[-1])
        return self._plane[next((members for members in choices if members.sum() >= _MIN_POOL), slice(None))]


def _kinship(look: Look) -> tuple[object, ...]:
    return look.owner, (look.labels.terrain, look.labels.gait), (look.labels.gait,), look.is_still


def examples_for(look: Look, pool: NegativePool, seed: int, warped_positives: bool = False) -> Examples:
    """Section IV-A5: a negative is kept clear of every fixation warped into this frame."""
    rng, positives = np.random.default_rng([seed, zlib.crc32(look.gaze.tobytes())]), look.gaze
    if warped_positives and not look.is_still:
        around = look.trail[np.linspace(0, len(look.trail) - 1, _WARPED_POSITIVES).astype(int)]
        positives = np.vstack([positives, around[in_picture(shares_of(around, look.camera))]])
    wanted = NEGATIVES_A_FIXATION * len(positives)
    donors, negatives = pool.for_look(look), np.empty((0, 2))
    for draws in (2, _DRAWS, 0):
        # The last resort, for someone who never looked anywhere else, is anywhere in the picture.
        drawn = (
            donors[rng.integers(len(donors), size=draws * wanted)]
            if draws
            else plane_of(rng.random((_DRAWS * wanted, 2)), look.camera)
        )
        clear = KDTree(look.trail).query(drawn)[0] > CENTRE_RADIUS_RAD
        negatives = np.vstack([negatives, drawn[clear & in_picture(shares_of(drawn, look.camera))]])[:wanted]
        if len(negatives) == wanted:
            break
    plane = np.vstack([positives, negatives])
    return Examples(plane, np.arange(len(plane)) < len(positives))
