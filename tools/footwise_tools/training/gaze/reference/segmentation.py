"""The wavelet-gradient watershed, which the paper runs at a quarter of the picture's size."""

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture
from footwise.vision.features import regions
from footwise_tools.training.gaze.reference import dual_tree

_BLUR_PX = 4.0  # larger gives fewer regions


def segment(luma: Picture) -> regions.Labels:
    """Regions of like texture and brightness."""
    values = np.asarray(luma / 255, np.float32)
    bands = dual_tree.magnitudes(values).reshape(-1, *luma.shape)
    # The median keeps a step edge from counting as a thin strip of texture.
    layers = [*(cv2.medianBlur(band, 5) for band in bands), values]
    smooth = np.array([cv2.GaussianBlur(layer, (0, 0), _BLUR_PX) for layer in layers], np.float32)
    texture, brightness = regions.texture_gradient(smooth[:-1]), regions.texture_gradient(smooth[-1:])
    gradient = cv2.GaussianBlur(texture / len(bands) + brightness, (0, 0), _BLUR_PX / 2)
    return regions.watershed(np.asarray(gradient, np.float32))


def junctions(labels: regions.Labels) -> NDArray[np.intp]:
    """The (x, y) at which three regions or more meet."""
    corners = np.sort([labels[:-1, :-1], labels[:-1, 1:], labels[1:, :-1], labels[1:, 1:]], axis=0)
    return np.argwhere((np.diff(corners, axis=0) > 0).sum(axis=0) >= 2)[:, ::-1]
