"""Pupil Core: a Pupil Capture recording, or a Pupil Player export of one."""

from array import array
from pathlib import Path

import msgpack
import numpy as np
from natsort import natsorted

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.common.tables import read_table
from footwise_tools.training.recordings import lenses
from footwise_tools.training.recordings.recording import (
    MIN_CONFIDENCE,
    Floats,
    Gaze,
    Recording,
    clock,
    frame_clock,
    needed,
)
from footwise_tools.training.recordings.video import Video

_EXPORTED_GAZE = "gaze_positions.csv"
_EXPORTS = f"exports/*/{_EXPORTED_GAZE}"
_WHOLE_SHARE = 0.95  # of the frames; gaze that spans fewer has been trimmed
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
    clocks = [*home.glob("world_timestamps.npy"), *sorted(home.glob("world_[0-9][0-9][0-9]_timestamps.npy"))]
    parts = [path.with_name(path.name.replace("_timestamps.npy", ".mp4")) for path in clocks]
    videos = tuple(_timed_video(path) for path in parts or [home / "world.mp4"])

    size_px = videos[0].size_px
    path, gaze = _fullest_gaze(folder, size_px, np.hstack([video.t_s for video in videos]))
    marked = exported and not (home / "gaze.pldata").is_file() and not in_original
    notes = [_MARKED] * marked
    if not exported and (exports := natsorted(folder.glob(_EXPORTS))):
        source = f"export {exports.index(path) + 1} of {len(exports)}" if path in exports else "gaze.pldata"
        notes.append(f"gaze is from {source}{', as later exports cover less' * (path != exports[-1])}.")
    camera = _camera(home, size_px)
    if camera is None and path.name == _EXPORTED_GAZE and (camera := _camera_of_export(path, size_px)):
        notes.append("it holds no calibration, so its lens is worked out from its 3D gaze points.")
    usual = lenses.typical_pupil(size_px)
    return Recording("Pupil Core", videos, gaze, camera, "", marked, tuple(notes), usual)


def _fullest_gaze(folder: Path, size_px: tuple[int, int], frame_t_s: Floats) -> tuple[Path, Gaze]:
    """Gaze that was calibrated afterwards is only in an export, so the latest wins unless trimmed."""
    paths = [folder / _EXPORTED_GAZE, *natsorted(folder.glob(_EXPORTS), reverse=True), folder / "gaze.pldata"]
    found, problems = dict[Path, tuple[float, Gaze]](), list[DataError]()
    for path in filter(Path.is_file, paths):
        try:
            t_s, x, y, confidence = _exported_gaze(path) if path.suffix == ".csv" else _recorded_gaze(path)
        except DataError as error:
            if not found and path.suffix == ".csv":
                raise  # older gaze must not stand in silently for the one that was meant
            problems.append(error)
            continue
        x_px, y_px = _pixels(x, y, size_px).T
        gaze = Gaze.of(t_s, x_px, y_px, ~(confidence < MIN_CONFIDENCE))
        first_s, last_s = gaze.clock_s[[0, -1]] if len(gaze.t_s) else (np.inf, np.inf)
        share = np.mean((frame_t_s >= first_s) & (frame_t_s <= last_s))
        found[path] = float(share), gaze
        if share >= _WHOLE_SHARE:
            break
    if not found:
        raise problems[0]
    fullest = max(share for share, _ in found.values())
    return next((path, gaze) for path, (share, gaze) in found.items() if share >= _WHOLE_SHARE * fullest)


def _pixels(x: Floats, y: Floats, size_px: tuple[int, int]) -> Floats:
    """Pupil's positions run from 0 to 1, from the bottom left."""
    return np.asarray(np.column_stack([x, 1 - y]) * size_px - 0.5)


def _timed_video(path: Path) -> Video:
    video = Video.open(needed(path, "the scene video"))
    times = path.with_name(f"{path.stem}_timestamps.npy")
    if times.is_file():
        try:
            return video.timed_by(np.load(times).astype(np.float64).ravel(), times)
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
        return None
    try:
        lens = msgpack.unpackb(path.read_bytes())[str(size_px)]
        model = lenses.fisheye if lens["cam_type"] == "fisheye" else lenses.calibrated
        return model(size_px, lens["camera_matrix"], lens["dist_coefs"])
    except (ValueError, TypeError, KeyError) as error:
        raise DataError(
            f"{path} holds no lens for a {size_px} video; copy it again, or delete it."
        ) from error


def _camera_of_export(path: Path, size_px: tuple[int, int]) -> Camera | None:
    axes = [f"gaze_point_3d_{axis}" for axis in "xyz"]
    table = read_table(path, ["norm_pos_x", "norm_pos_y"], axes)
    pixels = _pixels(table.numbers("norm_pos_x"), table.numbers("norm_pos_y"), size_px)
    return lenses.from_rays(size_px, np.column_stack([table.numbers(axis) for axis in axes]), pixels)
