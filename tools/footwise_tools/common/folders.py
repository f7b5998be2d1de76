"""The videos and the tables in a folder, and the names by which they belong together."""

from pathlib import Path

from footwise_tools.common.names import folded

_ENDINGS = """264 265 3g2 3gp asf avi flv h264 h265 hevc m2t m2ts m4v mjpeg mjpg mkv mod mov mp4 mpeg mpg mts
    mxf ogv qt tod ts vob webm wmv y4m"""
VIDEO_SUFFIXES = frozenset(f".{ending}" for ending in _ENDINGS.split())
"""The usual names of every format that `footwise.capture.containers` opens."""
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}


def videos_in(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES)
    return sorted(path for path in found if not path.name.startswith("."))


def tables_in(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if path.suffix.lower() in _TABLE_SUFFIXES)
    return sorted(path for path in found if not path.name.lower().startswith((".", "manifest.", "readme")))


def table_stems(video: Path) -> tuple[str, ...]:
    """Its table is walk.csv, or walk.mp4.csv or walk.csv.csv from a system that hides the ends of names."""
    return folded(video.stem), folded(video.name), f"{folded(video.stem)}.csv"
