"""Figures for the two papers' methods that no footwise command gives. The argument is the data folder."""

import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
import onnx.utils
from scipy.stats import norm

from footwise.attention.gaze import SATURATION_DPS, GazeGains
from footwise.camera import Camera
from footwise.capture.resize import to_working_size
from footwise.records import Picture
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import Recipe
from footwise.vision.model import load_model, open_session, priority_map
from footwise_tools.export.model_file import replace_priority_heads
from footwise_tools.gaze.dataset.corpus import Reading, read_corpus
from footwise_tools.gaze.evaluation.cross_validation import cross_validate
from footwise_tools.gaze.evaluation.folds import make_folds
from footwise_tools.gaze.evaluation.gbvs import gbvs
from footwise_tools.gaze.evaluation.report import summary_lines
from footwise_tools.gaze.learning.device_method import DeviceMethod
from footwise_tools.gaze.learning.egomotion import fit_axis
from footwise_tools.gaze.learning.extraction import extract
from footwise_tools.gaze.learning.fitting import Lesson, fit
from footwise_tools.gaze.learning.method import KINDS
from footwise_tools.gaze.reference.method import ReferenceMethod
from footwise_tools.gaze.task_cache import TaskCache
from footwise_tools.recordings.discovery import find_sources, open_recording
from footwise_tools.recordings.manifest import Entry
from footwise_tools.tables import read_table

_GAZE_IN_WILD_WIDTH_DEG = 58.0
_MAX_OFFSET = 0.75  # of the picture's width; more is a tracking error


def cpu_ms(work: Callable[[], object], repeats: int) -> float:
    return 1000 * float(np.median(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1)))


def priority_only(content: bytes) -> Any:
    """A session of the two priority heads, since the reference finds no path."""
    names = ([f"{kind}/{part}" for kind in KINDS] for part in ("features", "probabilities"))
    heads = onnx.utils.Extractor(onnx.load_from_string(content)).extract_model(*names)
    return open_session(heads.SerializeToString(), "The priority heads")


def speed(data: Path, cache: TaskCache) -> None:
    """From a real 1280x960 frame to its priority map, on one core."""
    clip = data / "eye-trackers" / "neon-native"
    looks = read_corpus(find_sources([clip]), Reading(full_size=True), cache).looks[:4]
    device, reference, base = DeviceMethod(), ReferenceMethod(), load_model()
    small, large = (
        fit(method, next(extract(method, looks, [looks], "off", 0, cache)), Lesson())
        for method in (device, reference)
    )
    model = replace_priority_heads(
        base, small.foothold.head, small.boundary.head, device.model_info(base.info, small)
    )
    camera, alone, info = Camera.from_hfov(320, 240, 60), priority_only(model.content), model.info

    def priority_alone(frame: Picture) -> object:
        features = PictureFeatures(to_working_size(frame))
        cells = features.cells(info.boundary)
        feeds = {f"{kind}/features": features.table(getattr(info, kind)) for kind in KINDS}
        foothold, boundary = (answer[:, 1].reshape(cells.shape) for answer in alone.run(None, feeds))
        return priority_map(foothold, boundary, cells, info)

    timed: dict[str, tuple[Callable[[Picture], object], int]] = {
        "reference": (lambda frame: reference.describe(frame, camera).priority(large), 1),
        "gaze model, priority alone": (priority_alone, 30),
        "gaze model, with the path": (lambda frame: model.maps(to_working_size(frame)), 30),
        "shipped model, with the path": (lambda frame: base.maps(to_working_size(frame)), 30),
        "GBVS": (gbvs, 5),
    }
    frames = [look.picture() for look in looks] * 2
    assert frames[0].shape == (960, 1280, 3)
    # Taking turns keeps the ratios fair on a machine whose speed drifts.
    times_ms = np.array(
        [[cpu_ms(partial(work, frame), repeats) for work, repeats in timed.values()] for frame in frames]
    )
    for name, column in zip(timed, times_ms.T, strict=True):
        low, middle, high = np.percentile(times_ms[:, 0] / column, (0, 50, 100))
        print(f"{name}: {np.median(column):.1f} ms, {middle:.0f} times faster ({low:.0f} to {high:.0f})")


