"""Sweep real photos through dimness, noise, glare and droplets: does "unsure" come before precision falls?

Precision is over the photos on which the aid would still guide, beside those same photos clean.
"""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np

from footwise.capture.lens import camera_for
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.vision.model import Model, load_model
from footwise.vision.quality import PictureMonitor
from footwise_tools.bench.figures.data import UNSEEN_PLACES, RealData
from footwise_tools.bench.figures.tables import FigureTable
from footwise_tools.outlines.scores import Mask, found_path, score, true_path

LEVELS, PHOTOS = 8, 100
Damage = Callable[[Picture, float, np.random.Generator], Any]


def dimness(picture: Picture, level: float, rng: np.random.Generator) -> Any:
    return picture * 0.05**level + rng.normal(0, 1.5, picture.shape)


def noise(picture: Picture, level: float, rng: np.random.Generator) -> Any:
    return picture + rng.normal(0, 60 * level, picture.shape)


def glare(picture: Picture, level: float, rng: np.random.Generator) -> Any:
    """A low sun, and the veil that it casts over the lens."""
    height, width = picture.shape[:2]
    down, across = np.indices((height, width))
    away = np.hypot(across - rng.random() * width, down - rng.random() * height / 2) / width
    return picture + (level * (110 + 500 * np.exp(-((away / (0.15 + 0.4 * level)) ** 2))))[..., None]


def droplets(picture: Picture, level: float, rng: np.random.Generator) -> Any:
    """Each drop is a small lens, which shows a wide part of the scene blurred and upside down."""
    height, width = picture.shape[:2]
    wet, soft = picture.astype(np.float32), cv2.GaussianBlur(picture, (0, 0), 4)
    for _ in range(round(60 * level)):
        x, y, radius = int(rng.integers(width)), int(rng.integers(height)), int(rng.integers(8, 30))
        lens = np.array([[-0.5, 0, 1.5 * x], [0, -0.5, 1.5 * y]])
        inside = cv2.blur(cv2.circle(np.zeros((height, width), np.float32), (x, y), radius, 1, -1), (5, 5))
        refracted = cv2.warpAffine(soft, lens, (width, height), borderMode=cv2.BORDER_REFLECT)
        wet = np.asarray(cv2.blendLinear(refracted.astype(np.float32), wet, inside, 1 - inside), np.float32)
    return wet


def trusted_path(model: Model, picture: Picture) -> Mask:
    monitor = PictureMonitor(camera_for(picture.shape[1], picture.shape[0]))
    quality = monitor.check(np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8), 0.0)
    return found_path(model, picture) & (quality.problem is None)


def tables(data: RealData) -> Iterator[FigureTable]:
    model, rng = load_model(), np.random.default_rng(0)
    pairs = [pair for place in UNSEEN_PLACES for pair in data.unseen(place).pairs]
    chosen = [pairs[at].read() for at in rng.permutation(len(pairs))[:PHOTOS]]
    pictures = [to_working_size(photo.picture) for photo in chosen]
    truth = np.array([true_path(photo.mask) for photo in chosen])
    clean = np.array([trusted_path(model, picture) for picture in pictures])
    damages: dict[str, Damage] = {"Dimness": dimness, "Noise": noise, "Glare": glare, "Droplets": droplets}
    rows = []
    for name, damage in damages.items():
        largest_fall, unsure_from = 0.0, "never"
        for step in range(1, LEVELS + 1):
            damaged = (
                np.clip(damage(picture, step / LEVELS, rng), 0, 255).astype(np.uint8) for picture in pictures
            )
            found = np.array([trusted_path(model, picture) for picture in damaged])
            guiding = found.any(axis=(1, 2))
            if guiding.mean() > 0.5:
                before, now = (
                    score(paths[guiding], truth[guiding]).precision or 0 for paths in (clean, found)
                )
                largest_fall = max(largest_fall, before - now)
            elif unsure_from == "never":
                unsure_from = f"level {step}"
        rows.append([name, f"{largest_fall:.3f}", unsure_from])
    headings = ("Damage", "Largest fall in precision while most photos guide", "Most are unsure from")
    yield FigureTable("damage", headings, rows)
