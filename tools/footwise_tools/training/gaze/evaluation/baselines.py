"""Saliency that needs no training, to set beside every result."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy import fft

from footwise.records import Map, Picture
from footwise.resize import to_size
from footwise.vision import priority
from footwise_tools.training.gaze.evaluation.gbvs import gbvs
from footwise_tools.training.gaze.reference import dual_tree

_SIDE_PX = 64
_BLUR_SHARE = 0.035  # where these three score best on real fixations


def _finished(energy: Map) -> Map:
    scaled = np.asarray(energy / (energy.max() + 1e-12), np.float32)
    return priority.smooth(scaled, _BLUR_SHARE)


def _small(picture: Picture, side_px: int) -> Picture:
    scale = side_px / max(picture.shape[:2])
    height, width = (max(round(side * scale / 2), 1) * 2 for side in picture.shape[:2])
    return to_size(picture, width, height)


def spectral_residual(picture: Picture) -> Map:
    """Hou and Zhang, 2007."""
    spectrum = fft.fft2(cv2.cvtColor(_small(picture, _SIDE_PX), cv2.COLOR_BGR2GRAY).astype(np.float32))
    logs = np.log(np.abs(spectrum) + 1)
    return _finished(np.abs(fft.ifft2(spectrum * np.exp(-np.asarray(cv2.blur(logs, (3, 3)))))) ** 2)


def image_signature(picture: Picture) -> Map:
    """Hou, Harel and Koch, 2012, in Lab."""
    lab = cv2.cvtColor(_small(picture, _SIDE_PX).astype(np.float32) / 255, cv2.COLOR_BGR2Lab)
    cosines = fft.dctn(lab, axes=(0, 1), norm="ortho")
    signs = np.sign(cosines) * (np.abs(cosines) > 1e-3)
    return _finished((fft.idctn(signs, axes=(0, 1), norm="ortho") ** 2).sum(axis=2))


def wavelet_energy(picture: Picture) -> Map:
    luma = np.asarray(cv2.cvtColor(_small(picture, 2 * _SIDE_PX), cv2.COLOR_BGR2GRAY), np.float32)
    return _finished(dual_tree.magnitudes(luma).mean(axis=(0, 1)))


BASELINES: dict[str, Callable[[Picture], Map]] = {
    "spectral residual": spectral_residual,
    "image signature": image_signature,
    "wavelet energy": wavelet_energy,
    "GBVS": gbvs,
}
