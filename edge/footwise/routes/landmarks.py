"""A route made ready for one model and one lens: its pictures as features, and how to compare a scene."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from footwise.camera import Camera
from footwise.errors import RouteError
from footwise.pose import Pose
from footwise.records import Picture
from footwise.routes.file import RouteView, TaughtRoute
from footwise.routes.lenses import aimed, common_lens, seen_through, taught_lens
from footwise.routes.panorama import Cells32, Panorama, SceneFeatures, unit
from footwise.routes.shape import RouteShape
from footwise.vision.model import Model
from footwise.vision.network import INPUT_PX
from footwise.vision.scene import read_still

ROWS, COLUMNS = 10, 16
MOST_SHIFT = 7  # columns either way, which leaves over half of the view in common
_CODE_SCALE = 2.0  # steps of a stored feature to one standard deviation; finer ones match no better
_DECOYS = 24
_DECOYS_WEIGH_VIEWS = 40  # in the usual view; a short route's own mean would hold its landmarks
_WHITENING_FLOOR = 0.02
_LARGEST_SIDE_PX = 1024


class Encoded(NamedTuple):
    """All that takes long to work out. The views come first in `coarse`, and then the decoys."""

    coarse: NDArray[np.int8]
    fine: NDArray[np.int8]
    whitening: Cells32  # evens out the coarse channels, so that what is common on this route counts for less
    usual: Cells32  # the mean view: ground below, sky above and a path ahead say nothing of the place
    shown: Cells32  # the share of the views in which each cell holds any picture
    scales: Cells32  # bring each view's difference from the usual one to the same size


@dataclass(frozen=True, slots=True)
class Comparison:
    """Scores by view, shift in rows and shift in columns, about 0 for an unrelated place."""

    scores: Cells32
    decoy_scores: Cells32  # against mirrored views, which look like the route and are nowhere on it


class Landmarks:
    def __init__(self, route: TaughtRoute, model: Model, camera: Camera, encoded: Encoded) -> None:
        self.name, self.digest = route.name, route.digest()
        self.notes, self.is_whole = route.notes, route.is_whole
        self.model, self.lens = model, common_lens(route, camera)
        self.shape, self.encoded = RouteShape(route.views[: len(encoded.fine)]), encoded
        self.grid = grid_of(route, camera)
        self.fine_grid = replace(self.grid, columns=2 * COLUMNS, column_deg=self.grid.column_deg / 2)
        self.decoy_count = len(encoded.coarse) - len(encoded.fine)

    def query(self, features: SceneFeatures, camera: Camera, pose: Pose, spare_rows: int) -> Cells32:
        """A scene on the route's grid, with spare rows above and below."""
        grid = replace(self.grid, rows=ROWS + 2 * spare_rows)
        positions = grid.positions(camera, pose)
        cells = unit(features.sample(features.coarse, positions) @ self.encoded.whitening)
        return cells * (features.weights_at(positions)[..., None] * grid.far_weights())

    def as_query(self, view: int) -> Cells32:
        """One of the route's own views, as if it were seen now."""
        cells = self.encoded.coarse[view] * self.grid.far_weights()
        return np.pad(cells / np.float32(_CODE_SCALE * math.sqrt(cells.shape[2])), ((2, 2), (0, 0), (0, 0)))

    def compare(self, query: Cells32, views: NDArray[np.intp], decoys: NDArray[np.intp]) -> Comparison:
        encoded, chosen = self.encoded, np.concatenate([views, len(self.encoded.fine) + decoys])
        padded = np.zeros((len(query), COLUMNS + 2 * MOST_SHIFT, query.shape[2]), np.float32)
        padded[:, MOST_SHIFT:-MOST_SHIFT] = query
        windows = sliding_window_view(padded, (ROWS, COLUMNS, query.shape[2]))[:, ::-1, 0]
        known = encoded.coarse[chosen].astype(np.float32) - encoded.usual
        products = known.reshape(len(chosen), -1) @ windows.reshape(-1, known[0].size).T
        # Chance grows with the root of the overlap, so dividing by that makes all shifts comparable.
        energy = sliding_window_view(np.einsum("rck,rck->rc", padded, padded), (ROWS, COLUMNS))[:, ::-1]
        overlap = np.sqrt(np.einsum("vsrc,rc->vs", energy, encoded.shown) + 1)
        scores = products.reshape(-1, *overlap.shape) * encoded.scales[chosen, None, None] / overlap
        return Comparison(scores[: len(views)], scores[len(views) :])

    def detail(self, view: int) -> Cells32:
        """Both maps of a view on the fine grid, each cell of about unit length."""
        fine, coarse = self.encoded.fine[view], self.encoded.coarse[view]
        wide = cv2.resize(coarse.astype(np.float32), (2 * COLUMNS, ROWS))
        layers = [layer / math.sqrt(2 * layer.shape[2]) for layer in (fine.astype(np.float32), wide)]
        return np.asarray(np.concatenate(layers, axis=2) / _CODE_SCALE, np.float32)

    def live_detail(self, features: SceneFeatures, positions: Cells32, weights: Cells32) -> Cells32:
        """The same for a scene, with weights that sum to 1."""
        coarse = features.sample(features.coarse, positions) @ self.encoded.whitening
        cells = np.concatenate([unit(features.sample(features.fine, positions)), unit(coarse)], axis=2)
        weights = weights * features.weights_at(positions)
        return np.asarray(cells * (weights / (math.sqrt(2) * weights.sum() + 1e-6))[..., None], np.float32)


