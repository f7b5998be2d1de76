"""Things drawn in perspective on the ground of a training picture.

Real walks seldom lead straight at a post, a crate, a wall or a hole, so the network must be shown them.
Flat marks are drawn too, or it would take every mat and shadow for one; but they are kept low and
few, since a mark that looks just like a crate would teach it to doubt crates.
"""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import SceneKind

Image = NDArray[np.float32]
Points = NDArray[np.float64]
"""Rows of metres right of the camera, above the ground, and ahead."""

_FRACTION_BITS = 4
_RANGE_M = (1.5, 14.0)
_NEAR_SPOT_M = np.array([0.0, 0.0, 3.0])
_TRIES = 6  # to find ground to stand on


@dataclass(slots=True)
class Canvas:
    """A picture with its labels, and a guess at the camera that took it."""

    picture: Image  # rows x columns x BGR, 0 to 1
    level: Image  # how surely each pixel is footway or road
    camera: Camera
    pose: Pose
    covers: dict[SceneKind, Image] = field(default_factory=dict)  # the share of each pixel that is drawn over

    def pixels(self, points: Points) -> Points:
        in_front_m = np.maximum(points, (-np.inf, -np.inf, 0.3)) * (1, -1, 1)
        return positions_of(in_front_m, self.camera, self.pose) * self.level.shape[::-1]

    def mask(self, points: Points) -> Image:
        """The share of each pixel that a flat face covers."""
        doubled = np.zeros([2 * side for side in self.level.shape], np.uint8)
        corners = (2 * self.pixels(points) * 2**_FRACTION_BITS).round().astype(np.int32)
        cv2.fillPoly(doubled, [corners], (255,), shift=_FRACTION_BITS)
        return cv2.resize(doubled, self.level.shape[::-1], interpolation=cv2.INTER_AREA) * np.float32(1 / 255)

    def paint(self, mask: Image, look: Image, kind: SceneKind | None, light: float = 1.0) -> None:
        """With no `kind`, the labels stay as they are."""
        left, top, width, height = cv2.boundingRect((mask > 0).view(np.uint8))
        if not width:
            return
        box = np.s_[top : top + height, left : left + width]
        lit = look[box] * np.float32(light)
        self.picture[box] = cv2.blendLinear(lit, self.picture[box], mask[box], 1 - mask[box])
        if kind is not None:
            for cover in self.covers.values():
                cover[box] *= 1 - mask[box]
            self.covers.setdefault(kind, np.zeros_like(mask))[box] += mask[box]


