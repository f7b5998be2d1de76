"""Pupil Core: a Pupil Capture recording, or a Pupil Player export of one."""

from array import array
from pathlib import Path

import msgpack
import numpy as np
from natsort import natsorted

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.recordings import lenses
from footwise_tools.recordings.recording import (
    MIN_CONFIDENCE,
    Floats,
    Gaze,
    Recording,
    clock,
    frame_clock,
    needed,
)
from footwise_tools.recordings.video import Video
from footwise_tools.tables import read_table

_EXPORTED_GAZE = "gaze_positions.csv"
_MARKED = (
    "Player drew the gaze marker into this video, so that spot is painted over and teaches little; "
    "give the original recording's folder if you have it."
)


def recognises(folder: Path) -> bool:
    return (folder / "gaze.pldata").is_file() or (folder / _EXPORTED_GAZE).is_file()


def read(folder: Path) -> Recording:
    exported = (folder / _EXPORTED_GAZE).is_file()
    original = folder.resolve().parent.parent
    in_original = folder.resolve().parent.name == "exports" and (original / "world_timestamps.npy").is_file()
    home = original if exported and in_original else folder
    parts = [path.with_name(path.name.replace("_timestamps.npy", ".mp4")) for path in _frame_clocks(home)]
    videos = tuple(_timed_video(path) for path in parts or [home / "world.mp4"])

    # Gaze that was calibrated after the recording exists only in an export, so the latest one wins.
    exports = [folder / _EXPORTED_GAZE] if exported else natsorted(folder.glob(f"exports/*/{_EXPORTED_GAZE}"))
    t_s, x, y, confidence = _exported_gaze(exports[-1]) if exports else _recorded_gaze(folder / "gaze.pldata")
    width_px, height_px = videos[0].size_px
    gaze = Gaze.of(t_s, x * width_px - 0.5, (1 - y) * height_px - 0.5, ~(confidence < MIN_CONFIDENCE))
    marked = exported and not (home / "gaze.pldata").is_file() and not in_original
    notes: tuple[str, ...] = (f"gaze is from {exports[-1]}.",) if exports and not exported else ()
    notes += (_MARKED,) * marked
    return Recording("Pupil Core", videos, gaze, _camera(home, videos[0].size_px), marked=marked, notes=notes)


def _frame_clocks(folder: Path) -> list[Path]:
    return [
        *folder.glob("world_timestamps.npy"),
        *sorted(folder.glob("world_[0-9][0-9][0-9]_timestamps.npy")),
    ]


def _timed_video(path: Path) -> Video:
    video = Video.open(needed(path, "the scene video"))
    times = path.with_name(f"{path.stem}_timestamps.npy")
    if times.is_file():
        try:
            return video.timed_by(np.sort(np.load(times).astype(np.float64).ravel()), times)
        except (ValueError, EOFError) as error:
            raise DataError(f"{times} is damaged; copy it again.") from error
    table = read_table(needed(times.with_suffix(".csv"), "the frame times"), ["timestamps [seconds]"])
    return video.timed_by(frame_clock(table, "timestamps [seconds]"), table.path)


def _exported_gaze(path: Path) -> Floats:
    names = ["norm_pos_x", "norm_pos_y", "confidence"]
    table = read_table(path, [("gaze_timestamp", "timestamp", "world_timestamp"), *names])
    return np.array([clock(table, "gaze_timestamp"), *map(table.numbers, names)])


def _recorded_gaze(path: Path) -> Floats:
    samples = array("d")
    try:
        with path.open("rb") as file:
            for _, payload in msgpack.Unpacker(file):
                datum = msgpack.unpackb(payload, strict_map_key=False)
                x, y = datum["norm_pos"]
                samples.extend((datum["timestamp"], x, y, datum["confidence"]))
    except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
        raise DataError(f"{path} is damaged; copy it again, or export the gaze from Pupil Player.") from error
    if not samples:
        raise DataError(f"{path} holds no gaze; calibrate in Pupil Player and export the gaze.")
    return np.array(samples).reshape(-1, 4).T


def _camera(folder: Path, size_px: tuple[int, int]) -> Camera | None:
    path = folder / "world.intrinsics"
    if not path.is_file():
        return lenses.typical_pupil(size_px)
    try:
        lens = msgpack.unpackb(path.read_bytes())[str(size_px)]
        model = lenses.fisheye if lens["cam_type"] == "fisheye" else lenses.calibrated
        return model(size_px, lens["camera_matrix"], lens["dist_coefs"])
    except (ValueError, TypeError, KeyError) as error:
        raise DataError(
            f"{path} holds no lens for a {size_px} video; copy it again, or delete it."
        ) from error
