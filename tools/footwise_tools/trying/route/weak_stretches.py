"""The stretches of a route that could not be recognised even in the film that taught it."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from footwise.routes.file import TaughtRoute
from footwise.routes.landmarks import Landmarks, prepare_route
from footwise.routes.lenses import taught_lens
from footwise.routes.place import FINDS_MATCH, KEEPS_MATCH
from footwise.vision.model import Model

UNLIKE_THE_NEXT = "too dark, blurred or bare, or the view jumps"
LIKE_ANOTHER = "it looks like another part of the route"
_ELSEWHERE_M = (10.0, 60.0)  # nearer is the same place, and further is never mistaken for it
_WIDEST_GAP_M = 3.0  # between two views; the camera saw nothing in a wider one
_LEAST_VIEWS = 3  # the steps carry the wearer over fewer


@dataclass(frozen=True, slots=True)
class WeakStretch:
    from_s: float
    to_s: float
    cause: str


def weak_stretches(route: TaughtRoute, model: Model) -> list[WeakStretch]:
    """Each view is placed by the others. Another day will be harder still."""
    landmarks, stretches = prepare_route(route, model, taught_lens(route)), []
    matches = [_matches(landmarks, view) for view in range(len(route.views) - 1)]
    causes = [
        UNLIKE_THE_NEXT if onward < FINDS_MATCH else LIKE_ANOTHER if elsewhere > onward else None
        for onward, elsewhere in matches
    ]
    for is_weak, group in groupby(range(len(causes)), key=lambda view: causes[view] is not None):
        views = list(group)
        if is_weak and (len(views) >= _LEAST_VIEWS or min(matches[view][0] for view in views) < KEEPS_MATCH):
            named = [causes[view] or "" for view in views]
            cause = max((UNLIKE_THE_NEXT, LIKE_ANOTHER), key=named.count)
            stretches.append(WeakStretch(route.views[views[0]].t_s, route.views[views[-1] + 1].t_s, cause))
    return stretches


def _matches(landmarks: Landmarks, view: int) -> tuple[float, float]:
    """How well a view matches the next one, and the best that lies elsewhere."""
    away_m = np.abs(landmarks.shape.views_m - landmarks.shape.views_m[view])
    if away_m[view + 1] > _WIDEST_GAP_M:
        return 0.0, 0.0
    others = np.flatnonzero((away_m > _ELSEWHERE_M[0]) & (away_m < _ELSEWHERE_M[1]))[::2]
    decoys = np.arange(landmarks.decoy_count)
    found = landmarks.compare(landmarks.as_query(view), np.array([view + 1, *others]), decoys)
    best = found.scores.max(axis=(1, 2)) / np.sqrt(np.mean(found.decoy_scores**2) + 1e-9)
    return float(best[0]), float(best[1:].max(initial=0))
