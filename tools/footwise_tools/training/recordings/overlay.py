"""A recording's video with its gaze drawn on, to check that the two line up."""

from pathlib import Path

import cv2
import numpy as np

from footwise.errors import DataError
from footwise.records import Picture
from footwise.resize import to_size
from footwise_tools.common.movie import MovieWriter
from footwise_tools.common.private import owner_only
from footwise_tools.common.progress import progress
from footwise_tools.training.recordings.discovery import FoundRecording, gaze_on_plane, open_recording
from footwise_tools.training.recordings.manifest import ManifestEntry
from footwise_tools.training.recordings.recording import Floats

_WIDTH_PX = 800
_RING_DEG = 1.5  # about a tracker's error


def describe(source: FoundRecording) -> list[str]:
    recording, camera = open_recording(source.path, source.entries[0])
    gaze = np.vstack([recording.gaze.at(video.t_s) for video in recording.videos])
    return [
        f"{source.name}: {recording.kind}, {camera.width_px}x{camera.height_px}, "
        f"{np.radians(camera.fx_px):.1f} pixels per degree, {recording.videos[-1].t_s[-1]:.1f} s, "
        f"gaze in {np.isfinite(gaze[:, 0]).sum()} of {len(gaze)} frames.",
        *(f"{source.name}: {note}" for note in recording.notes),
    ]


def write_overlay(source: FoundRecording, path: Path, start_s: float, seconds: float) -> None:
    with owner_only(), MovieWriter(path) as movie:
        entries = sorted(source.entries, key=lambda entry: entry.start_s)
        first_s = max(start_s, entries[0].start_s)
        if not sum(_draw_entry(movie, source, entry, first_s, first_s + seconds) for entry in entries):
            raise DataError(f"{source.name} has no frame from {start_s:g} s on; give an earlier --start.")


def _draw_entry(
    movie: MovieWriter, source: FoundRecording, entry: ManifestEntry, start_s: float, end_s: float
) -> int:
    recording, camera = open_recording(source.path, entry)
    shown = camera.resized(_WIDTH_PX, round(_WIDTH_PX * camera.height_px / camera.width_px))
    count = 0
    for video in recording.videos:
        frames = slice(*np.searchsorted(video.t_s, (max(start_s, entry.start_s), min(end_s, entry.end_s))))
        if frames.stop <= frames.start:
            continue
        pixels, part = shown.to_pixels(gaze_on_plane(recording, video, camera, entry)[frames]), video[frames]
        for index, picture in progress(part.pictures(), "Drawing", len(part.t_s)):
            canvas = to_size(picture, shown.width_px, shown.height_px).copy()
            _draw(canvas, pixels[index], round(shown.fx_px * np.radians(_RING_DEG)), part.t_s[index])
            movie.add(canvas, part.t_s[index])
            count += 1
    return count


def _draw(canvas: Picture, pixel: Floats, radius_px: int, t_s: float) -> None:
    known = bool(np.isfinite(pixel).all())
    if known:
        centre = pixel.clip(-9999, 9999).round().astype(int).tolist()
        for colour, thickness in (((0, 0, 0), 5), ((255, 255, 0), 2)):
            cv2.circle(canvas, centre, radius_px, colour, thickness, cv2.LINE_AA)
    cv2.rectangle(canvas, (0, 0), (230, 34), (0, 0, 0), cv2.FILLED)
    words = f"{t_s:.2f} s" + ("" if known else "  no gaze")
    cv2.putText(canvas, words, (8, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 1, cv2.LINE_AA)
