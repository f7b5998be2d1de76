"""Finding the recordings under the paths that a user gives, and opening each with its importer."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import cast

import numpy as np
from natsort import natsorted

from footwise.camera import Camera
from footwise.capture.lens import camera_for
from footwise.errors import DataError
from footwise_tools.common.folders import VIDEO_SUFFIXES, tables_in, videos_in
from footwise_tools.common.wording import counted
from footwise_tools.training.recordings import mapped, neon, pupil_cloud, pupil_core, stills, tobii
from footwise_tools.training.recordings.clocks import refuse_leaps, sound_frames
from footwise_tools.training.recordings.manifest import ManifestEntry, located, manifest_in, read_manifest
from footwise_tools.training.recordings.recording import Floats, Recording
from footwise_tools.training.recordings.video import Video
from footwise_tools.training.recordings.view import to_plane

_IMPORTERS = (tobii, neon, pupil_core, pupil_cloud)  # each module has `recognises` and `read`
_MAX_DEPTH = 4  # study, participant, session, recording


@dataclass(frozen=True, slots=True)
class FoundRecording:
    """A recording or a folder of stills that has been found, but not yet read."""

    name: str
    path: Path
    entries: tuple[ManifestEntry, ...]

    @property
    def is_stills(self) -> bool:
        return self.path.is_dir() and stills.recognises(self.path)


def find_sources(
    paths: Sequence[Path], manifest: Path | None = None, defaults: ManifestEntry | None = None
) -> list[FoundRecording]:
    defaults, found = defaults or ManifestEntry(), list[Path]()
    manifests = [manifest] if manifest else []
    for path in paths:
        if not path.exists():
            raise DataError(f"{path} does not exist; check the name.")
        under = list(recordings_under(path)) if path.is_dir() else []
        if under or path.name.casefold() != "manifest.csv":  # a shell's * brings the manifest along
            found += [located(recording) for recording in under or [path]]
    if not found:
        raise DataError(f"{paths[0]} is a manifest; give the folder that holds it.")
    found = list(dict.fromkeys(found))
    if not manifest:
        folders = (folder for path in found for folder in _folders_above(path, paths))
        manifests = [table for folder in dict.fromkeys(folders) if (table := manifest_in(folder))]
    listed = {path: rows for table in manifests for path, rows in read_manifest(table, defaults).items()}
    entries = {path: tuple(listed.get(path) or listed.get(path.parent) or [defaults]) for path in found}
    return [FoundRecording(_name(path, found), path, entries[path]) for path in found]


def open_recording(path: Path, entry: ManifestEntry) -> tuple[Recording, Camera]:
    """The recording with the entry's delay applied, timed from its first frame, and its camera."""
    recording = _with_sound_clocks(_import(path, entry))
    size_px, start_s = recording.videos[0].size_px, recording.videos[0].t_s[0]
    videos = tuple(replace(video, t_s=video.t_s - start_s) for video in recording.videos)
    gaze, length_s = recording.gaze.shifted(entry.gaze_delay_s - start_s), videos[-1].t_s[-1]
    if not np.any((gaze.t_s >= 0) & (gaze.t_s <= length_s)):
        raise DataError(f"{path} has no valid gaze during its video; check that the two belong together.")
    notes = [*recording.notes]
    if any(video.cut_short for video in videos):
        notes.append("its video is cut short; the part before the break is used.")
    first_s, last_s = gaze.clock_s[[0, -1]].clip(0, length_s)
    if last_s - first_s < length_s / 2:
        notes.append(f"its gaze covers only {first_s:.1f} to {last_s:.1f} s of the video's {length_s:.1f} s.")
    hfov_deg = entry.hfov_deg or (None if recording.camera else entry.assumed_hfov_deg)
    camera = Camera.from_hfov(*size_px, hfov_deg) if hfov_deg else recording.camera
    if camera is None and (camera := recording.likely_camera):
        notes.append(
            f"it holds no calibration, so the usual lens of a {recording.kind} video of this size is assumed "
            f"({np.radians(camera.fx_px):.1f} pixels per degree); if it had another, copy its calibration "
            "file beside it, or give --hfov."
        )
    if camera is None:
        camera = camera_for(*size_px)
        notes.append(
            f"its field of view is unknown, so {camera.hfov_deg:.0f} degrees is assumed; give --hfov."
        )
    return replace(recording, videos=videos, gaze=gaze, notes=tuple(notes)), camera


