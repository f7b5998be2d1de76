"""Pictures as PyTorch takes them, and where PyTorch runs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# Both backbones learned from RGB pictures that were scaled by ImageNet's means and deviations.
_MEANS, _DEVIATIONS = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def stacked(pictures: Sequence[np.typing.NDArray[np.generic]]) -> Tensor:
    """As (picture, channel, row, column)."""
    return torch.from_numpy(np.array(pictures)).permute(0, 3, 1, 2)


def normalised(bgr_levels: Tensor) -> Tensor:
    """In RGB, as the backbones expect."""
    means, deviations = (bgr_levels.new_tensor(values)[:, None, None] for values in (_MEANS, _DEVIATIONS))
    return (bgr_levels.flip(1) - means) / deviations


def resized(maps: Tensor, size: tuple[int, int]) -> Tensor:
    """`size` is a width and a height."""
    return functional.interpolate(maps, size[::-1], mode="bilinear", antialias=True)
