"""A route from a video, a folder of pictures or a log with pictures."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from footwise.camera import Camera
from footwise.capture.lens import camera_for
from footwise.capture.sources import open_source
from footwise.core import Ablation, Core
from footwise.cues import Mode
from footwise.errors import LogError, RouteError
from footwise.fieldlog.packer import decode_jpeg
from footwise.fieldlog.reader import WalkReader, find_walks
from footwise.fieldlog.schema import Bookmark, Photo
from footwise.records import Frame
from footwise.routes.file import LEAST_VIEWS, MAX_NOTES, RouteView, TaughtRoute, waypoint
from footwise.routes.teacher import RouteTeacher
from footwise.settings import Settings
from footwise.vision.model import Model
from footwise_tools.common.progress import progress
from footwise_tools.trying.route.notes import read_notes

LEAST_FPS = 0.9
_LEAST_GAP_S = 0.055  # tracking needs no more than 15 frames a second
_LATE_NOTE_S = 2.0  # a player rounds a film's length up
_ONLY_MOTION = Ablation(priority=True, gaze=True, parallax=True, difficulty=True)


def teach_route(
    source: Path, name: str, notes_path: Path | None, fps: float | None, settings: Settings, model: Model
) -> TaughtRoute:
    notes, film = read_notes(notes_path) if notes_path else [], _Film()
    if walk := _logged_walk(source):
        if fps:
            raise RouteError("A log has its own times; leave out --fps.")
        camera, start_s = _logged_camera(walk, settings), walk.find_start_s()
        timed = ((max(photo.t_s - start_s, 0.0), photo.data) for photo in _photos(walk))
        logged = (Frame(decode_jpeg(jpeg), t_s) for t_s, jpeg in timed if film.wants(t_s))
        views = teach_frames(logged, camera, model, settings)
        marks_s = [max(one.t_s - start_s, 0) for one in walk.records() if isinstance(one, Bookmark)]
        notes += [waypoint(t_s, number) for number, t_s in enumerate(marks_s[: MAX_NOTES - len(notes)], 1)]
    else:
        if source.is_dir() and fps is None:
            raise RouteError(f"Give --fps for {source}: how many of its pictures were taken in each second.")
        with open_source(source.absolute(), settings.camera, fps) as frames:
            if frames.live:
                raise RouteError("A route is taught from a file. The wearable records one with its buttons.")
            if frames.fps < LEAST_FPS:
                raise RouteError(f"{source} has under 1 frame a second, which is too few to teach a route.")
            wanted = (frames.frame(t_s, picture) for t_s, picture in frames.pictures() if film.wants(t_s))
            views = teach_frames(progress(wanted, "Frames read"), frames.camera, model, settings)
    if len(views) < LEAST_VIEWS:
        raise RouteError(
            f"{source} shows less than a few steps of walking in good light; film the whole way."
        )
    if notes_path and (last_s := max(note.t_s for note in notes)) > film.last_s + _LATE_NOTE_S:
        raise RouteError(
            f"{notes_path} has a note at {last_s:g} s, but the film ends at {film.last_s:.0f} s; "
            "give times from its start."
        )
    return TaughtRoute(name, views, tuple(sorted(notes, key=lambda note: note.t_s)))


def teach_frames(
    frames: Iterable[Frame], camera: Camera, model: Model, settings: Settings | None = None
) -> tuple[RouteView, ...]:
    core, teacher = Core(camera, settings, model, _ONLY_MOTION), RouteTeacher()
    views = [
        teacher.add(core.step(replace(frame, mode=Mode.HAZARDS)).motion, core.sighting) for frame in frames
    ]
    return tuple(filter(None, [*views, teacher.finish()]))


class _Film:
    """Thins the frames, and remembers how long the film was."""

    def __init__(self) -> None:
        self.last_s = -math.inf

    def wants(self, t_s: float) -> bool:
        is_due = t_s - self.last_s >= _LEAST_GAP_S
        self.last_s = t_s if is_due else self.last_s
        return is_due


def _logged_walk(source: Path) -> WalkReader | None:
    walks = []
    with suppress(LogError):
        walks = find_walks(source)
    if len(walks) > 1:
        raise RouteError(f"{source} holds {len(walks)} walks; name one, such as {walks[-1].path}.")
    return walks[0] if walks else None


def _photos(walk: WalkReader) -> Iterator[Photo]:
    return (record for record in walk.records(photos=True) if isinstance(record, Photo))


def _logged_camera(walk: WalkReader, settings: Settings) -> Camera:
    first = next(_photos(walk), None)
    if first is None or (start := walk.find_core(first.core)) is None:
        raise RouteError(f'{walk.path} holds no pictures; log the walk with pictures = "walk".')
    logged = Camera(**msgspec.structs.asdict(start.camera))
    return camera_for(logged.width_px, logged.height_px, settings.camera, logged)
