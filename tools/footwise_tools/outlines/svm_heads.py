"""The two priority heads, learned from outlines for want of gaze."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from footwise.capture.resize import to_working_size
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import Recipe, feature_names, wavelet_channels
from footwise.vision.priority import Difficulty
from footwise_tools.export.heads import Head, Table, fit_head
from footwise_tools.outlines.dataset import Pair

# The heads run on every pass, so they go without the dear local binary patterns.
_PRIORITY = ("intensity", "red_green", "blue_yellow", "contrast", *wavelet_channels(2, ("all",)))
# Twice this width costs three times as much, and gains 0.02 of AUC on boundaries and nothing elsewhere.
_recipe = partial(Recipe, width_px=80, cell_px=4, levels=2)
RECIPES = {
    "foothold": _recipe(features=feature_names(_PRIORITY, ("region", "neighbours", "underfoot"))),
    "boundary": _recipe(features=feature_names(_PRIORITY, ("centre1", "surround2", "surround6"))),
}
MAX_PHOTOS = 600
MAX_ROWS = 60_000


def fit_heads(sets: Sequence[Sequence[Pair]], rng: np.random.Generator) -> tuple[dict[str, Head], Difficulty]:
    """A foothold lies clear of the outline, and a boundary lies on it."""
    odds = np.sqrt([len(pairs) for pairs in sets])  # since the frames of one set are much alike
    drawn = rng.choice(len(sets), MAX_PHOTOS, p=odds / odds.sum())
    photos = dict.fromkeys(sets[at][int(rng.integers(len(sets[at])))] for at in drawn)
    rows: dict[str, list[tuple[Table, np.ndarray[tuple[int], np.dtype[np.bool_]]]]] = {
        head: [] for head in RECIPES
    }
    roughnesses = []
    for photo in map(Pair.read, photos):
        features = PictureFeatures(to_working_size(photo.picture))
        cells = features.cells(RECIPES["boundary"])
        roughnesses.append(cells.roughness)
        share = cv2.resize(photo.mask, cells.shape[::-1], interpolation=cv2.INTER_AREA) / 255
        on_outline = cv2.morphologyEx((share >= 0.5).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
        labels = {"foothold": share > 0.9, "boundary": on_outline}
        kept = rng.random(share.size) < MAX_ROWS / (len(photos) * share.size)
        kept &= (
            cv2.resize(photo.ignored * np.float32(1), cells.shape[::-1], interpolation=cv2.INTER_AREA).ravel()
            == 0
        )
        for head, recipe in RECIPES.items():
            rows[head].append((features.table(recipe)[kept], labels[head].ravel()[kept]))
    heads = {head: fit_head(*map(np.concatenate, zip(*rows[head], strict=True))) for head in RECIPES}
    return heads, Difficulty.fit(roughnesses)
