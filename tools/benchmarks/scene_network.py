"""The scene network on real pictures new to it: what it wrongly calls path, and its speed."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2
import numpy as np

from footwise.capture.images import read_image
from footwise.capture.sources import open_source
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.vision.model import Model, load_model, open_session
from footwise.vision.network import INPUT, network_input
from footwise.vision.scene import read_still
from footwise_tools.bench.yardstick import yardstick_in
from footwise_tools.network.recipe import read_recipe, shipped_recipe_folder
from footwise_tools.outlines.dataset import Pair, find_sets
from footwise_tools.outlines.scores import SCORED_PX, Marking, found_path, true_path
from footwise_tools.walks.clips import find_clips
from footwise_tools.walks.spans import WALKING_LABELS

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


def left_out(data: Path, folder: str) -> list[Pair]:
    source = next(
        source for source in read_recipe(shipped_recipe_folder()).sources if source.folder == folder
    )
    kept = {pair.image for pair in source.kept_pairs(data)}
    return [pair for pair in find_sets([data / folder])[0].pairs if pair.image not in kept]


def called_path(model: Model, pairs: Sequence[Pair], level: int) -> str:
    marked = fixed = total = 0
    for pair in pairs:
        is_it = cv2.resize(read_image(pair.mask)[..., 0], SCORED_PX, interpolation=cv2.INTER_NEAREST) == level
        marked += int(np.sum(is_it & found_path(model, read_image(pair.image))))
        fixed, total = fixed + int(np.sum(is_it & LOWER_MIDDLE)), total + int(np.sum(is_it))
    return (
        f"{marked / total:.1%} in {len(pairs)} photos; the lower middle of the picture, {fixed / total:.1%}"
    )


def on_rooms(model: Model, pairs: Sequence[Pair]) -> str:
    marking = Marking()
    for photo in map(Pair.read, pairs):
        marking.add(found_path(model, photo.picture), true_path(photo.mask))
    ours, fixed = marking.score(), marking.score_of_fixed(marking.best_fixed_mask())
    return f"IoU {ours.iou:.3f} in {len(pairs)} photos; their best fixed mask, {fixed.iou:.3f}"


def walking_pictures(folder: Path) -> Iterator[Picture]:
    for clip in find_clips([folder]):
        spans, due_s = [span for span in clip.spans if span.label in WALKING_LABELS], 0.0
        with open_source(clip.path) as source:
            for frame in source:
                if frame.t_s >= due_s and any(span.from_s <= frame.t_s < span.to_s for span in spans):
                    due_s = frame.t_s + FRAME_GAP_S
                    yield frame.picture.copy()


def beside_the_pole(model: Model, clip: Path) -> str:
    with open_source(clip) as source:
        pictures = [frame.picture.copy() for frame, _ in zip(source, range(60), strict=False)]
    found = np.mean([found_path(model, picture) for picture in pictures], axis=0)
    boxes = {
        name: (np.array(box) * (SCORED_PX * 2)).round().astype(int) for name, box in KERB_AND_POLE.items()
    }
    return ", ".join(f"{name} {found[t:b, left:r].mean():.0%}" for name, (left, t, r, b) in boxes.items())


def speed(model: Model, pictures: Sequence[Picture], yardstick: Path) -> str:
    """The whole graph runs, with one row for each priority head. Scaling the picture is counted."""
    session, ours_s, saliency_s = open_session(model.content, model.name), 0.0, 0.0
    idle = {each.name: np.zeros((1, each.shape[1]), np.float32) for each in session.get_inputs()}
    with yardstick_in(yardstick) as time_s:
        for shape in {picture.shape for picture in pictures}:
            alike = [picture for picture in pictures if picture.shape == shape]
            for some in (alike[at : at + 20] for at in range(0, len(alike), 20)):
                began_s = time.process_time()
                for picture in some:
                    session.run(None, idle | {INPUT: network_input(picture)})
                ours_s, saliency_s = ours_s + time.process_time() - began_s, saliency_s + time_s(some)
    return f"{1000 * ours_s / len(pictures):.2f} ms, which is 1/{saliency_s / ours_s:.1f} of saliency's time"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "model_path", type=click.Path(path_type=Path))
@click.option("--yardstick", type=click.Path(path_type=Path), help="A Python that has opencv-contrib.")
def main(data: Path, model_path: Path | None, yardstick: Path | None) -> None:
    cv2.setNumThreads(1)
    model, towns = load_model(model_path), find_sets([data / "paths/unseen/towns"])[0].pairs
    click.echo(f"Road in towns called path: {called_path(model, towns, ROAD_LEVEL)}.")
    click.echo(
        f"Stairs called path: {called_path(model, left_out(data, 'paths/partial/stairs'), STAIRS_LEVEL)}."
    )
    click.echo(f"Rooms: {on_rooms(model, left_out(data, 'paths/train/rooms'))}.")
    click.echo(f"Called path on kerb-and-pole: {beside_the_pole(model, data / 'walks/kerb-and-pole.mp4')}.")
    pictures = [to_working_size(picture) for picture in walking_pictures(data / "streets/check")]
    reached = np.mean([(read_still(model, picture).path[-1] >= 0.5).any() for picture in pictures])
    click.echo(f"The path reaches the bottom of the view in {reached:.1%} of {len(pictures)} street frames.")
    if yardstick:
        click.echo(f"The network takes {speed(model, pictures, yardstick)}.")


if __name__ == "__main__":
    main()
