"""Finding the videos to score, with their spans and what a clips.csv says of them."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from natsort import natsorted

from footwise.errors import DataError
from footwise_tools.files.tables import plain, read_table
from footwise_tools.outlines.dataset import holds_outlines
from footwise_tools.recordings.discovery import recordings_under
from footwise_tools.recordings.manifest import manifest_in
from footwise_tools.recordings.mapped import table_for, tables_in
from footwise_tools.recordings.video import VIDEO_SUFFIXES, videos_in
from footwise_tools.text.names import folded
from footwise_tools.text.wording import printable
from footwise_tools.walks.spans import Span, holds_spans, read_spans

_MAX_DEPTH = 4
_ROAD_SIGNS = {"left": -1, "right": 1, "": 0, "none": 0, "both": 0}
_HFOV_RANGE_DEG = (20, 160)


@dataclass(frozen=True, slots=True)
class Clip:
    path: Path
    spans: tuple[Span, ...] = ()
    has_table: bool = False
    road_sign: int = 0  # 1 if the road is on the right, -1 on the left, 0 if neither is known
    hfov_deg: float | None = None  # the truth, where someone has estimated it; the aid is never told
    number: int | None = None  # stands for its name in results

    @property
    def name(self) -> str:
        return printable(self.path.stem)

    @property
    def label(self) -> str:
        return self.name if self.number is None else f"clip {self.number}"

    @property
    def full_label(self) -> str:
        return self.full_name if self.number is None else self.label

    @property
    def full_name(self) -> str:
        return printable(str(self.path))


def videos_with_tables(paths: Sequence[Path]) -> dict[Path, Path | None]:
    """Every video at or under the paths, once, with its table."""
    videos = {video.resolve(): video for path in paths for video in _videos_under(path)}
    return {video: _table_of(video) for video in videos.values()}


def holds_walks(path: Path) -> bool:
    return any(table and holds_spans(table) for table in videos_with_tables([path]).values())


def holds_bare_videos(path: Path) -> bool:
    """Whether it is a video, or a folder of them, with nothing that could give spans, gaze or outlines."""
    if path.is_dir():
        return any(_videos_under(path)) and not (holds_outlines(path) or any(recordings_under(path)))
    return any(_videos_under(path)) and not (table_for(path) or manifest_in(path.parent))


def find_clips(paths: Sequence[Path], keep_names: bool = False) -> list[Clip]:
    """A video with no table has no spans. Every table is read now, so that a fault costs no waiting."""
    for path in paths:
        if not path.exists():
            raise DataError(f"{path} does not exist; check the name.")
    videos = videos_with_tables(paths)
    for path in paths:  # a shell's * brings the tables along
        if not videos or (path.is_dir() and not any(_videos_under(path))):
            raise DataError(f"{path} holds no video of a walk; score one kind of data at a time.")
    facts = cache(_facts_for)
    clips = []
    for number, (video, table) in enumerate(videos.items(), 1):
        road_sign, hfov_deg = facts(video.parent).get(folded(video.stem), (0, None))
        spans = read_spans(table) if table else ()
        clips.append(Clip(video, spans, bool(table), road_sign, hfov_deg, None if keep_names else number))
    return clips


def _table_of(video: Path) -> Path | None:
    """The one with its name (spans before a transcript or gaze), or the only spans beside the only video."""
    named = [table for table in tables_in(video.parent) if folded(table.stem) == folded(video.stem)]
    candidates = named or list(filter(None, [table_for(video)]))
    return next(filter(holds_spans, candidates), named[0] if named else None)


def _videos_under(path: Path, depth: int = _MAX_DEPTH) -> Iterator[Path]:
    if path.is_file() and path.suffix.lower() in VIDEO_SUFFIXES:
        yield path
    elif path.is_dir() and os.access(path, os.R_OK):
        yield from videos_in(path)
        for child in natsorted(path.iterdir()) if depth else ():
            if child.is_dir() and not child.name.startswith((".", "__MACOSX")):
                yield from _videos_under(child, depth - 1)


def _facts_for(folder: Path) -> dict[str, tuple[int, float | None]]:
    """Each clip's road sign and field of view, from a clips.csv in the folder or in the one above."""
    folder = folder.resolve()
    path = next((path for near in (folder, folder.parent) for path in near.glob("[Cc]lips.csv")), None)
    if path is None:
        return {}
    table = read_table(path, ["clip"], ["road_side", "hfov_deg"], typed=True)
    facts: dict[str, tuple[int, float | None]] = {}
    columns = table.text("clip"), table.text("road_side"), table.numbers("hfov_deg").tolist()
    for row, (name, side, hfov_deg) in enumerate(zip(*columns, strict=True)):
        if plain(side) not in _ROAD_SIGNS:
            raise table.error(row, f"'{printable(side[:40])}' is not a side; use left, right or nothing.")
        if hfov_deg < _HFOV_RANGE_DEG[0] or hfov_deg > _HFOV_RANGE_DEG[1]:
            raise table.error(row, "hfov_deg must be from {} to {}, or empty.".format(*_HFOV_RANGE_DEG))
        stem = folded(Path(name).stem if Path(name).suffix.lower() in VIDEO_SUFFIXES else name)
        fact = _ROAD_SIGNS[plain(side)], None if math.isnan(hfov_deg) else hfov_deg
        if facts.setdefault(stem, fact) != fact:
            raise table.error(row, f"an earlier row says otherwise of '{printable(name[:40])}'; keep one.")
    return facts
