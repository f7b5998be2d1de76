"""Random surface textures: drawn paving, and patches cut from the training photos."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture
from footwise_tools.outlines.dataset import Outlined

Colour = NDArray[np.float64]

SIDE_PX = 128
_STOCK = 400  # textures of each kind
_PAVING_BGR = [(1, 1, 1)] * 5 + [(0.85, 0.96, 1.05), (0.75, 0.92, 1.1), (0.68, 0.75, 1.25), (0.8, 0.84, 1.15)]


def noise(rng: np.random.Generator, cells: int, size_px: tuple[int, int] = (SIDE_PX, SIDE_PX)) -> Any:
    """Smooth noise of about unit spread, with `cells` bumps to a side."""
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), size_px, interpolation=cv2.INTER_CUBIC)


def to_picture(levels: Any) -> Picture:
    return np.asarray(np.clip(levels, 0, 255), np.uint8)


class Materials:
    def __init__(self, photos: Sequence[Outlined], rng: np.random.Generator) -> None:
        self._rng, self._photos = rng, photos
        self._grains = [self._grain() for _ in range(_STOCK // 4)]
        plain = [self._rough(self.colour(), 0.05) for _ in range(_STOCK // 4)]
        self._stock = {
            "plain": plain,
            "paving": [self._tiles(self.colour()) for _ in range(_STOCK)],
            "asphalt": [self._rough(rng.uniform(45, 165) * rng.normal(1, 0.035, 3), 0.05) for _ in plain],
            "tactile": [self._tiles(self._tactile_colour(), across=16) for _ in plain],
            "paint": [self._rough(self.colour(vivid=0.5) * rng.uniform(0.7, 1.5), 0.02) for _ in plain],
            "soil": [self._soil() for _ in plain],
            "photo_path": self._patches(on_path=True, rows=(0.5, 1.0), largest=0.5) or plain,
            "photo_verge": self._patches(on_path=False, rows=(0.45, 1.0), largest=0.3, green=True) or plain,
            "photo_upright": self._patches(on_path=False, rows=(0.0, 0.7), largest=0.6) or plain,
        }

    def pick(self, **odds: float) -> Picture:
        """A texture of one of the named kinds."""
        weights = np.cumsum(list(odds.values()))
        stock = self._stock[list(odds)[np.searchsorted(weights, self._rng.random() * weights[-1])]]
        return stock[self._rng.integers(len(stock))]

    def footway(self) -> Picture:
        return self.pick(paving=5, photo_path=3, plain=1.5, asphalt=0.7)

    def upright(self) -> Picture:
        return self.pick(photo_upright=5, paint=3, paving=1.5, plain=1)

    def backdrop(self) -> Picture:
        """The part of a photo that lies above its path."""
        photo = self._photos[int(self._rng.integers(len(self._photos)))]
        wide_rows = np.flatnonzero(photo.mask.mean(axis=1) > 12)
        rows = wide_rows[0] if len(wide_rows) else len(photo.mask)
        return photo.picture[:rows] if rows > len(photo.mask) // 5 else self.upright()

    def colour(self, vivid: float = 0.1) -> Colour:
        rng = self._rng
        spread = 0.18 if rng.random() < vivid else 0.025
        return np.asarray(
            rng.uniform(70, 190) * rng.normal(_PAVING_BGR[rng.integers(len(_PAVING_BGR))], spread)
        )

    def _tactile_colour(self) -> Colour:
        rng = self._rng
        yellow = np.array([rng.uniform(0.3, 0.8), rng.uniform(0.85, 1), 1.1]) * rng.uniform(130, 210)
        return yellow if rng.random() < 0.6 else self.colour(vivid=0.3)

    def _grain(self) -> Any:
        rng = self._rng
        layers = [noise(rng, cells) * rng.random() for cells in (4, 10, 24, 64, SIDE_PX)]
        return np.sum(layers, axis=0)[..., None]

    def _rough(self, colour: Any, strength: float) -> Picture:
        grain = self._grains[self._rng.integers(len(self._grains))]
        return to_picture(colour * (1 + grain * strength * self._rng.uniform(0.15, 2)))

    def _soil(self) -> Picture:
        rng = self._rng
        green = np.array([rng.uniform(0.3, 0.65), 1, rng.uniform(0.6, 1)]) * rng.uniform(60, 160)
        brown = np.array([rng.uniform(0.5, 0.8), rng.uniform(0.8, 0.95), 1]) * rng.uniform(50, 160)
        share = np.clip(noise(rng, int(rng.integers(4, 50))) * 0.4 + rng.uniform(0.1, 1.3), 0, 1)[..., None]
        blades = 1 + noise(rng, int(rng.integers(40, SIDE_PX)))[..., None] * rng.uniform(0.08, 0.3)
        return self._rough((brown + share * (green - brown)) * blades, 0.08)

    def _tiles(self, colour: Colour, across: int = 0) -> Picture:
        """Slabs, bricks, setts or chequers, with joints."""
        rng = self._rng
        across = across or int(rng.choice([2, 4, 4, 8, 8, 8, 16]))
        down = min(across * int(rng.choice([1, 1, 2])), 16)
        y, x = np.indices((SIDE_PX, SIDE_PX)) / SIDE_PX
        if rng.random() < 0.25:  # interlocking or cobbled
            x, y = (
                x + np.sin(y * down * 2 * np.pi) * 0.12 / across,
                y + np.sin(x * across * 2 * np.pi) * 0.12 / down,
            )
        y = y * down
        x = x * across + 0.5 * np.floor(y) * rng.integers(2)
        colours = colour * rng.normal(1, rng.uniform(0.01, 0.13), (down, across, 1))
        if rng.random() < 0.35:
            row, column = np.indices((down, across))
            patterns = [
                (row + column) % 2 == 0,
                rng.random(row.shape) < 0.3,
                row % 4 == 0,
                (row // 2 + column // 2) % 2 == 0,
            ]
            colours[patterns[rng.integers(len(patterns))]] = (self.colour(vivid=0.2) + colour) / 2
        levels = colours[np.floor(y).astype(int) % down, np.floor(x).astype(int) % across]
        joint = rng.uniform(0.6, 1.8) / SIDE_PX
        levels[(x % 1 < joint * across) | (y % 1 < joint * down)] *= rng.choice([0.45, 0.6, 0.75, 0.85, 1.25])
        return self._rough(cv2.GaussianBlur(levels, (3, 3), 0.5), 0.05)

    def _patches(
        self, on_path: bool, rows: tuple[float, float], largest: float, green: bool = False
    ) -> list[Picture]:
        rng, patches = self._rng, []
        for _ in range(_STOCK * 20):
            photo = self._photos[int(rng.integers(len(self._photos)))]
            height, width = photo.mask.shape
            share = rng.uniform(0.4, 1) * largest
            # The ground is foreshortened, so a square of it is a low, wide box.
            tall, wide = int(height * share * (0.6 if rows[0] else 1)), int(width * share)
            top, left = (
                int(rng.uniform(rows[0] * height, rows[1] * height - tall)),
                rng.integers(width - wide),
            )
            box = np.s_[top : top + tall, left : left + wide]
            if (photo.mask[box] != 255 * on_path).any():
                continue
            blue, leaf, red, _ = cv2.mean(photo.picture[box])
            if 35 < leaf < 225 and (not green or leaf > max(1.15 * blue, 0.93 * red)):
                patches.append(np.asarray(cv2.resize(photo.picture[box], (SIDE_PX, SIDE_PX)), np.uint8))
                if len(patches) == _STOCK:
                    break
        return patches
