"""Finding recordings that are copies of one another, so that none is both learned from and tested on.

Their gaze tells them: it survives renaming, exporting, trimming and encoding the video again.
"""

from collections.abc import Mapping

import numpy as np

from footwise_tools.training.gaze.dataset.looks import Floats

Fingerprint = set[int]

_RUN_SAMPLES = 8
_LEAST_MOVES = 2  # in a run; the eyes of any two people can rest on the same pixel
_KEPT_ONE_IN = 4
_COPIED_SHARE = 0.2  # of the shorter one's runs; different walks share none


def fingerprint(pixels: Floats) -> Fingerprint:
    """Hashes of short runs of gaze. They are thinned by their value, so copies keep the same ones."""
    if len(pixels) < _RUN_SAMPLES:
        return set()
    whole = np.floor(pixels.clip(-1e4, 1e4) + 0.37).astype(np.int64)  # halves would round unsteadily
    places = whole @ (1, 2**16)
    runs = np.lib.stride_tricks.sliding_window_view(places, _RUN_SAMPLES)
    runs = runs[np.count_nonzero(np.diff(runs), axis=1) >= _LEAST_MOVES]
    hashes = runs @ np.random.default_rng(0).integers(1, 2**62, _RUN_SAMPLES) >> 16
    return set(hashes[hashes % _KEPT_ONE_IN == 0].tolist())


def copies(prints: Mapping[str, Fingerprint]) -> dict[str, str]:
    """Each copy's name, with that of the longest or else the first recording that holds the same gaze."""
    found, originals = {}, list[str]()
    for name in sorted(prints, key=lambda name: -len(prints[name])):
        least = _COPIED_SHARE * len(prints[name])
        if alike := [other for other in originals if len(prints[name] & prints[other]) > least]:
            found[name] = alike[0]
        else:
            originals.append(name)
    return found
