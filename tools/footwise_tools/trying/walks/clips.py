"""Finding the videos to score, with their spans and what a clips.csv says of them."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from natsort import natsorted

from footwise.errors import DataError
from footwise_tools.common.folders import VIDEO_SUFFIXES, table_stems, tables_in, videos_in
from footwise_tools.common.names import folded
from footwise_tools.common.tables import plain, read_table
from footwise_tools.common.wording import printable
from footwise_tools.trying.walks.spans import Span, holds_spans, read_spans

_MAX_DEPTH = 4
_WORKBOOKS = {".numbers", ".ods", ".xls", ".xlsm", ".xlsx"}
_FACTS = "[Cc]lips.csv"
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
    def file_name(self) -> str:
        return printable(self.path.name)

    @property
    def label(self) -> str:
        return self.name if self.number is None else f"clip {self.number}"

    @property
    def full_label(self) -> str:
        return self.full_name if self.number is None else self.label

    @property
    def full_name(self) -> str:
        return printable(str(self.path))


def videos_at(paths: Sequence[Path]) -> list[Path]:
    """Every video at or under the paths, once."""
    return list({video.resolve(): video for path in paths for video in _videos_under(path)}.values())


def holds_walks(path: Path) -> bool:
    """Whether some video here has labels."""
    return any(_with_labels(videos_at([path])).values())


def unused_tables(clips: Sequence[Clip]) -> Iterator[tuple[Path, str]]:
    """The files that someone may have meant as these videos' labels, each with why it was not read."""
    bare_by_folder: dict[Path, list[Path]] = {clip.path.parent: [] for clip in clips}
    for clip in clips:
        bare_by_folder[clip.path.parent] += [clip.path] * (not clip.has_table)
    for folder, bare in bare_by_folder.items():
        videos, tables, taken = videos_in(folder), tables_in(folder), set(_labels_in(folder).values())
        books = [path for path in folder.iterdir() if path.suffix.lower() in _WORKBOOKS]
        for table in sorted({*tables, *books} - taken):
            if table.name.startswith((".", "~$")):
                continue
            owner = next(
                (video for video in bare if folded(table.stem) in table_stems(video) or len(videos) == 1),
                None,
            )
            if table in books:
                if owner:
                    yield table, f"a workbook is not read; if it holds labels, save it as {owner.stem}.csv"
            elif holds_spans(table):
                yield table, "it holds labels, but is not the one table with a video's name"
            elif (
                owner
                and (folded(table.stem) in table_stems(owner) or len(tables) == 1)
                and not table.match(_FACTS)
            ):
                yield table, "it has no labels (from_s,to_s,label); if it is gaze, give --job gaze"


def find_clips(paths: Sequence[Path], keep_names: bool = False) -> list[Clip]:
    """A video with no table has no spans. Every table is read now, so that a fault costs no waiting."""
    for path in paths:
        if not path.exists():
            raise DataError(f"{path} does not exist; check the name.")
    videos = _with_labels(videos_at(paths))
    for path in paths:  # a shell's * brings the tables along
        if not videos or (path.is_dir() and not any(_videos_under(path))):
            raise DataError(f"{path} holds no video of a walk; score one kind of data at a time.")
    facts = cache(_facts_for)
    clips = []
    for number, (video, table) in enumerate(videos.items(), 1):
        known, stem = facts(video.parent), folded(video.stem)
        # A spreadsheet turns the name 007 into the number 7.
        road_sign, hfov_deg = known.get(stem) or known.get(
            str(int(stem)) if stem.isdecimal() else stem, (0, None)
        )
        spans = read_spans(table) if table else ()
        clips.append(Clip(video, spans, bool(table), road_sign, hfov_deg, None if keep_names else number))
    return clips


def _with_labels(videos: Sequence[Path]) -> dict[Path, Path | None]:
    labels_in = cache(_labels_in)
    return {video: labels_in(video.parent).get(video) for video in videos}


def _labels_in(folder: Path) -> dict[Path, Path]:
    """By video, the spans with its name, or the only spans beside the only video."""
    videos, tables = videos_in(folder), list(filter(holds_spans, tables_in(folder)))
    if len(videos) == len(tables) == 1:
        return {videos[0]: tables[0]}
    by_stem = {folded(table.stem): table for table in reversed(tables)}
    return {
        video: by_stem[stem] for video in videos for stem in reversed(table_stems(video)) if stem in by_stem
    }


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
    path = next((path for near in (folder, folder.parent) for path in near.glob(_FACTS)), None)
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