class Painter:
    """`pattern` is another picture, from which materials take their grain."""

    def __init__(self, canvas: Canvas, pattern: Image, rng: Generator) -> None:
        self._canvas, self._pattern, self._rng = canvas, pattern, rng

    def pole(self) -> None:
        if (spot_m := self._spot_m()) is not None:
            width_m, height_m = self._between(0.05, 0.3), self._between(0.6, 5)
            self._prism(self._footprint(spot_m, width_m, width_m, 6), height_m, 1.0)

    def block(self) -> None:
        """A crate, a bin, a cone or a barrier."""
        if (spot_m := self._spot_m()) is not None:
            sides = int(self._rng.choice([4, 4, 8]))
            width_m, taper = self._between(0.3, 1.6), 1.0
            if width_m < 0.5:  # a wide cone would look just like a path that runs into the distance
                taper = self._rng.uniform(0.2, 1.3)
            footprint = self._footprint(spot_m, width_m, self._between(0.15, 0.9), sides)
            self._prism(footprint, self._between(0.3, 1.6), taper)

    def wall(self) -> None:
        """It may be so near that its foot is under the view."""
        spot_m = np.array([self._rng.normal(0, 0.7), 0, self._between(1.2, 7)])
        footprint = self._footprint(spot_m, self._between(2, 10), 0.2, 4)
        self._prism(footprint, self._rng.uniform(2.5, 6), 1.0, SceneKind.WALL)

    def facing_wall(self) -> None:
        """One that fills the view: plain, stained or tiled. With no perspective, it cannot be the ground."""
        look, rng = self.material(), self._rng
        if rng.random() < 0.5:
            rows, columns = np.indices(look.shape[:2])
            course_px, length = self._between(8, 50), rng.choice([1, 2, 3])
            courses = rows / course_px + rng.random()
            units = columns / (course_px * length) + courses.astype(int) * (length > 1) / 2
            look *= rng.normal(1, rng.uniform(0, 0.15), (24, 48, 1))[courses.astype(int), units.astype(int)]
            look[(courses % 1 < 1.5 / course_px) | (units % 1 < 1.5 / course_px / length)] *= self._between(
                0.4, 1.6
            )
        self._canvas.paint(np.ones_like(self._canvas.level), look, SceneKind.WALL)

    def hole(self) -> None:
        """A pit, or steps that lead down and away. From afar, only the walls below the rim show."""
        if (spot_m := self._spot_m()) is None:
            return
        canvas, rng = self._canvas, self._rng
        rim = self._footprint(spot_m, self._between(0.7, 3.5), self._between(0.9, 6), 4)
        opening, has_steps = canvas.mask(rim) * canvas.level, rng.random() < 0.5
        kind, depth_m = SceneKind.STAIRS_DOWN if has_steps else SceneKind.OTHER, rng.uniform(0.8, 3)
        material = self.material(spot_m) * np.float32(rng.uniform(0.45, 1))
        top_px, foot_px = canvas.pixels(np.array([rim[2], rim[2] - (0, depth_m, 0)]))[:, 1]
        deep = ((np.arange(len(material)) - top_px) / max(foot_px - top_px, 1)).clip(0, 1).astype(np.float32)
        dusk = 1 - np.float32(rng.uniform(0.2, 0.9)) * deep[:, None, None]
        canvas.paint(opening, material, kind, rng.uniform(0.1, 0.5))
        walls = material * dusk
        for start, end in ((2, 3), (1, 2), (3, 0)):
            face = _between_edges(rim[[start, end]], rim[[start, end]] - (0, depth_m, 0))
            canvas.paint(canvas.mask(face) * opening, walls, kind, rng.uniform(0.4, 1))
        if has_steps:
            onward = (rim[3] - rim[0]) / np.linalg.norm(rim[3] - rim[0]) * rng.uniform(0.27, 0.5)
            riser_m, nosing = rng.uniform(0.11, 0.18), rng.uniform(0.5, 1.6)
            for step in range(7, 0, -1):
                edge = rim[:2] + step * (onward - (0, riser_m, 0))
                for share, light in ((1.0, 1.0), (0.2, nosing)):
                    tread = canvas.mask(_between_edges(edge, edge - share * onward))
                    canvas.paint(tread * opening, material, kind, light * (1 - 0.05 * step))

    def flat_mark(self) -> None:
        """A shadow, a stain, a patch of other paving, a joint or a painted line."""
        if (spot_m := self._spot_m()) is None:
            return
        canvas, rng = self._canvas, self._rng
        width_m, length_m = self._between(0.4, 4), self._between(0.2, 1.5)
        if rng.random() < 0.4:
            spot_m, width_m, length_m = spot_m * (1, 1, rng.uniform(0.1, 0.5)), self._between(0.03, 0.4), 15.0
        shape = canvas.mask(self._footprint(spot_m, width_m, length_m, int(rng.choice([4, 4, 12]))))
        gains = (self._between(0.3, 1.8) * np.exp(rng.normal(0, rng.choice([0.03, 0.2]), 3))).astype(
            np.float32
        )
        canvas.paint(
            shape * canvas.level, np.asarray(cv2.transform(canvas.picture, np.diag(gains)), np.float32), None
        )

    def _between(self, low: float, high: float) -> float:
        return math.exp(self._rng.uniform(math.log(low), math.log(high)))

    def _spot_m(self) -> Points | None:
        """Somewhere on level ground, most often near the middle of the view."""
        rows, columns = self._canvas.level.shape
        for _ in range(_TRIES):
            ahead_m = self._between(*_RANGE_M)
            spot_m = np.array([self._rng.normal(0, 0.25) * ahead_m, 0, ahead_m])
            x, y = self._canvas.pixels(spot_m[None])[0].astype(int)
            if 0 <= x < columns and 0 <= y < 1.25 * rows and self._canvas.level[min(y, rows - 1), x] > 0.7:
                return spot_m
        return None

    def _footprint(self, spot_m: Points, width_m: float, length_m: float, sides: int) -> Points:
        """Anticlockwise from above. With four sides, the near one comes first and passes through the spot."""
        around = (np.arange(sides) + 0.5) * 2 * math.pi / sides - math.pi
        right, ahead = np.array([np.cos(around), np.sin(around)]) / (2 * math.cos(math.pi / sides))
        turned = (right * width_m + 1j * (ahead + 0.5) * length_m) * np.exp(
            0.7j * self._rng.uniform(-1, 1) ** 3
        )
        return np.asarray(spot_m + np.column_stack([turned.real, np.zeros(sides), turned.imag]))

    def _prism(
        self, footprint: Points, height_m: float, taper: float, kind: SceneKind = SceneKind.OTHER
    ) -> None:
        canvas, rng, middle = self._canvas, self._rng, footprint.mean(axis=0)
        top = middle + (footprint - middle) * taper + (rng.normal(0, 0.015) * height_m, height_m, 0)
        if rng.random() < 0.5:
            cast = np.array([rng.normal(), 0, rng.normal()]) * rng.choice([0.05, 0.4]) * min(height_m, 2)
            shadow = cv2.GaussianBlur(canvas.mask(middle + (footprint - middle) * 1.3 + cast), (0, 0), 1.2)
            canvas.paint(shadow * canvas.level, canvas.picture, None, rng.uniform(0.4, 0.9))
        material, sun_rad, contrast = self.material(middle), rng.uniform(0, 2 * math.pi), rng.uniform(0, 0.4)
        canvas.paint(canvas.mask(top), material, kind, rng.uniform(0.9, 1.4))
        for start in range(len(footprint)):
            ends = [start, (start + 1) % len(footprint)]
            (x_m, _, z_m), (right_m, _, ahead_m) = footprint[start], np.diff(footprint[ends], axis=0)[0]
            if right_m * z_m > ahead_m * x_m:  # it faces the camera
                light = 0.85 + contrast * math.cos(math.atan2(ahead_m, right_m) - sun_rad)
                face = canvas.mask(_between_edges(footprint[ends], top[ends]))
                canvas.paint(face, material, kind, light)

    def material(self, spot_m: Points = _NEAR_SPOT_M) -> Image:
        """Paint, which may be the ground's own colour, with stains and the grain of a real picture."""
        rng, (rows, columns) = self._rng, self._canvas.level.shape
        x, y = self._canvas.pixels(spot_m[None])[0].astype(int).clip(4, (columns - 4, rows - 4))
        colour = self._canvas.picture[y - 4 : y + 4, x - 4 : x + 4].mean(axis=(0, 1)) * self._between(
            0.5, 1.5
        )
        if rng.random() < 0.6:
            colour = self._between(0.08, 0.95) * np.exp(rng.normal(0, rng.choice([0.04, 0.1, 0.4]), 3))
        scale = rng.uniform(0.08, 0.35)  # much more would be a picture of ground, labelled as a wall
        top, left = (int(rng.uniform(0, 1 - scale) * side) for side in (rows, columns))
        part = self._pattern[top : top + int(scale * rows), left : left + int(scale * columns)]
        grain = (part / np.float32(part.mean() + 0.02) - 1) * np.float32(rng.random() ** 2)
        knots = rng.normal(1, rng.uniform(0.01, 0.12), rng.integers(2, 30, 2)).astype(np.float32)
        stains = cv2.resize(knots, part.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]
        return np.asarray(
            cv2.resize((stains + grain) * colour.astype(np.float32), (columns, rows)), np.float32
        )


def _between_edges(first: Points, second: Points) -> Points:
    return np.vstack([first, second[::-1]])
