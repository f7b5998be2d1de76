"""Neon and Pupil Invisible: a Pupil Cloud "Timeseries Data and Scene Video" export."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.common.folders import videos_in
from footwise_tools.common.tables import read_table
from footwise_tools.training.recordings import lenses
from footwise_tools.training.recordings.recording import Gaze, Recording, clock, frame_clock, read_json
from footwise_tools.training.recordings.video import Video

NEON_SCENE_PARTS = "Neon Scene Camera v1 ps*"
_TIME, _X, _Y = "timestamp [ns]", "gaze x [px]", "gaze y [px]"


class _Info(msgspec.Struct):
    wearer_name: str | None = None
    wearer_id: str | None = None


class _SceneCamera(msgspec.Struct):
    camera_matrix: list[list[float]]
    dist_coefs: list[Any] = []
    distortion_coefficients: list[Any] = []


def recognises(folder: Path) -> bool:
    return (folder / "gaze.csv").is_file() and (folder / "world_timestamps.csv").is_file()


def read(folder: Path) -> Recording:
    gaze = read_gaze(folder / "gaze.csv")
    paths = videos_in(folder)
    paths = [path for path in paths if path.match(NEON_SCENE_PARTS)] or paths  # and not the phone's eye video
    if not paths:
        raise DataError(f"{folder} has no scene video; download 'Timeseries Data and Scene Video' again.")
    if len(paths) > 1:
        raise DataError(f"{folder} has {len(paths)} videos; move out all but the scene video.")
    frames = read_table(folder / "world_timestamps.csv", [_TIME])
    video = Video.open(paths[0]).timed_by(frame_clock(frames, _TIME, 1e9), frames.path)
    return recording_of("Pupil Cloud", folder, (video,), gaze)


def recording_of(kind: str, folder: Path, videos: tuple[Video, ...], gaze: Gaze) -> Recording:
    """With the lens and the wearer, from Pupil Cloud's files or the phone's."""
    camera, usual = _camera(folder, videos[0].size_px), lenses.typical_pupil(videos[0].size_px)
    info = read_json(folder / "info.json", _Info) if (folder / "info.json").is_file() else _Info()
    return Recording(
        kind, videos, gaze, camera, info.wearer_id or info.wearer_name or "", likely_camera=usual
    )


def read_gaze(path: Path) -> Gaze:
    table = read_table(path, [_TIME, _X, _Y], ["worn", "blink id"])
    valid = (table.numbers("worn") != 0) & np.isnan(table.numbers("blink id"))
    return Gaze.of(clock(table, _TIME, 1e9), table.numbers(_X), table.numbers(_Y), valid)


def _camera(folder: Path, size_px: tuple[int, int]) -> Camera | None:
    if (path := folder / "scene_camera.json").is_file():
        lens = read_json(path, _SceneCamera)
        return lenses.calibrated(size_px, lens.camera_matrix, lens.dist_coefs or lens.distortion_coefficients)
    if (path := folder / "calibration.bin").is_file():
        from pupil_labs.neon_recording.calib import Calibration  # it takes a second to load

        try:
            native = Calibration.from_file(str(path))
            matrix, distortion = native.scene_camera_matrix, native.scene_distortion_coefficients
        except (ValueError, IndexError) as error:
            raise DataError(f"{path} is damaged; copy it again.") from error
        return lenses.calibrated(size_px, matrix, distortion)
    return None
