"""A picture as it would look in other light, through another camera."""

import cv2
import numpy as np
from numpy.random import Generator

from footwise.records import Picture
from footwise.vision.network import INPUT_PX
from footwise_tools.training.network.things import Image

_LEVELS = np.linspace(0, 1, 256)


def clouds(rows: int, columns: int, rng: Generator) -> Image:
    """Smooth noise over the picture, from about -1 to 1."""
    knots = rng.uniform(-1, 1, (rows, columns)).astype(np.float32)
    return np.asarray(cv2.resize(knots, INPUT_PX, interpolation=cv2.INTER_CUBIC), np.float32)


def photographed(picture: Image, rng: Generator) -> Picture:
    light = np.exp(clouds(3, 3, rng) * np.float32(rng.uniform(0, 0.3)))
    if rng.random() < 0.25:
        shade = np.tanh(clouds(9, 6, rng) * np.float32(rng.uniform(1, 12)) - np.float32(rng.uniform(-1, 3)))
        light *= 1 - (1 + shade) * np.float32(rng.uniform(0.12, 0.35))
    exposure = rng.uniform(0.25, 0.6) if rng.random() < 0.12 else rng.uniform(0.7, 1.35)
    saturation = rng.uniform(0.3, 1.5)
    colours = (saturation * np.eye(3) + (1 - saturation) / 3) * rng.uniform(0.87, 1.13, (3, 1)) * exposure
    taken = cv2.multiply(cv2.transform(picture, colours), cv2.merge([light] * 3), scale=255, dtype=cv2.CV_8U)

    tones = _LEVELS + rng.uniform(-0.5, 0.5) * (_LEVELS**2 - _LEVELS)
    tones += rng.uniform(-0.25, 0.35) * (np.mean(cv2.mean(taken)[:3]) / 255 - tones)
    taken = cv2.LUT(taken, (255 * tones).clip(0, 255).astype(np.uint8))
    softness = rng.uniform(-1.2, 0.8)  # below zero it sharpens
    taken = cv2.addWeighted(taken, 1 - softness, cv2.blur(taken, (3, 3)), softness, 0)
    if rng.random() < 0.1:  # smeared by a turn of the head, or by a step
        taken = cv2.blur(taken, (int(rng.choice([3, 5, 7])), int(rng.choice([1, 3]))))
    if (grain := 20 * rng.random() ** 4) > 1:
        noise = rng.integers(0, 256, taken.shape[:2], np.uint8)
        taken = cv2.addWeighted(taken, 1, cv2.merge([noise] * 3), grain / 128, -grain)
    return np.asarray(taken, np.uint8)
