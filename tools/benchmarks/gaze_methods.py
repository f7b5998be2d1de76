"""Figures for the two papers' methods that no footwise command gives. DATA is the folder of real data."""

import time
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np

from footwise import Camera, Core, Frame, load_model, open_source
from footwise.attention.gaze import SATURATION_DPS, GazeGains
from footwise.capture.images import list_images, read_image
from footwise.records import Picture, Scene
from footwise.vision import network
from footwise.vision.model import Maps, Model, open_session
from footwise_tools.export.model_file import network_of
from footwise_tools.gaze.dataset.looks import Floats, grid_on_plane
from footwise_tools.gaze.evaluation.cross_validation import cross_validate
from footwise_tools.gaze.evaluation.folds import Fold, grouped
from footwise_tools.gaze.evaluation.report import detail_lines, summary_lines
from footwise_tools.gaze.learning.device_method import DeviceMethod
from footwise_tools.gaze.learning.egomotion import fit_axis
from footwise_tools.gaze.learning.fitting import Lesson
from footwise_tools.gaze.recipe import read_gaze, read_turns
from footwise_tools.gaze.task_cache import TaskCache
from footwise_tools.network.recipe import read_recipe, shipped_recipe_folder
from footwise_tools.recordings.discovery import open_recording
from footwise_tools.recordings.manifest import ManifestEntry

_CAMERA = Camera.from_hfov(320, 240, 65)
_PHOTO_HFOV_DEG = 100.0  # wide enough to turn the camera inside it
_SWING_DEG, _SWING_PERIOD_S, _FPS = 12.0, 3.0, 30
_GAZE_IN_WILD_WIDTH_DEG = 58.0


def left_out(data: Path) -> None:
    """The shipped recipe without each head-worn clip in turn, tested on that clip."""
    cache = TaskCache.open(jobs=1)
    gaze = read_gaze(read_recipe(shipped_recipe_folder()).gaze, data, cache, with_foci=True)
    clips = grouped([look for look in gaze.looks if not look.is_still], lambda look: look.labels.recording)
    folds = [
        Fold(name, [look for look in gaze.looks if look.labels.recording != name], own)
        for name, own in clips.items()
    ]
    method = DeviceMethod.beside(network_of(load_model()))
    findings = cross_validate(
        gaze.looks, folds, "each clip is left out in turn", [method], Lesson(), cache, turns=gaze.turns
    ).findings
    print(*summary_lines(findings), *detail_lines(findings), *findings.egomotion_gains.items(), sep="\n")


def turned_photos(data: Path) -> None:
    """How well predicted gaze follows the rate of turn, on ten photos of the test split."""
    model, t_s = load_model(), np.arange(2 * _SWING_PERIOD_S * _FPS) / _FPS
    phase = 2 * np.pi * t_s / _SWING_PERIOD_S
    correlations = []
    for file in list_images(data / "fixations" / "scenes" / "images")[::50]:
        core, pictures = Core(_CAMERA, model=model), _turned(read_image(file), _SWING_DEG * np.sin(phase))
        gazes = [core.step(Frame(*frame)).gaze for frame in zip(pictures, t_s.tolist(), strict=True)]
        pairs = [(gaze[0], rate) for gaze, rate in zip(gazes, np.cos(phase), strict=True) if gaze]
        correlations.append(np.corrcoef(np.transpose(pairs))[0, 1])
    print(f"mean r {np.mean(correlations):.2f}, of", np.sort(correlations).round(2))


def _turned(photo: Picture, yaws_deg: Floats) -> Iterator[Picture]:
    lens = Camera.from_hfov(photo.shape[1], photo.shape[0], _PHOTO_HFOV_DEG)
    right, down = grid_on_plane((_CAMERA.height_px, _CAMERA.width_px), _CAMERA).T
    for yaw in np.radians(yaws_deg):
        ahead = np.cos(yaw) - right * np.sin(yaw)
        plane = np.column_stack([(right * np.cos(yaw) + np.sin(yaw)) / ahead, down / ahead])
        x, y = lens.to_pixels(plane).T.astype(np.float32).reshape(2, _CAMERA.height_px, -1)
        yield np.asarray(cv2.remap(photo, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), np.uint8)


class _TimedModel(Model):
    """Keeps what each pass costs beyond the network alone, which it also runs, first and last by turns."""

    def __init__(self, model: Model) -> None:
        self._alone = open_session(network_of(model).SerializeToString(), "The scene network")
        self.extra_s: dict[bool, list[float]] = {False: [], True: []}  # by whether the maps were kept
        super().__init__(model.content)
        self.extra_s[False].clear()

    def maps(self, picture: Picture, kept: Scene | None = None) -> Maps | None:
        costs_s = self.extra_s[kept is not None]
        is_first = len(costs_s) % 2
        alone_s = self._network_s(picture) if is_first else 0.0
        start_s = time.thread_time()
        maps = super().maps(picture, kept)
        whole_s = time.thread_time() - start_s
        costs_s.append(whole_s - (alone_s if is_first else self._network_s(picture)))
        return maps

    def _network_s(self, picture: Picture) -> float:
        start_s = time.thread_time()
        network.horizon_of(self._alone.run(None, {network.INPUT: network.network_input(picture)})[1])
        return time.thread_time() - start_s


def speed(data: Path) -> None:
    """The priority heads' share of the loop, on every tenth street clip."""
    model, walked_s = _TimedModel(load_model()), 0.0
    for clip in sorted((data / "streets" / "learn").glob("*.mp4"))[::10]:
        with open_source(str(clip)) as source:
            core = Core(source.camera, model=model)
            walked_s += max(core.step(frame).t_s for frame in source)
    for is_kept, costs_s in model.extra_s.items():
        print(
            f"maps {'kept' if is_kept else 'made'}: {len(costs_s)} passes, {1000 * np.mean(costs_s):.2f} ms"
        )
    print(f"{1000 * sum(map(sum, model.extra_s.values())) / (walked_s * _FPS):.3f} ms a frame at {_FPS} fps")


def marker(data: Path) -> None:
    """How far imported gaze lies from the red dots that Pupil Player drew."""
    recording, camera = open_recording(data / "eye-trackers" / "pupil-player", ManifestEntry())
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


def rotation(data: Path) -> None:
    """The sideways rotation model, fitted on one half of each table and tested on the other."""
    for path in sorted((data / "head-and-gaze").glob("*.csv")):
        halves = np.array_split(read_turns(path, _GAZE_IN_WILD_WIDTH_DEG), 2)
        for train, test in (halves, halves[::-1]):
            gain_deg = fit_axis(train[:, 0], train[:, 1], GazeGains().yaw_deg)[0]
            errors_deg = test[:, 1] - gain_deg * np.clip(test[:, 0] / SATURATION_DPS, -1, 1)
            rms_deg = np.sqrt(np.mean(np.square([errors_deg, test[:, 1]]), axis=1))
            print(f"{path.stem}: gain {gain_deg:.0f}; RMS error {rms_deg[0]:.2f}, centre {rms_deg[1]:.2f}")


FIGURES = {
    figure.__name__.replace("_", "-"): figure for figure in (left_out, turned_photos, speed, marker, rotation)
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("figure", type=click.Choice(list(FIGURES)))
def main(data: Path, figure: str) -> None:
    cv2.setNumThreads(1)
    FIGURES[figure](data)


if __name__ == "__main__":
    main()
