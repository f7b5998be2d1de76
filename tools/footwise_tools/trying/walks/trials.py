"""A trial is one way of showing a clip to the aid. One decoding of the clip serves all of its trials."""

import math
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from footwise.camera import Camera
from footwise.capture.source import FrameSource
from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.cues import Mode
from footwise.guidance.risk import RiskModel
from footwise.records import Frame, Picture, Result
from footwise.resize import to_size
from footwise.routes.landmarks import Landmarks
from footwise.routes.loading import load_route
from footwise.settings import Settings
from footwise.vision.model import Model


@dataclass(frozen=True, eq=False)
class Trial:
    """The clip as it was filmed. Subclasses change the picture, or what the aid is told."""

    name: str
    from_s: float = 0.0
    to_s: float = math.inf
    mode: Mode = field(default=Mode.WALK, kw_only=True)

    def settings(self, given: Settings) -> Settings:
        return given

    def camera(self, given: Camera) -> Camera:
        """What the aid is told, at its working size."""
        return given

    def view(self, t_s: float, picture: Picture, given: Camera) -> Picture | None:
        """What the aid is shown, at any size. None drops the frame."""
        return picture


@dataclass(frozen=True, eq=False)
class WideWearer(Trial):
    """So wide that whatever passed near the filmer is in the way."""

    width_m: float = 1.5

    def settings(self, given: Settings) -> Settings:
        return replace(given, wearer=replace(given.wearer, width_m=self.width_m))


def run_trials(
    path: Path,
    trials: Sequence[Trial],
    settings: Settings,
    model: Model,
    reads_ahead: bool = False,
    route: Path | None = None,
    risk: RiskModel | None = None,
) -> Iterator[tuple[Trial, Picture, Camera, Result]]:
    """Each frame of each trial, in time order. Every trial has a core of its own."""
    cores: dict[Trial, tuple[Core, Camera, Landmarks | None]] = {}
    with open_source(path, settings.camera) as source, closing(_read_ahead(source)) as ahead:
        for t_s, picture in ahead if reads_ahead else source.pictures():
            for trial in trials:
                if t_s > trial.to_s:
                    cores.pop(trial, None)
                elif t_s >= trial.from_s and (view := trial.view(t_s, picture, source.camera)) is not None:
                    if trial not in cores:
                        camera = trial.camera(source.camera)
                        landmarks = load_route(route, camera, model) if route else None
                        core = Core(camera, trial.settings(settings), model, risk=risk)
                        cores[trial] = core, camera, landmarks
                    core, camera, landmarks = cores[trial]
                    shown = to_size(view, camera.width_px, camera.height_px)
                    frame = Frame(shown, t_s, mode=trial.mode, route=landmarks)
                    yield trial, view, camera, core.step(frame)


def _read_ahead(source: FrameSource) -> Generator[tuple[float, Picture], None, None]:
    """Decodes the next picture on another core. A phone's video takes as long to decode as to judge."""
    pictures = source.pictures()
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, pictures, None)
        while timed := coming.result():
            coming = reader.submit(next, pictures, None)
            yield timed