def marker(data: Path, cache: TaskCache) -> None:
    """How far imported gaze lies from the red dots that Pupil Player drew."""
    recording, camera = open_recording(data / "eye-trackers" / "pupil-player", Entry())
    (video,) = recording.videos
    gaze, misses_px, centre_misses_px = recording.gaze.at(video.t_s), [], []
    for index, picture in video.pictures():
        blue, green, red = np.moveaxis(picture[300:700, 300:800].astype(int), 2, 0)  # on the screen in view
        dots = np.argwhere((red > 190) & (green < 70) & (blue < 130))[:, ::-1] + 300
        if len(dots):
            misses_px.append(np.linalg.norm(np.median(dots, axis=0) - gaze[index]))
            centre_misses_px.append(np.linalg.norm(np.median(dots, axis=0) - (camera.cx_px, camera.cy_px)))
    print(f"marker found in {len(misses_px)} of {len(gaze)} frames; median, 90th percentile and worst miss:")
    print(
        f"  gaze {np.percentile(misses_px, (50, 90, 100)).round(1)} px,",
        f"centre {np.percentile(centre_misses_px, (50, 90, 100)).round(1)} px",
    )


def rotation(data: Path, cache: TaskCache) -> None:
    """The sideways rotation model, fitted on one half of each table and tested on the other."""
    for path in sorted((data / "head-and-gaze").glob("*.csv")):
        table = read_table(path, ["gaze_dx_norm", "wy_dps"])
        kept = np.abs(table.numbers("gaze_dx_norm")) <= _MAX_OFFSET
        gaze_deg, rate_dps = (
            table.numbers("gaze_dx_norm")[kept] * _GAZE_IN_WILD_WIDTH_DEG,
            table.numbers("wy_dps")[kept],
        )
        halves = np.array_split(np.arange(len(gaze_deg)), 2)
        for name, (train, test) in (("first", halves), ("second", halves[::-1])):
            gain, width = fit_axis(rate_dps[train], gaze_deg[train], GazeGains().yaw_deg)
            lead_deg = gain * np.clip(rate_dps[test] / SATURATION_DPS, -1, 1)
            models = {
                "rotation": (lead_deg, width),
                "centre": (0 * lead_deg, np.sqrt(np.mean(gaze_deg[train] ** 2))),
            }
            print(
                f"{path.stem}, fitted on the {name} {len(train)}: gain {gain:.1f}, width {width:.1f} degrees"
            )
            for model, (centre_deg, spread_deg) in models.items():
                errors_deg = gaze_deg[test] - centre_deg
                bits = norm.logpdf(errors_deg, 0, spread_deg).mean() / np.log(2)
                print(f"  {model}: RMS error {np.sqrt(np.mean(errors_deg**2)):.2f} degrees, {bits:.3f} bits")


def shipped_features(data: Path, cache: TaskCache) -> None:
    """The features of the shipped priority heads, trained on fixations in place of outlines."""
    looks, info = (
        read_corpus(find_sources([data / "fixations" / "scenes"]), Reading(), cache).looks,
        load_model().info,
    )
    names = tuple(dict.fromkeys(info.foothold.features + info.boundary.features))
    method = DeviceMethod(
        Recipe(features=names, width_px=info.foothold.width_px, cell_px=info.foothold.cell_px)
    )
    print(
        *summary_lines(
            cross_validate(
                looks, make_folds(looks, "fifth"), "the test split", [method], Lesson(), cache
            ).findings
        ),
        sep="\n",
    )


FIGURES = {"speed": speed, "marker": marker, "rotation": rotation, "shipped-features": shipped_features}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("figure", type=click.Choice(list(FIGURES)))
def main(data: Path, figure: str) -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as cache:
        FIGURES[figure](data, TaskCache.open(Path(cache), 1))


if __name__ == "__main__":
    main()
