"""The endless, seeded stream of examples that the path network learns from."""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from footwise_tools.outlines.dataset import Outlined
from footwise_tools.outlines.synthetic.augment import Augmenter, repaved
from footwise_tools.outlines.synthetic.materials import Materials
from footwise_tools.outlines.synthetic.rehearsal import simulated_frames
from footwise_tools.outlines.synthetic.street import random_street
from footwise_tools.pathnet.learner import Example
from footwise_tools.progress import progress

Item = TypeVar("Item")

SHARES = {"photos": 0.28, "repaved": 0.15, "streets": 0.41, "simulated": 0.1, "pathless": 0.06}
VIEWS_OF_EACH = 12  # of a drawn picture; drawing one takes as long as learning from four
MAX_DRAWN = 8000
PHOTO_ZOOM, DRAWN_ZOOM = 1.8, 1.25


def balanced(sets: Sequence[Sequence[Item]], count: int, rng: np.random.Generator) -> list[Item]:
    """A sample in which a set counts by the square root of its size, since its frames are much alike."""
    odds = np.sqrt([len(items) for items in sets])
    chosen = rng.choice(len(sets), count, p=odds / odds.sum())
    return [sets[at][rng.integers(len(sets[at]))] for at in chosen]


class Curriculum:
    def __init__(self, sets: Sequence[Sequence[Outlined]], examples: int, rng: np.random.Generator) -> None:
        """`examples` is how many will be asked for, which decides how many pictures are worth drawing."""
        self._rng, self._augmenter = rng, Augmenter(rng)
        photos = balanced(sets, 20 * sum(map(len, sets)), rng)
        materials = Materials(photos, rng)
        endless = {
            "repaved": iter(lambda: repaved(photos[rng.integers(len(photos))], materials, rng), None),
            "streets": iter(lambda: random_street(materials, rng), None),
            "simulated": simulated_frames(rng),
        }
        self._pools = {"photos": photos}
        for kind, pictures in endless.items():
            count = min(int(examples * SHARES[kind] / VIEWS_OF_EACH) + 1, MAX_DRAWN)
            self._pools[kind] = list(progress(islice(pictures, count), f"Drawing ({kind})", count))

    def batch(self, size: int) -> list[Example]:
        kinds = self._rng.choice(list(SHARES), size, p=list(SHARES.values()))
        return [self._example(str(kind)) for kind in kinds]

    def _example(self, kind: str) -> Example:
        if kind == "pathless":
            return self._augmenter.pathless(self._pick("photos" if self._rng.random() < 0.6 else "streets"))
        zoom = PHOTO_ZOOM if kind in ("photos", "repaved") else DRAWN_ZOOM
        return self._augmenter.example(self._pick(kind), zoom)

    def _pick(self, kind: str) -> Outlined:
        return self._pools[kind][self._rng.integers(len(self._pools[kind]))]
