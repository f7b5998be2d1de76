"""Runs a log's pictures through the core again."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from footwise.camera import Camera
from footwise.capture.lens import camera_for
from footwise.core import Core
from footwise.cues import Mode, Talk
from footwise.errors import LogError, RouteError
from footwise.fieldlog.entry import decode_entry, encode_entry
from footwise.fieldlog.packer import decode_jpeg, entry_of
from footwise.fieldlog.reader import WalkReader
from footwise.fieldlog.schema import CoreStart, Lens, LoggedMaps, Photo, Step
from footwise.records import Frame, Picture, Result
from footwise.routes.file import TaughtRoute, read_route
from footwise.routes.landmarks import Landmarks, prepare_route
from footwise.settings import Settings, load_settings
from footwise.vision.model import Model

_MOST_STEPS_AHEAD = 6000  # of their pictures, which a mark or a stalled disk writes late
_NEW_CORE_AFTER_S = 2.0  # of missing pictures: what the old one remembered would be wrong by then

Chosen = TypeVar("Chosen", bound=Enum)
_REPLAYED_TABLES = ("wearer", "guidance", "sound")


@dataclass(frozen=True, slots=True)
class Rerun:
    picture: Picture
    camera: Camera
    result: Result
    step: Step
    exact: bool  # whether the core has had every frame that the logged one had


@dataclass(frozen=True, slots=True)
class Replayed:
    logged: Step
    lens: Lens | None
    maps: LoggedMaps | None
    rerun: Rerun | None  # None for a frame with no picture


class Replay:
    def __init__(
        self, walk: WalkReader, model: Model, changes: dict[str, Any], routes: Sequence[Path] = ()
    ) -> None:
        """`routes` are the files among which to look for those that the walk followed."""
        self._route_paths = routes
        self._route: Landmarks | None = None
        self.walk, self._model, self._changes = walk, model, changes
        self.header = walk.find_header()
        self.cores: dict[int, CoreStart | None] = {}
        self._core: tuple[Core, Camera] | None = None
        self._last: Step | None = None
        self._exact = True

    def __iter__(self) -> Iterator[Replayed]:
        for step, maps, photo in self._joined():
            if step.core not in self.cores:
                self.cores[step.core] = self.walk.find_core(step.core)
            start = self.cores[step.core]
            rerun = self._rerun(start, step, photo) if start and photo else None
            yield Replayed(step, start.camera if start else None, maps, rerun)

    def changes_since(self) -> Iterator[str]:
        """What, besides the settings, may explain a difference. Call after the replay."""
        models = {(start.model_name, start.model_sha256) for start in self.cores.values() if start}
        for name, sha256 in sorted(models):
            if sha256 != self._model.sha256:
                now = f"{self._model.name} ({self._model.sha256[:8]})"
                yield f"Logged with the model {name} ({sha256[:8]}); replayed with {now}."
        if self.header and self.header.version != version("footwise"):
            yield f"Logged by Footwise {self.header.version}; replayed by {version('footwise')}."

    def _joined(self) -> Iterator[tuple[Step, LoggedMaps | None, Photo | None]]:
        waiting: OrderedDict[tuple[int, int], tuple[Step, LoggedMaps | None]] = OrderedDict()
        maps = None
        for record in self.walk.records(photos=True):
            if isinstance(record, Step):
                waiting[record.core, record.index] = record, maps
                if len(waiting) > _MOST_STEPS_AHEAD:
                    yield *waiting.popitem(last=False)[1], None
            elif isinstance(record, Photo):
                while (own := (record.core, record.index)) in waiting:
                    key, oldest = waiting.popitem(last=False)
                    yield *oldest, record if key == own else None
            elif isinstance(record, LoggedMaps):
                maps = record
            elif isinstance(record, CoreStart):
                self.cores[record.core] = record
        yield from ((*rest, None) for rest in waiting.values())

    def _rerun(self, start: CoreStart, step: Step, photo: Photo) -> Rerun:
        last, self._last = self._last, step
        if self._core is None or last is None or last.core != step.core:
            is_lossless = start.settings.get("log", {}).get("pictures") == "walk"
            self._core, self._exact = self._new_core(start), step.index == 0 and is_lossless
        elif step.index != last.index + 1:
            self._exact = False
            if step.t_s - last.t_s > _NEW_CORE_AFTER_S:
                self._core = self._new_core(start)
        core, camera = self._core
        frame = replace(_frame_of(step, photo), route=self._followed(step.route, camera))
        result = core.step(frame)
        as_logged = decode_entry(encode_entry(entry_of(frame, result, step.core, step.index))).step()
        return Rerun(frame.picture, camera, result, as_logged, self._exact)

    def _followed(self, digest: str | None, camera: Camera) -> Landmarks | None:
        if digest is None:
            return None
        if self._route is None or self._route.digest != digest:
            self._route = prepare_route(self._find_route(digest), self._model, camera)
        return self._route

    def _find_route(self, digest: str) -> TaughtRoute:
        for path in self._route_paths:
            with suppress(RouteError):
                if (route := read_route(path)).digest() == digest:
                    return route
        raise LogError(
            f"{self.walk.name} followed a route that is not installed here; give its file with --route."
        )

    def _new_core(self, start: CoreStart) -> tuple[Core, Camera]:
        self._route = None
        settings = restore_settings(start.settings, self._changes)
        logged = Camera(**msgspec.structs.asdict(start.camera))
        camera = logged
        if settings.camera.hfov_deg is not None or settings.camera.lens is not None:
            camera = camera_for(logged.width_px, logged.height_px, settings.camera)
        return Core(camera, settings, self._model), camera


def _frame_of(step: Step, photo: Photo) -> Frame:
    mode, talk = _chosen(Mode, step.mode), _chosen(Talk, step.talk)
    picture, t_s = decode_jpeg(photo.data), step.t_s if step.file_s is None else step.file_s
    return Frame(picture, t_s, step.gyro_dps, mode, step.scene_interval_s, talk, step.acknowledges, step.asks)


def _chosen(kind: type[Chosen], name: str) -> Chosen:
    try:
        return kind(name)
    except ValueError as error:
        raise LogError(
            f"This log uses the {kind.__name__.lower()} {name!r}; install a newer Footwise to replay it."
        ) from error


def read_changes(config: Path | None) -> dict[str, Any]:
    """Only the keys that the file sets, so that the rest stay as they were on the walk."""
    if config is None:
        return {}
    load_settings(config)
    changes: dict[str, Any] = msgspec.toml.decode(config.read_text(encoding="utf-8-sig"))
    return changes


def restore_settings(stored: dict[str, Any], changes: dict[str, Any]) -> Settings:
    """A key that the log lacks takes its default, and one that this version lacks is passed over."""
    defaults, tables = Settings(), {}
    for name in _REPLAYED_TABLES:
        known = getattr(defaults, name).__struct_fields__
        table = {key: value for key, value in stored.get(name, {}).items() if key in known}
        tables[name] = table | changes.get(name, {})
    try:
        return msgspec.convert(tables | {"camera": changes.get("camera", {})}, Settings)
    except msgspec.ValidationError as error:
        raise LogError(
            f"A logged setting is not valid in this version ({error}); set it with --config."
        ) from error
