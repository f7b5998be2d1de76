"""Sweep real photos through dimness, noise, glare and droplets: does "unsure" come before precision falls?

Precision is over the photos on which the aid would still guide, beside those same photos clean.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from footwise.capture.lens import camera_for
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.vision.model import Model, load_model
from footwise.vision.quality import PictureMonitor
from footwise_tools.outlines.dataset import find_sets
from footwise_tools.outlines.scores import Mask, found_path, score, true_path

LEVELS = 8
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


@click.command(help=__doc__)
@click.argument("outlines", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", "model_path", type=click.Path(path_type=Path))
@click.option("--photos", default=100, show_default=True)
def main(outlines: tuple[Path, ...], model_path: Path | None, photos: int) -> None:
    cv2.setNumThreads(1)
    model, rng = load_model(model_path), np.random.default_rng(0)
    pairs = [pair for one in find_sets(list(outlines)) for pair in one.pairs]
    chosen = [pairs[at].read() for at in rng.permutation(len(pairs))[:photos]]
    pictures = [to_working_size(photo.picture) for photo in chosen]
    truth = np.array([true_path(photo.mask) for photo in chosen])
    clean = np.array([trusted_path(model, picture) for picture in pictures])
    overall = score(clean, truth)
    click.echo(f"Clean: unsure {overall.no_path_share:.0%}, precision {overall.precision:.3f}.")
    damages: list[Damage] = [dimness, noise, glare, droplets]
    for damage in damages:
        for step in range(1, LEVELS + 1):
            damaged = (
                np.clip(damage(picture, step / LEVELS, rng), 0, 255).astype(np.uint8) for picture in pictures
            )
            found = np.array([trusted_path(model, picture) for picture in damaged])
            now, guiding = score(found, truth), found.any(axis=(1, 2))
            line = f"{damage.__name__} {step} of {LEVELS}: unsure {now.no_path_share:.0%}"
            if now.precision is not None:
                before = score(clean[guiding], truth[guiding]).precision or 0
                line += f", precision {now.precision:.3f}, the same photos clean {before:.3f}"
            click.echo(line + ".")


if __name__ == "__main__":
    main()
