"""Neon's native recording, read through Pupil Labs' own library."""

from pathlib import Path

import numpy as np
from natsort import natsorted

from footwise.errors import DataError
from footwise_tools.recordings import lenses
from footwise_tools.recordings.pupil_cloud import wearer
from footwise_tools.recordings.recording import Gaze, Recording
from footwise_tools.recordings.video import Video

_SCENE_PARTS = "Neon Scene Camera v1 ps*"


def recognises(folder: Path) -> bool:
    return any(folder.glob(_SCENE_PARTS))


def read(folder: Path) -> Recording:
    from pupil_labs.neon_recording import NeonRecording  # it takes a second to load

    videos = tuple(_part(path) for path in natsorted(folder.glob(f"{_SCENE_PARTS}.mp4")))
    if not videos:
        raise DataError(f"{folder} has no scene video; copy the whole recording from the phone.")
    try:
        with NeonRecording(folder) as native:
            time_ns, pixels = np.array(native.gaze.time), np.array(native.gaze.point)
            valid = np.ones(len(time_ns), bool)
            if any(folder.glob("worn*.raw")) and len(native.worn):
                valid = np.interp(time_ns, native.worn.time, native.worn.worn > 0) > 0.5
            if any(path.stat().st_size for path in folder.glob("blinks ps*.raw")):
                for start, stop in np.searchsorted(
                    time_ns, [native.blinks.start_time, native.blinks.stop_time]
                ).T:
                    valid[start:stop] = False
            lens = native.calibration
    except (NeonRecording.SensorError, ValueError, IndexError) as error:
        raise DataError(f"{folder} is not a whole Neon recording ({error}); copy it again.") from error
    size_px = videos[0].size_px
    camera = (
        lenses.typical_pupil(size_px)
        if lens is None
        else lenses.calibrated(size_px, lens.scene_camera_matrix, lens.scene_distortion_coefficients)
    )
    return Recording(
        "Neon", videos, Gaze.of(time_ns / 1e9, pixels[:, 0], pixels[:, 1], valid), camera, wearer(folder)
    )


def _part(path: Path) -> Video:
    times = path.with_suffix(".time")
    return Video.open(path).timed_by(np.fromfile(times, "<i8") / 1e9, times)
