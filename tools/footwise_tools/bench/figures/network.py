"""The scene network on real pictures new to it: what it wrongly calls path."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from footwise.capture.images import read_image
from footwise.capture.sources import open_source
from footwise.records import Picture
from footwise.vision.model import Model, load_model
from footwise.vision.scene import read_still
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, Target, percent, share_of
from footwise_tools.training.network.recipe import read_recipe, shipped_recipe_folder
from footwise_tools.training.outlines.dataset import Pair, find_sets
from footwise_tools.training.outlines.scores import SCORED_PX, PathTally, found_path, true_path
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.spans import WALKING_LABELS

ROAD_LEVEL, STAIRS_LEVEL = 128, 64
FRAME_GAP_S = 0.2
LOWER_MIDDLE = np.zeros(SCORED_PX[::-1], bool)  # the trivial answer
LOWER_MIDDLE[80:, 40:120] = True

# Model-labelled boxes in the first 60 frames of kerb-and-pole: left, top, right and bottom, as shares.
KERB_AND_POLE = {
    "left of the pole": (0.51, 0.6, 0.55, 0.95),
    "right of the pole": (0.68, 0.65, 0.78, 0.95),
    "the pole": (0.58, 0.3, 0.6, 0.9),
    "the road": (0.0, 0.4, 0.36, 1.0),
}


def left_out(data: RealData, folder: str) -> Sequence[Pair]:
    """The photos of a training set that the shipped recipe keeps back."""
    sources = read_recipe(shipped_recipe_folder()).sources
    kept = {
        pair.image for source in sources if source.folder == folder for pair in source.kept_pairs(data.folder)
    }
    return data.some([pair for pair in find_sets([data.folder / folder])[0].pairs if pair.image not in kept])


def called_path(model: Model, pairs: Sequence[Pair], level: int) -> tuple[float, float]:
    """The shares of the pixels at this mask level that the model, and the trivial answer, call path."""
    ours = fixed = total = 0
    for pair in pairs:
        is_it = cv2.resize(read_image(pair.mask)[..., 0], SCORED_PX, interpolation=cv2.INTER_NEAREST) == level
        ours += int(np.sum(is_it & found_path(model, read_image(pair.image))))
        fixed, total = fixed + int(np.sum(is_it & LOWER_MIDDLE)), total + int(np.sum(is_it))
    return share_of(ours, total), share_of(fixed, total)


def walking_pictures(clips: Sequence[Clip], labels: Collection[str] = WALKING_LABELS) -> Iterator[Picture]:
    for clip in clips:
        spans, due_s = [span for span in clip.spans if span.label in labels], 0.0
        with open_source(clip.path) as source:
            for frame in source:
                if frame.t_s >= due_s and any(span.from_s <= frame.t_s < span.to_s for span in spans):
                    due_s = frame.t_s + FRAME_GAP_S
                    yield frame.picture


def beside_the_pole(model: Model, clip: Path) -> dict[str, float]:
    with open_source(clip) as source:
        pictures = [frame.picture.copy() for frame, _ in zip(source, range(60), strict=False)]
    found = np.mean([found_path(model, picture) for picture in pictures], axis=0)
    boxes = {
        name: (np.array(box) * (SCORED_PX * 2)).round().astype(int) for name, box in KERB_AND_POLE.items()
    }
    return {name: found[top:bottom, left:right].mean() for name, (left, top, right, bottom) in boxes.items()}


def tables(data: RealData) -> Iterator[FigureTable]:
    model, rows = load_model(), []
    for title, pairs, level, target in (
        ("Road in `towns`", data.unseen("towns").pairs, ROAD_LEVEL, Target(at_most=0.08)),
        ("Stairs", left_out(data, "paths/partial/stairs"), STAIRS_LEVEL, Target(at_most=0.05)),
    ):
        ours, fixed = called_path(model, pairs, level)
        measure = f"{title} called path, in {len(pairs)} photos"
        rows.append([measure, target, target.judge(ours), f"{percent(fixed)} for the lower middle"])

    rooms = PathTally()
    for photo in map(Pair.read, left_out(data, "paths/train/rooms")):
        rooms.add(found_path(model, photo.picture), true_path(photo.mask))
    score, fixed_iou = rooms.score(), rooms.score_of_fixed(rooms.best_fixed_mask()).iou
    measure = f"Path IoU in {score.pictures} photos of rooms"
    target = Target(at_least=0.8, form="{:.3f}".format)
    rows.append([measure, target, target.judge(score.iou), f"{fixed_iou:.3f} for their best fixed mask"])

    paths = (read_still(model, picture).path for picture in walking_pictures(data.check()))
    reached = [bool((path[-1] >= 0.5).any()) for path in paths]
    measure = f"The path reaches the bottom of the view, in {len(reached)} frames of `check`"
    rows.append([measure, "", percent(share_of(sum(reached), len(reached))), "100% for any fixed mask"])

    shares = beside_the_pole(model, data.folder / "walks" / "kerb-and-pole.mp4")
    measure = f"Called path in `kerb-and-pole`: {'; '.join(shares)}"
    rows.append([measure, "", "; ".join(f"{share:.0%}" for share in shares.values()), ""])

    yield FigureTable("network", ("Measure", "Target", "Footwise", "Baseline"), rows)
