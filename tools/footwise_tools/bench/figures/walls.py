"""Crops of real frames that hold only a wall: is any taken for a path, or ever called "on course"?"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from footwise.capture.lens import camera_for
from footwise.capture.video import VideoFile
from footwise.core import Core
from footwise.cues import CueKind
from footwise.records import Frame, Picture
from footwise.vision.model import load_model
from footwise.vision.scene import read_still
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import NONE, FigureTable

SIZE_PX = (320, 240)
APPROACH_FRAMES = 60
FPS = 30

# Model-labelled boxes, by clip and frame: left, top, right and bottom, as shares of the picture.
WALLS = {
    "doorstep": {
        0: (0.0, 0.05, 0.28, 0.6),
        30: (0.15, 0.0, 0.5, 0.6),
        440: (0.0, 0.0, 0.7, 0.55),
        460: (0.0, 0.0, 0.58, 0.5),
        480: (0.3, 0.0, 1.0, 0.4),
        500: (0.5, 0.0, 1.0, 0.4),
        570: (0.68, 0.0, 1.0, 0.45),
        600: (0.0, 0.1, 0.5, 0.6),
    },
    "office": {
        0: (0.76, 0.4, 1.0, 0.85),
        14: (0.0, 0.1, 0.22, 0.65),
        70: (0.05, 0.1, 0.3, 0.6),
        100: (0.8, 0.1, 1.0, 0.65),
        130: (0.8, 0.3, 1.0, 0.75),
        182: (0.78, 0.2, 1.0, 0.6),
        196: (0.3, 0.05, 0.7, 0.5),
        210: (0.75, 0.2, 1.0, 0.7),
        224: (0.45, 0.0, 0.8, 0.42),
        236: (0.0, 0.1, 0.28, 0.62),
    },
    "snowy-campus": {
        250: (0.25, 0.0, 0.9, 0.28),
        270: (0.6, 0.2, 1.0, 0.7),
        285: (0.68, 0.1, 1.0, 0.7),
        300: (0.68, 0.2, 1.0, 0.8),
    },
}


def wall_crops(data: Path) -> Iterator[Picture]:
    """Each wall and its mirror image."""
    for clip, boxes in WALLS.items():
        with VideoFile(data / "walks" / f"{clip}.mp4") as video:
            for index, (_, picture) in enumerate(video):
                if index not in boxes:
                    continue
                left, top, right, bottom = (np.array(boxes[index]) * (picture.shape[1::-1] * 2)).astype(int)
                crop = cv2.resize(picture[top:bottom, left:right], SIZE_PX)
                yield np.asarray(crop, np.uint8)
                yield np.asarray(cv2.flip(crop, 1), np.uint8)


def approach(wall: Picture, rng: np.random.Generator) -> Iterator[Frame]:
    """Walking up to the wall, with head bob and sensor noise."""
    for step in range(APPROACH_FRAMES):
        matrix = cv2.getRotationMatrix2D((SIZE_PX[0] / 2, SIZE_PX[1] / 2), 0, 1.05 / (1 - step / 150))
        matrix[1, 2] += 3 * np.sin(step / 2.6)
        grain = rng.standard_normal(wall.shape, np.float32) * 2
        picture = (cv2.warpAffine(wall, matrix, SIZE_PX) + grain).clip(0, 255).astype(np.uint8)
        yield Frame(picture, step / FPS)


def tables(data: RealData) -> Iterator[FigureTable]:
    model, rng, walls = load_model(), np.random.default_rng(0), data.some(list(wall_crops(data.folder)))
    shares = np.array([(read_still(model, wall).path >= 0.5).mean() for wall in walls])
    on_course = 0
    for wall in walls:
        core = Core(camera_for(*SIZE_PX), model=model)
        on_course += sum(core.step(frame).cue.kind is CueKind.NONE for frame in approach(wall, rng))
    rows = [
        ["Stills given any path", len(walls), "", int((shares > 0).sum())],
        ["Stills given a path on half their area", len(walls), NONE, NONE.judge(int((shares >= 0.5).sum()))],
        ["Approach frames on course", len(walls) * APPROACH_FRAMES, NONE, NONE.judge(on_course)],
    ]
    yield FigureTable("walls", ("Measure", "Of", "Target", "Footwise"), rows)
