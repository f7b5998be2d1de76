"""Telling film of a route from the other things that `footwise train` is given."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from footwise.errors import DataError, LogError
from footwise.fieldlog.reader import find_walks
from footwise_tools.outlines.dataset import holds_outlines
from footwise_tools.recordings.discovery import recordings_under
from footwise_tools.recordings.manifest import manifest_in
from footwise_tools.recordings.mapped import holds_gaze, table_for
from footwise_tools.text.names import folded
from footwise_tools.walks.clips import videos_with_tables
from footwise_tools.walks.spans import holds_spans


def route_films(paths: Sequence[Path]) -> list[Path]:
    """The videos and logged walks at or under the paths. There are none if any path offers gaze."""
    if any(map(_offers_gaze, filter(Path.exists, paths))):
        return []
    others = [path for path in paths if not holds_outlines(path)]
    videos = videos_with_tables(others)
    films = [*videos, *{walk.resolve(): walk for path in others for walk in _logged_walks(path)}.values()]
    used = [path.resolve() for path in (*films, *videos.values()) if path]  # a shell's * brings tables along
    for path in paths if films else ():
        if not path.exists():
            raise DataError(f"{path} does not exist; check the name.")
        if not any(one.is_relative_to(path.resolve()) for one in used):
            raise DataError(f"{path} is no film of a route, as {films[0]} is; train on one kind at a time.")
    return films


def _offers_gaze(path: Path) -> bool:
    recordings = list(recordings_under(path)) if path.is_dir() else list(videos_with_tables([path]))
    return any(recording.is_dir() or _has_gaze_beside(recording) for recording in recordings)


def _has_gaze_beside(video: Path) -> bool:
    """A table with the video's name is meant for it, so one that is not spans is gaze, if perhaps broken."""
    table = table_for(video)
    if table is None or holds_spans(table):
        return bool(manifest_in(video.parent))
    return folded(table.stem) == folded(video.stem) or holds_gaze(table) or bool(manifest_in(video.parent))


def _logged_walks(path: Path) -> list[Path]:
    with suppress(LogError):
        return [walk.path for walk in find_walks(path)]
    return []
