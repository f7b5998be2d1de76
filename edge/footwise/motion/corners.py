"""The corners being followed, each with a running estimate of its depth."""

import numpy as np

from footwise.camera import Camera
from footwise.motion import flow
from footwise.motion.geometry import Flags, Floats, Indices, Pixels, PlanePoints, points_of, rays_of
from footwise.records import Picture, SceneClass

NEW_SD = 0.4  # 1/m
_FAR_INVERSE_DEPTH = 0.1  # 1/m; assumed of a new corner above the horizon
_ON_PLANE_SD = (0.015, 0.12)  # 1/m for a degree of error in the pitch, and a share of the inverse depth
_PERSON_WEIGHT = 0.03  # people move, so they settle a fit only when nothing else is in view
_PERSON = int(SceneClass.PERSON)  # NumPy is slow to compare with an enum
_HALF_WEIGHT = 4.0  # strength
_SPARE = 30  # corners kept outside the wanted cells
_BLOCK_PX = 42
_WIDE_FOCAL_PX = 200.0
_WIDE_CELL_PX = 12  # through a wide lens a whole person ahead would fit in a column of ordinary cells
_FADED = 0.2  # strength at which a corner has become an edge or a blank, and would only slide


class TrackedCorners:
    """Arrays are replaced, never changed in place, so that a survey may keep them."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._next_id = 0
        is_wide = camera.fx_px < _WIDE_FOCAL_PX
        self._cell_px = _WIDE_CELL_PX if is_wide else flow.CELL_PX
        self._rows, self._columns = camera.height_px // self._cell_px, camera.width_px // self._cell_px
        row, column = np.divmod(np.arange(self._rows * self._columns), self._columns)
        self._sparse_cells: Flags = (row % 2 == 1) & ((column + row // 2) % (4 if is_wide else 2) == 0)
        self._half_cells: Flags = (row + column) % (3 if is_wide else 2) == 0
        self.cells_px = (np.array([column, row]) + 0.5) * self._cell_px  # the middle of each, as x and y
        self._full_count = 0
        self.ids: Indices = np.empty(0, np.intp)  # ascending
        self.pixels: Pixels = np.empty((0, 2), np.float32)
        self.points: PlanePoints = np.empty(0, np.complex128)
        self.labels: Indices = np.empty(0, np.intp)  # each one's SceneClass
        self.strength: Floats = np.empty(0)
        self.inverse_depth: Floats = np.empty(0)
        self.variance: Floats = np.empty(0)

    def __len__(self) -> int:
        return len(self.ids)

    def is_thinning(self) -> bool:
        return len(self) <= 0.7 * self._full_count

    def on_ground(self) -> Flags:
        return np.asarray(self.labels < _PERSON)

    def on_people(self) -> Flags:
        return np.asarray(self.labels == _PERSON)

    def use_camera(self, camera: Camera) -> None:
        self._camera, self.points = camera, points_of(camera, self.pixels)

    def landmarks(self) -> Indices:
        """The best corner of each block, leaving out people."""
        ranked = (np.minimum(self.strength, 4 * _HALF_WEIGHT) / (self.variance + 0.01)).argsort(kind="stable")
        ranked = ranked[~self.on_people()[ranked]]
        block_px = _BLOCK_PX if len(self) > 2 * _SPARE else _BLOCK_PX / 2
        column, row = (self.pixels[ranked] / block_px).astype(np.intp).T
        best = np.full(self._rows * self._columns, -1)
        best[row * self._columns + column] = ranked
        return np.asarray(best[best >= 0])

    def weights(self, index: Indices) -> Floats:
        """Noise moves a faint corner further than a strong one."""
        strength = np.maximum(self.strength[index], 0.1)
        return np.where(self.on_people()[index], _PERSON_WEIGHT, strength / (strength + _HALF_WEIGHT))

    def keep(self, kept: Indices) -> None:
        self.ids, self.pixels, self.points = self.ids[kept], self.pixels.take(kept, axis=0), self.points[kept]
        self.strength, self.labels = self.strength[kept], self.labels[kept]
        self.inverse_depth, self.variance = self.inverse_depth[kept], self.variance[kept]

    def cells_ahead(self, left_px: float, right_px: float, is_person: Flags) -> Flags:
        """The cells between two columns. In a row where someone hides some, as many beside them stand in."""
        is_open = ~is_person.reshape(self._rows, -1)
        x_px, middle_px = is_open.cumsum(axis=1) * self._cell_px, (left_px + right_px) / 2
        middle = min(max(int(middle_px // self._cell_px), 0), self._columns - 1)
        aside_px = x_px - x_px[:, middle, None] + self.cells_px[0, middle] - middle_px
        return np.asarray(is_open & (np.abs(aside_px) < (right_px - left_px) / 2)).ravel()

    def replenish(self, detail: Picture, grain: float, ground: Floats, dense: Flags | None) -> None:
        """Tops up the corners: one in each of the `dense` cells, and fewer elsewhere.

        A new corner is taken to lie on the plane `ground` until it shows otherwise.
        """
        wanted = self._half_cells.copy() if dense is None else self._sparse_cells | dense
        strengths = flow.corner_strength(detail, grain, self._cell_px)
        best_px, best = flow.best_corners(strengths, self._cell_px)
        if np.count_nonzero(best > 1) < len(best) // 2:
            wanted[:] = True  # a bare view needs every corner that it has
        x, y = (
            np.minimum(self.pixels * 0.5 + 0.25, (strengths.shape[1] - 1, strengths.shape[0] - 1))
            .astype(np.intp)
            .T
        )
        self.strength = strengths[y, x].astype(np.float64)
        cells = y // (self._cell_px // 2) * self._columns + x // (self._cell_px // 2)
        # A cell keeps its oldest sound corner, and a cell that is not wanted does so while there is room.
        sound = (self.strength > _FADED).nonzero()[0][::-1]
        oldest = np.full(len(wanted), -1)
        oldest[cells[sound]] = sound
        kept = oldest[cells] == np.arange(len(cells))
        kept[(kept & ~wanted[cells]).nonzero()[0][_SPARE:]] = False
        self.keep(kept.nonzero()[0])
        # A far stronger corner beside an old one is often the top of a post that has come into view.
        held = np.where(oldest >= 0, np.append(strengths[y, x], 0)[oldest], 0)
        new = (wanted & (best > 1 + 8 * held)).nonzero()[0]
        pixels = best_px.take(new, axis=0)
        points = points_of(self._camera, pixels)
        self.ids = np.concatenate([self.ids, self._next_id + np.arange(len(new))])
        self.pixels = np.concatenate([self.pixels, pixels])
        self.points = np.concatenate([self.points, points])
        self.strength = np.concatenate([self.strength, best[new]])
        self.labels = np.concatenate([self.labels, np.full(len(new), SceneClass.OTHER, np.intp)])
        inverse_depth = np.maximum(ground @ rays_of(points), _FAR_INVERSE_DEPTH)
        self.inverse_depth = np.concatenate([self.inverse_depth, inverse_depth])
        self.variance = np.concatenate([self.variance, np.full(len(new), NEW_SD**2)])
        self._next_id += len(new)
        self._full_count = len(self)

    def forget_depths(self, ground: Floats) -> None:
        self.inverse_depth = np.maximum(ground @ rays_of(self.points), _FAR_INVERSE_DEPTH)
        self.variance = np.full(len(self), NEW_SD**2)

    def place(self, index: Indices, inverse_depth: Floats, variance: Floats) -> None:
        self.inverse_depth, self.variance = self.inverse_depth.copy(), self.variance.copy()
        self.inverse_depth[index], self.variance[index] = inverse_depth, variance

    def fuse_ground(self, ground: Floats) -> None:
        """Draws the corners that the network calls ground towards this plane, each as far as it is vague."""
        expected = np.maximum(ground @ rays_of(self.points), 0)
        doubt = (_ON_PLANE_SD[0] + _ON_PLANE_SD[1] * expected) ** 2
        gain = self.on_ground() * self.variance / (self.variance + doubt)
        self.inverse_depth = self.inverse_depth + gain * (expected - self.inverse_depth)
        self.variance = self.variance * (1 - gain)

    def rescale(self, factor: float) -> None:
        """Makes every distance `factor` times as long."""
        self.inverse_depth = self.inverse_depth / factor
        self.variance = self.variance / factor**2