def grid_of(route: TaughtRoute, camera: Camera) -> Panorama:
    lens = common_lens(route, camera)
    pitch_deg = float(np.median([view.pitch_deg for view in route.views]))
    # A narrower lens sees only a part of each view, and the part near the horizon says most of the place.
    spare_deg = max(route.views[-1].vfov_deg - lens.vfov_deg, 0) / 2
    middle_deg = min(max(-lens.vfov_deg / 4, pitch_deg - spare_deg), pitch_deg + spare_deg)
    return Panorama(ROWS, COLUMNS, lens.vfov_deg / ROWS, lens.hfov_deg / COLUMNS, middle_deg)


def picture_of(view: RouteView, name: str) -> Picture:
    try:
        with Image.open(io.BytesIO(view.jpeg), formats=["JPEG"]) as image:
            if max(image.size) > _LARGEST_SIDE_PX:
                raise OSError("too large")
            return np.asarray(cv2.resize(np.asarray(image.convert("RGB"))[..., ::-1], INPUT_PX), np.uint8)
    except (OSError, Image.DecompressionBombError) as error:
        raise RouteError(f"The route {name} has a picture that cannot be read; teach it again.") from error


def encode_route(route: TaughtRoute, model: Model, camera: Camera, first: int | None = None) -> Encoded:
    """Shows the network each picture as this camera would have taken it, or only the `first` few."""
    views, count = route.views[:first], len(route.views[:first])
    sample = route.views[:: math.ceil(len(route.views) / _DECOYS)]
    decoys = list(_panoramas(route, sample, model, camera, is_mirrored=True))
    cells = np.concatenate([coarse[weights > 0] for coarse, _, weights in decoys])
    variances, axes = np.linalg.eigh(cells.T.astype(np.float64) @ cells / max(len(cells), 1))
    whitening = ((axes / np.sqrt(variances + _WHITENING_FLOOR)) @ axes.T).astype(np.float32)

    coarse_codes, fine_codes, shown = [], [], np.zeros((ROWS, COLUMNS), np.float32)
    for coarse, fine, weights in _panoramas(route, views, model, camera):
        coarse_codes.append(_coded(coarse @ whitening, weights))
        fine_codes.append(_coded(fine, weights.repeat(2, axis=1)))
        shown += weights / count
    coarse_codes += [_coded(coarse @ whitening, weights) for coarse, _, weights in decoys]
    codes = np.array(coarse_codes)
    total = codes[:count].sum(axis=0, dtype=np.float32) + _DECOYS_WEIGH_VIEWS * codes[count:].mean(axis=0)
    usual = (total / (count + _DECOYS_WEIGH_VIEWS)).astype(np.float32)
    scales = np.array([1 / (np.linalg.norm(code - usual) + 1) for code in codes], np.float32)
    return Encoded(codes, np.array(fine_codes), whitening, usual, shown, scales)


def prepare_route(route: TaughtRoute, model: Model, camera: Camera, first: int | None = None) -> Landmarks:
    return Landmarks(route, model, camera, encode_route(route, model, camera, first))


def _coded(cells: Cells32, weights: Cells32) -> NDArray[np.int8]:
    scale = _CODE_SCALE * math.sqrt(cells.shape[2])
    return np.asarray(np.rint(unit(cells) * weights[..., None] * scale), np.int8)


def _panoramas(
    route: TaughtRoute, views: Sequence[RouteView], model: Model, camera: Camera, is_mirrored: bool = False
) -> Iterator[tuple[Cells32, Cells32, Cells32]]:
    """Each view's coarse map, fine map and weights."""
    taught, lens = taught_lens(route), common_lens(route, camera)
    grid, scene = grid_of(route, camera), None
    fine_grid = replace(grid, columns=2 * COLUMNS, column_deg=grid.column_deg / 2)
    for view in views:
        picture, pose = picture_of(view, route.name), Pose(0, 0, 0, 0, view.pitch_deg, view.roll_deg)
        if is_mirrored:
            picture, pose = np.ascontiguousarray(picture[:, ::-1]), replace(pose, roll_deg=-pose.roll_deg)
        if lens != taught:
            aim = aimed(lens, taught, pose, 0.0, grid.elevation_deg)
            picture, pose = seen_through(lens, aim, picture, taught, pose), aim
        scene = read_still(model, picture, kept=scene)  # a route's views need no priority map
        features = SceneFeatures.of(scene, with_priority=False)
        if features is None:
            raise RouteError(f"The model {model.name} is too old to recognise places; use the shipped one.")
        positions = grid.positions(lens, pose)
        fine = features.sample(features.fine, fine_grid.positions(lens, pose))
        yield features.sample(features.coarse, positions), fine, features.weights_at(positions)
