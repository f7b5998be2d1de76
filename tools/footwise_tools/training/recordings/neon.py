"""Neon's own scene video, with its native gaze (read through Pupil Labs' library) or a CSV export of it."""

from pathlib import Path

import numpy as np
from natsort import natsorted

from footwise.errors import DataError
from footwise_tools.common.folders import tables_in
from footwise_tools.training.recordings import pupil_cloud
from footwise_tools.training.recordings.pupil_cloud import NEON_SCENE_PARTS
from footwise_tools.training.recordings.recording import Gaze, Recording, needed
from footwise_tools.training.recordings.video import Video

_EXPORTS = ("gaze.csv", "gaze_positions.csv")  # Pupil Cloud's, and Neon Player's


def recognises(folder: Path) -> bool:
    """A lone video from the phone, beside a table, is for the other importers."""
    if any(folder.glob(f"{NEON_SCENE_PARTS}.time")):
        return True
    return any(folder.glob(NEON_SCENE_PARTS)) and not tables_in(folder)


def read(folder: Path) -> Recording:
    videos = tuple(_part(path) for path in natsorted(folder.glob(f"{NEON_SCENE_PARTS}.mp4")))
    if not videos:
        raise DataError(f"{folder} has no scene video; copy the whole recording from the phone.")
    exports = [folder / name for name in _EXPORTS if (folder / name).is_file()]
    is_native = any(folder.glob("gaze*.raw")) or not exports
    gaze = _native_gaze(folder) if is_native else pupil_cloud.read_gaze(exports[0])
    return pupil_cloud.recording_of("Neon", folder, videos, gaze)


def _native_gaze(folder: Path) -> Gaze:
    from pupil_labs.neon_recording import NeonRecording  # it takes a second to load

    try:
        with NeonRecording(folder) as native:
            time_ns, pixels = np.array(native.gaze.time), np.array(native.gaze.point)
            valid = np.ones(len(time_ns), bool)
            if any(folder.glob("worn*.raw")) and len(native.worn):
                valid = np.interp(time_ns, native.worn.time, native.worn.worn > 0) > 0.5
            if any(path.stat().st_size for path in folder.glob("blinks ps*.raw")):
                blinks_ns = [native.blinks.start_time, native.blinks.stop_time]
                for start, stop in np.searchsorted(time_ns, blinks_ns).T:
                    valid[start:stop] = False
    except (NeonRecording.SensorError, ValueError, IndexError) as error:
        raise DataError(f"{folder} is not a whole Neon recording ({error}); copy it again.") from error
    return Gaze.of(time_ns / 1e9, pixels[:, 0], pixels[:, 1], valid)


def _part(path: Path) -> Video:
    times = needed(path.with_suffix(".time"), "the frame times")
    return Video.open(path).timed_by(np.fromfile(times, "<i8") / 1e9, times)