def _with_sound_clocks(recording: Recording) -> Recording:
    videos = list[Video]()
    for whole in recording.videos:
        video = whole[sound_frames(whole.t_s)]
        if videos and video.t_s.min() <= videos[-1].t_s[-1]:
            raise DataError("its frame clock jumps back between two parts of its video; give each alone.")
        videos.append(replace(video, t_s=np.sort(video.t_s)))
    for video in videos if len(recording.gaze.clock_s) else ():
        overrun_s = recording.gaze.clock_s[-1] - videos[-1].t_s[-1]
        refuse_leaps(video.t_s, video.stamps.astype(float) * video.tick_s, recording.gaze.clock_s, overrun_s)
    strays = {
        "frame": sum(len(video.t_s) for video in recording.videos) - sum(len(video.t_s) for video in videos),
        "gaze sample": recording.gaze.stray_count,
    }
    notes = [
        f"its clock gives repeated or wild times for {counted(count, what)}, now left out."
        for what, count in strays.items()
        if count
    ]
    return replace(recording, videos=tuple(videos), notes=(*recording.notes, *notes))


def _import(path: Path, entry: ManifestEntry) -> Recording:
    if not path.is_dir():
        if path.suffix.lower() not in VIDEO_SUFFIXES:
            raise DataError(f"{path} is neither a video nor a folder; give the recording's folder.")
        return mapped.read(path, entry.layout)
    if importer := _importer_of(path):
        return cast(Recording, importer.read(path))
    if tables := tables_in(path):
        raise DataError(f"{path} has a table ({tables[0].name}) but no video or images/; put that beside it.")
    raise DataError(
        f"{path} holds no path outlines (images/ and masks/), fixations (images/ and fixations.csv) "
        "or video with gaze; docs/researchers.md lists the layouts. "
        "To teach a route from film or a log, use `footwise route teach`."
    )


def _importer_of(folder: Path) -> ModuleType | None:
    return next((importer for importer in _IMPORTERS if importer.recognises(folder)), None)


def gaze_on_plane(recording: Recording, video: Video, camera: Camera, entry: ManifestEntry) -> Floats:
    """Each frame's gaze on the camera's plane z = 1, with the entry's offset. NaN where it was lost."""
    angles_rad = np.arctan(to_plane(camera, recording.gaze.at(video.t_s)))
    return np.asarray(np.tan(angles_rad + np.radians([entry.gaze_right_deg, -entry.gaze_up_deg])))


def recordings_under(folder: Path, depth: int = _MAX_DEPTH) -> Iterator[Path]:
    if stills.recognises(folder) or _importer_of(folder):
        yield folder
        return
    if tables_in(folder) or manifest_in(folder):
        yield from videos_in(folder)
    for child in natsorted(folder.iterdir()) if depth else ():
        if child.is_dir() and not child.name.startswith((".", "__MACOSX")) and os.access(child, os.R_OK):
            yield from recordings_under(child, depth - 1)


def _folders_above(recording: Path, given: Sequence[Path]) -> list[Path]:
    """Where its manifest may lie, outermost first: up to the folder that was given, or one above itself."""
    roots = [path.resolve() for path in given]
    above = [folder for folder in recording.parents if any(folder.is_relative_to(root) for root in roots)]
    return [*reversed(above or [recording.parent]), *[recording] * recording.is_dir()]


def _name(path: Path, among: Sequence[Path]) -> str:
    """The shortest end of its path that tells it from the others."""
    for count in range(1, len(path.parts)):
        if sum(other.parts[-count:] == path.parts[-count:] for other in among) == 1:
            return "/".join(path.parts[-count:])
    return str(path)
