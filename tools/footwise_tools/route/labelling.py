"""The classes of a route's pictures: the teacher's, corrected by where the filmer went on to walk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from footwise.errors import ModelError
from footwise.records import Horizon, Map, Picture, SceneClass
from footwise.vision.model import Model
from footwise.vision.network import OUTPUT_CELLS
from footwise_tools.route.moments import Moment
from footwise_tools.route.trodden import trodden_cells
from footwise_tools.text.progress import progress

Features = NDArray[np.float32]
Labeller = Callable[[Picture], tuple[Map, Features]]
"""Gives a picture's class probabilities, and features of unit length, on the network's output cells."""

SURE = 0.8
STANDING = [SceneClass.PERSON, SceneClass.OTHER]
_GROUND_SHARE = (0.05, 0.9)  # of a picture; a surface that fills the view may as well be a wall
# How much less likely a cell is to hold something standing, once it is known that the filmer walked there.
# It is not ruled out: a door may have opened, or a dog run across.
_STANDING_ODDS = 0.05
_LIKE_TRODDEN = (0.6, 0.75)  # the cosine at which soft ground begins to count as path, and counts in full
_STRIP_LASTS_S = 4.0  # snow that is walked on in one place may be a verge in the next


@dataclass(frozen=True, slots=True)
class LabelledPicture:
    moment: Moment
    picture: Picture
    classes: Map
    trodden: NDArray[np.bool_]


def below(horizon: Horizon | None) -> NDArray[np.bool_]:
    """The output cells under the horizon. Sky and housetops are easy, and would swamp a score."""
    (columns, rows), (left, right) = OUTPUT_CELLS, horizon or (0.0, 0.0)
    return np.asarray((np.arange(rows)[:, None] + 0.5) / rows > np.linspace(left, right, columns))


def label_moments(moments: Sequence[Moment], teacher: Labeller) -> list[LabelledPicture]:
    """Those in which the teacher sees ground. To odometry, nearing a wall is much like walking on a floor."""
    labelled: list[LabelledPicture] = []
    strips: list[tuple[Moment, Features]] = []
    for moment in progress(moments, "Asking the teacher", len(moments)):
        classes, features = teacher(picture := moment.picture())
        if not _GROUND_SHARE[0] < 1 - classes[STANDING].sum(axis=0).mean() < _GROUND_SHARE[1]:
            continue
        trodden = trodden_cells(moment, classes.shape[1:])
        strips = [
            (then, strip)
            for then, strip in (*strips, (moment, features[:, trodden]))
            if strip.size and then.take is moment.take and moment.t_s - then.t_s < _STRIP_LASTS_S
        ]
        classes = with_hindsight(classes, trodden, _resemblance(features, [strip for _, strip in strips]))
        labelled.append(LabelledPicture(moment, picture, classes, trodden))
    return labelled


def with_hindsight(classes: Map, trodden: NDArray[np.bool_], resemblance: Map) -> Map:
    """Trodden earth, grass or snow is path, and so is soft ground as far as it resembles trodden ground.

    Nothing is taken from road, stairs or a person: the filmer may have crossed, climbed or followed.
    """
    known, path = classes.copy(), classes[SceneClass.SOFT_GROUND] * np.maximum(trodden, resemblance)
    known[SceneClass.FOOTWAY] += path
    known[SceneClass.SOFT_GROUND] -= path
    known[SceneClass.OTHER, trodden] *= _STANDING_ODDS
    return np.asarray(known / known.sum(axis=0), np.float32)


def with_warnings_kept(one: LabelledPicture, base: Model) -> LabelledPicture:
    """What the base is sure is road or stairs is never taught as footway, whatever the teacher says."""
    known, believed = one.classes.copy(), classes_of(base, one.picture)
    for kind in (SceneClass.ROAD, SceneClass.STAIRS):
        is_sure = believed[kind] > SURE
        known[kind, is_sure] += known[SceneClass.FOOTWAY, is_sure]
        known[SceneClass.FOOTWAY, is_sure] = 0
    return replace(one, classes=known)


def classes_of(model: Model, picture: Picture) -> Map:
    if (maps := model.maps(picture)) is None:
        raise ModelError(f"The model {model.name} gives answers that are not numbers; try another --seed.")
    return maps.classes


def _resemblance(features: Features, strips: Sequence[Features]) -> Map:
    """From 0 to 1. It takes each strip's median, so one that brushes the verge does not make that a path."""
    cosines = np.zeros(features.shape[1:], np.float32)
    for strip in strips:
        cosines = np.maximum(cosines, np.median(np.tensordot(features, strip, (0, 0)), axis=-1))
    return np.asarray(np.interp(cosines, _LIKE_TRODDEN, (0, 1)), np.float32)
