"""A batch of random views of the lessons, as other cameras would take them in other light."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from footwise.records import SceneClass
from footwise.vision.network import INPUT_PX, OUTPUT_CELLS
from footwise_tools.network.lessons import Lessons
from footwise_tools.network.things import Canvas, Painter

_CELL_PX = INPUT_PX[0] // OUTPUT_CELLS[0]
_CLOSE_UPS = 0.12  # of views; most then hold only a wall, a car or a person
_TURNED_OVER = 0.025
_LEANING, _MOST_LEAN = 0.12, 0.42  # of views, and the tangent of their roll
_THING_ODDS = {  # in the order that they are drawn
    Painter.flat_mark: 0.25,
    Painter.hole: 0.35,
    Painter.block: 0.45,
    Painter.pole: 0.5,
    Painter.wall: 0.05,
}
_DRAWN = (SceneClass.STAIRS, SceneClass.OTHER)


@dataclass(slots=True)
class Batch:
    """Each part has the size at which the student takes it or gives it."""

    pictures: Tensor  # BGR, 0 to 1
    classes: Tensor
    features: Tensor
    above_horizon: Tensor  # 0 to 1, or NaN where it is not known
    drawn: Tensor  # the share of each cell that a drawn thing covers


class Augmenter:
    def __init__(self, lessons: Lessons, size: int) -> None:
        self._lessons, self._size, self._device = lessons, size, lessons.pictures.device
        self._generator = torch.Generator(self._device)
        across, down = ((torch.arange(side, device=self._device) + 0.5) * 2 / side - 1 for side in INPUT_PX)
        self._x, self._y = across[None, None, None, :], down[None, None, :, None]
        self._one_hot = torch.eye(len(SceneClass), device=self._device)[:, :, None, None]

    def batch(self, seed: int) -> Batch:
        self._generator.manual_seed(seed)
        batch = self._view(torch.multinomial(self._lessons.odds, self._size, True, generator=self._generator))
        self._recolour_surfaces(batch)
        self._paste_people(batch)
        self._draw_things(batch, np.random.default_rng(seed))
        self._cover_the_bottom(batch)
        self._turn_over(batch)
        batch.pictures = self._photographed(self._lit(batch.pictures))
        return batch

    def _uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """One value for each picture, unless a shape of channels, rows and columns is given."""
        size = (self._size, *(shape or (1, 1, 1)))
        return low + (high - low) * torch.rand(size, generator=self._generator, device=self._device)

    def _sometimes(self, odds: float) -> Tensor:
        return self._uniform(0, 1) < odds

    def _clouds(self, rows: int, columns: int) -> Tensor:
        """Smooth noise, on the output's cells."""
        knots = self._uniform(-1, 1, 1, rows, columns)
        return functional.interpolate(knots, OUTPUT_CELLS[::-1], mode="bicubic")

    def _view(self, chosen: Tensor) -> Batch:
        """A homography: a crop of any shape, rolled, perhaps mirrored, and tilted as if looking down."""
        is_close = self._sometimes(_CLOSE_UPS)
        zoom = torch.where(is_close, self._uniform(2.5, 6), 1 + 1.3 * self._uniform(0, 1) ** 2)
        # A leaning view is kept inside the picture, or its smeared corners would give the lean away.
        leans = self._sometimes(_LEANING) & ~is_close
        zoom = torch.where(leans, self._uniform(1.35, 1.9), zoom)
        stretch = torch.where(leans, self._uniform(-0.1, 0.15), self._uniform(-0.35, 0.55)).exp()
        half_width, half_height = (1 / (zoom * stretch)).clamp(max=1), (stretch / zoom).clamp(max=1)
        # Ordinary crops keep to the ground. A close-up of ground would look just like one of a wall.
        lowness = torch.where(is_close, self._uniform(-1, 0.3), self._uniform(-0.7, 1.8).clamp(max=1))
        freedom = torch.where(leans, 0.4, 1)
        roll = torch.where(leans, self._uniform(-_MOST_LEAN, _MOST_LEAN), 0.12 * self._uniform(-1, 1) ** 3)
        x = self._x * torch.where(self._sometimes(0.5), -1, 1)
        keystone = self._uniform(-0.1, 0.4) * self._sometimes(0.5)
        depth = (1 - keystone * self._y) / (1 - keystone.abs())
        across = (x - 0.6 * roll * self._y) / depth
        down = (self._y - keystone + 1.6 * roll * x) / (1 - keystone * self._y)
        across = across * half_width + freedom * self._uniform(-1, 1) * (1 - half_width)
        down = down * half_height + freedom * lowness * (1 - half_height)
        grid = torch.cat([across, down], 1)
        cells = functional.avg_pool2d(grid, _CELL_PX)

        def sampled(maps: Tensor, at: Tensor) -> Tensor:
            at = at.permute(0, 2, 3, 1)
            return functional.grid_sample(
                maps[chosen].float(), at, padding_mode="border", align_corners=False
            )

        lessons = self._lessons
        left, right = (2 * lessons.horizons[chosen] - 1).T[..., None, None, None]
        height = (left + (right - left) * (cells[:, :1] + 1) / 2 - cells[:, 1:]) / half_height
        classes = sampled(lessons.classes, cells) / 255
        # Where the horizon was not measured, level ground is still known to lie below it.
        is_level = classes[:, [SceneClass.FOOTWAY, SceneClass.ROAD]].sum(1, keepdim=True) > 0.9
        above = torch.where(height.isnan() & is_level, 0, (0.5 + height * OUTPUT_CELLS[1] / 2).clamp(0, 1))
        features = sampled(lessons.features, functional.avg_pool2d(cells, 4))
        return Batch(sampled(lessons.pictures, grid) / 255, classes, features, above, torch.zeros_like(above))

    def _recolour_surfaces(self, batch: Batch) -> None:
        """Paving comes in every colour, so that of one place must not stand for its class."""
        footway = _enlarged(batch.classes[:, SceneClass.FOOTWAY, None])
        gains = self._uniform(-0.45, 0.35) + self._uniform(-0.2, 0.2, 3, 1, 1)
        batch.pictures = batch.pictures * (1 + footway * ((gains * self._sometimes(0.35)).exp() - 1))

    def _paste_people(self, batch: Batch) -> None:
        people = (_enlarged(batch.classes[:, SceneClass.PERSON, None].roll(1, 0)) > 0.6) & self._sometimes(
            0.2
        )
        self._cover(batch, people.float(), batch.pictures.roll(1, 0), SceneClass.PERSON)

    def _draw_things(self, batch: Batch, rng: np.random.Generator) -> None:
        pictures = batch.pictures.permute(0, 2, 3, 1).contiguous().cpu().numpy()
        level = batch.classes[:, [SceneClass.FOOTWAY, SceneClass.ROAD]].sum(1, keepdim=True)
        levels, horizons = _enlarged(level)[:, 0].cpu().numpy(), _horizon_shares(batch, level).tolist()
        covers = np.zeros((self._size, len(_DRAWN), *levels.shape[1:]), np.float32)
        for at, picture in enumerate(pictures):
            focal_px = rng.uniform(120, 300) * np.array([1, rng.uniform(0.85, 1.3)])
            camera = horizons[at] * INPUT_PX[1], tuple(focal_px), rng.uniform(1.2, 1.9)
            canvas = Canvas(picture, levels[at], dict(zip(_DRAWN, covers[at], strict=True)), *camera)
            painter = Painter(canvas, pictures[at - 1], rng)
            for draw, odds in _THING_ODDS.items():
                if rng.random() < odds:
                    draw(painter)
        batch.pictures = torch.from_numpy(pictures).to(self._device).permute(0, 3, 1, 2).contiguous()
        cells = functional.avg_pool2d(torch.from_numpy(covers).to(self._device), _CELL_PX)
        for at, kind in enumerate(_DRAWN):
            self._label(batch, cells[:, at, None], kind)
        batch.drawn = cells.sum(1, keepdim=True)
        is_hidden = batch.drawn.mean((2, 3), keepdim=True) > 0.8
        batch.above_horizon = torch.where(is_hidden, 0.5, batch.above_horizon)

    def _cover_the_bottom(self, batch: Batch) -> None:
        """The wearer's own clothing, or a bag."""
        edge = (
            self._uniform(0.5, 0.9)
            + self._uniform(-0.15, 0.15) * self._x
            + 0.06 * _enlarged(self._clouds(1, 4))[:, :, :1]
        )
        cover = ((self._y - edge) * 40).clamp(0, 1) * self._sometimes(0.03)
        self._cover(
            batch, cover, self._material(batch) * _enlarged(1 + 0.2 * self._clouds(8, 12)), SceneClass.OTHER
        )

    def _material(self, batch: Batch) -> Tensor:
        """Plain paint, blended with the top of another picture, which is seldom ground."""
        paint = self._uniform(0.03, 0.9) * self._uniform(0.8, 1.2, 3, 1, 1)
        paint = torch.where(self._sometimes(0.25), self._uniform(0, 0.9, 3, 1, 1), paint)
        pattern = batch.pictures.roll(2, 0)[:, :, : INPUT_PX[1] // 4].repeat_interleave(4, 2)
        return _blend(paint, pattern, self._uniform(0, 1) ** 2)

    def _cover(self, batch: Batch, cover: Tensor, look: Tensor, kind: SceneClass) -> None:
        batch.pictures = _blend(batch.pictures, look, cover)
        self._label(batch, functional.avg_pool2d(cover, _CELL_PX), kind)

    def _label(self, batch: Batch, cells: Tensor, kind: SceneClass) -> None:
        batch.classes = _blend(batch.classes, self._one_hot[kind], cells)
        batch.features = batch.features * (functional.avg_pool2d(cells, 4) < 0.1)

    def _turn_over(self, batch: Batch) -> None:
        """To a camera that is upside down or on its side, a sky or a wall must not pass for ground."""
        # The classes turn with the picture. Were all of it called "other", so would some upright ones be.
        for at in self._sometimes(_TURNED_OVER).flatten().nonzero()[:, 0].tolist():
            for maps in (batch.pictures, batch.classes, batch.drawn):
                turned = maps[at, None].rot90(at % 3 + 1, (2, 3))
                maps[at] = functional.interpolate(turned, maps.shape[2:], mode="bilinear")[0]
            batch.features[at], batch.above_horizon[at] = 0, 1

    def _lit(self, pictures: Tensor) -> Tensor:
        shade = (self._clouds(9, 6) * self._uniform(2, 25) - self._uniform(-2, 6)).sigmoid()
        shade = shade * self._uniform(0.25, 0.7) * self._uniform(0.9, 1.1, 3, 1, 1) * self._sometimes(0.25)
        exposure = torch.where(self._sometimes(0.12), self._uniform(0.25, 0.6), self._uniform(0.7, 1.35))
        light = (1 - shade) * (self._clouds(3, 3) * self._uniform(0, 0.3)).exp()
        light = light * exposure * self._uniform(0.87, 1.13, 3, 1, 1)
        pictures = _blend(pictures.mean(1, keepdim=True), pictures, self._uniform(0.3, 1.5))
        pictures = (pictures * _enlarged(light)).clamp_(0, 1)
        pictures = _blend(pictures, pictures * pictures, self._uniform(-0.5, 0.5))  # another tone curve
        return _blend(pictures, pictures.mean((2, 3), keepdim=True), self._uniform(-0.25, 0.35))

    def _photographed(self, pictures: Tensor) -> Tensor:
        """Softened or sharpened, smeared by motion, and with a sensor's noise."""
        padded = functional.pad(pictures, (3, 3, 1, 1), "replicate")
        rows = padded[:, :, :-2] + padded[:, :, 1:-1] + padded[:, :, 2:]
        wide = (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9
        soft, smeared = wide[..., 2:-2], (wide[..., :-4] + wide[..., 2:-2] + wide[..., 4:]) / 3
        pictures = _blend(
            _blend(pictures, soft, self._uniform(-1.2, 0.8)), smeared, self._sometimes(0.08).float()
        )
        noise = self._uniform(-1, 1, 1, *pictures.shape[2:]) * (0.08 * self._uniform(0, 1) ** 4)
        return (pictures + noise).clamp_(0, 1)


def _horizon_shares(batch: Batch, level: Tensor) -> Tensor:
    """How far down each picture the horizon lies. Unless measured, it is just above all ground."""
    above_ground = (level.amax(3).cummax(2)[0] < 0.7).float().mean((1, 2))
    measured = batch.above_horizon.mean((1, 2, 3))
    return torch.where(measured > 0, measured, 1.3 * above_ground - 0.3)


def _blend(start: Tensor, end: Tensor, share: Tensor) -> Tensor:
    """As torch.lerp, which is several times slower on a CPU when the shapes differ."""
    return start + share * (end - start)


def _enlarged(cells: Tensor) -> Tensor:
    return functional.interpolate(cells, INPUT_PX[::-1], mode="bilinear")
