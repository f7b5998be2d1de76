"""The part of the scene network that says which way is down.

Each cell guesses how far below level it looks, and which way a plumb line would run through it. Both are
linear in the down direction, so one weighted least-squares fit joins them: a horizon, upright edges or
the grain of the ground, whichever the picture has.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from footwise.vision.network import UP_CELLS

_CELL_CHANNELS, _WHOLE_CHANNELS = 32, 64
_FIRST_GUESS_WEIGHT = 0.01  # against 1 for all the cells; it settles what they leave open
_LEAST_SD_RAD = 0.01
_SLOPE = torch.tensor([1.0, 3, 3, 1])[:, None] * torch.tensor([-1.0, -1, 1, 1]) / 16
_EDGE_KERNELS = torch.stack([_SLOPE, _SLOPE.T])[:, None]
_FAINT_EDGE = 3.0  # grey levels
TURNS = torch.tensor([(0.0, 1, 0), (1, 0, 0), (0, -1, 0), (-1, 0, 0)])
"""Down, for a camera that is upright, on either side, or upside down."""


class UpAnswer(NamedTuple):
    down: Tensor  # a unit vector in the camera's axes
    sd_rad: Tensor  # of the angle between that and the truth
    dips: Tensor  # for each cell, the sine of its ray's angle below level
    plumbs: Tensor  # for each cell, the way down across and along the stretched picture
    turns: Tensor  # logits of TURNS


def rays_of(plane: Tensor) -> Tensor:
    """Unit vectors, from where the cells' rays meet the plane z = 1."""
    return _unit(torch.cat([plane, torch.ones_like(plane[:, :1])], 1))


def extent_of(plane: Tensor) -> Tensor:
    """The picture's width and height on that plane, by which it was stretched."""
    return plane[..., -1:, -1:] - plane[..., :1, :1]


def edge_angles(pictures: Tensor) -> Tensor:
    """How each cell's edges run, as harmonics of their angle. The encoder learned to ignore a slight tilt."""
    slopes = functional.conv2d(pictures[:, 1:2], _EDGE_KERNELS.to(pictures.device), stride=2, padding=1)
    across, along = torch.split(slopes, 1, 1)
    strength = (across * across + along * along + 1e-3).sqrt()
    cosine, sine = (across + along) * (across - along) / strength, across * along / strength
    harmonics = [cosine, sine, cosine * cosine / strength, cosine * sine / strength, strength]
    cells = functional.avg_pool2d(torch.cat(harmonics, 1), pictures.shape[3] // 2 // UP_CELLS[0])
    return cells / (cells[:, -1:] + _FAINT_EDGE) * cells.new_tensor([2, 8, 2, 12, 1])[:, None, None]


class UpHead(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.cells = nn.Conv2d(inputs + 8, _CELL_CHANNELS, 1)
        self.whole = nn.Conv2d(_CELL_CHANNELS, _WHOLE_CHANNELS, (UP_CELLS[1] // 2, UP_CELLS[0] // 2))
        self.summary = nn.Conv2d(_WHOLE_CHANNELS, 4 + len(TURNS) + _CELL_CHANNELS, 1)
        self.mix = nn.Conv2d(_CELL_CHANNELS, _CELL_CHANNELS, 3, padding=1)
        self.guesses = nn.Conv2d(_CELL_CHANNELS, 5, 1)

    def forward(self, maps: Tensor, edges: Tensor, plane: Tensor) -> UpAnswer:
        rays = rays_of(plane)
        cells = self.cells(torch.cat([maps / 6, 2 * edges, 3 * rays], 1)).relu()
        # Small outputs at first keep the fit well behaved while the head knows nothing.
        whole = functional.leaky_relu(self.whole(functional.avg_pool2d(cells, 2)) / 8, 0.1)
        tilt, doubt, turns, context = self.summary(whole).split([3, 1, len(TURNS), _CELL_CHANNELS], 1)
        turn = (turns.flatten(1).softmax(1).detach() @ TURNS.to(maps.device))[..., None, None]
        first_guess = _unit(tilt / 4 + turn)
        dip, plumbs, trust = self.guesses((self.mix(cells) + context).relu()).split([1, 2, 2], 1)
        dips = (rays * first_guess).sum(1, keepdim=True) + dip / 8
        plumbs = plumbs / 4 + turn[:, :2]

        # A cell's ray and its plumb line span an upright plane, whose normal is level.
        across, along = (plumbs * extent_of(plane)).split(1, 1)
        normals = _unit(torch.cat([-along, across, plane[:, :1] * along - plane[:, 1:] * across], 1))
        equations = torch.cat(
            [torch.cat([rays, dips], 1).flatten(2), functional.pad(normals.flatten(2), (0, 0, 0, 1))], 2
        )
        sums = (equations[:, :3] * trust.flatten(1).softmax(1)[:, None]) @ equations.mT
        matrix = sums[..., :3] + _FIRST_GUESS_WEIGHT * torch.eye(3, device=maps.device)
        target = sums[..., 3] + _FIRST_GUESS_WEIGHT * first_guess.flatten(1)
        # ONNX cannot invert a matrix, but only the direction is wanted, and the adjugate gives that.
        adjugate = torch.linalg.cross(matrix.roll(-1, 1), matrix.roll(-2, 1))
        down = _unit(1e3 * (adjugate @ target[..., None])[..., 0])
        return UpAnswer(down, _LEAST_SD_RAD + doubt.flatten().sigmoid() / 2, dips, plumbs, turns.flatten(1))


def _unit(vectors: Tensor) -> Tensor:
    return vectors * ((vectors * vectors).sum(1, keepdim=True) + 1e-8).rsqrt()
