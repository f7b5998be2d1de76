"""All the looks in a set of sources. A source that cannot be read is named, and the rest go on."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from footwise.camera import WORKING_AREA_PX, Camera, working_size_px
from footwise.capture.images import image_size_px, read_image
from footwise.capture.lens import DEFAULT_LONG_SIDE_FOV_DEG
from footwise.capture.resize import to_size
from footwise.errors import DataError, FootwiseError
from footwise_tools.gaze.looks import STILLS, Labels, Look, in_picture, plane_of, save_picture
from footwise_tools.gaze.scan import WINDOW_S, Scanned, Stretch, scan
from footwise_tools.gaze.workshop import Workshop, stamp_of
from footwise_tools.recordings import stills
from footwise_tools.recordings.discovery import Source, gaze_on_plane, open_recording
from footwise_tools.recordings.view import View

_STRETCH_S = 30.0
_STILLS_A_TASK = 50
_LOOKS_A_RECORDING = 600  # a fixation spans several frames, so a long recording is thinned
_INTERVAL_LIMITS_S = (0.1, 1.0)
_FULL_SIZE = 4  # the paper's 1280x960 over the device's 320x240
_FULL_SIZE_INTERVAL_S = 0.5
_NOMINAL = Camera.from_hfov(320, 240, DEFAULT_LONG_SIDE_FOV_DEG)


@dataclass(frozen=True)
class Reading:
    """How recordings are turned into looks."""

    device: Camera = _NOMINAL
    full_size: bool = False
    with_foci: bool = False
    dense: bool = False  # keep looks close enough in time to warp into each other


@dataclass
class Corpus:
    looks: list[Look] = field(default_factory=list)
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by recording
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    folders: set[Path] = field(default_factory=set)  # those above the sources

    def without_folders(self, text: str) -> str:
        """For a model's card, which travels to people who have no business with the researcher's disk."""
        for folder in sorted(self.folders, key=lambda folder: -len(folder.parts)):
            text = text.replace(f"{folder}{os.sep}", "") if folder.name else text
        return text

    def summary(self, recording: str) -> str:
        counts = +self.counts[recording]
        looks = [look for look in self.looks if look.labels.recording == recording]
        if looks and looks[0].is_still:
            return f"{sum(len(look.gaze) for look in looks)} fixations on {len(looks)} pictures"
        lost = ", ".join(f"{count} {fate}" for fate, count in counts.most_common() if fate != "fixation")
        return f"{len(looks)} of {counts.total()} frames kept" + (f"; {lost}" if lost else "")

    @property
    def recordings(self) -> list[str]:
        return list(dict.fromkeys(look.labels.recording for look in self.looks))


@dataclass(frozen=True)
class _Photos:
    labels: Labels
    first: int
    stills: list[stills.Still]
    stamps: list[tuple[int, int]]
    full_size: bool


def read_corpus(sources: Sequence[Source], reading: Reading, workshop: Workshop) -> Corpus:
    corpus = Corpus(folders={folder for source in sources for folder in source.path.parents})
    tasks = list[Stretch | _Photos]()
    for source in sources:
        try:
            tasks += list((_photos if source.is_stills else _stretches)(source, reading, corpus.notes))
        except (FootwiseError, OSError) as error:
            corpus.left_out.append(_named(source.name, error))
    for task, outcome in zip(tasks, workshop.attempt("Reading", _read, tasks), strict=True):
        name = task.labels.recording
        if isinstance(outcome, FootwiseError):
            corpus.left_out.append(_named(name, outcome))
            continue
        corpus.looks += outcome.looks
        corpus.counts[name].update(outcome.counts)
        corpus.left_out += outcome.notes
    for name in sorted(corpus.counts.keys() - set(corpus.recordings)):
        corpus.left_out.append(
            f"{name} has no usable fixation ({corpus.summary(name)}); check it with 'footwise gaze'."
        )
    if not corpus.looks:
        more = (
            f" ({len(corpus.left_out) - 1} more cannot be used either.)" if len(corpus.left_out) > 1 else ""
        )
        raise DataError(corpus.left_out[0] + more)
    return corpus


def _named(name: str, error: Exception) -> str:
    return str(error) if name in str(error) else f"{name}: {error}"


def _multiple(ratio: float, full_size: bool) -> int:
    return min(max(round(ratio), 1), _FULL_SIZE) if full_size else 1


def _stretches(source: Source, reading: Reading, notes: list[str]) -> Iterator[Stretch]:
    for entry in source.entries:
        recording, lens = open_recording(source.path, entry)
        notes += [note for text in recording.notes if (note := f"{source.name}: {text}") not in notes]
        gazes = [gaze_on_plane(recording, video, lens, entry) for video in recording.videos]
        t_s, gaze = np.concatenate([video.t_s for video in recording.videos]), np.vstack(gazes)
        chosen = (t_s >= entry.start_s) & (t_s < entry.end_s) & np.isfinite(gaze).all(axis=1)
        if not chosen.any():
            raise DataError(
                f"its {t_s[-1]:.1f} s have no gaze from {entry.start_s:g} s on; check the manifest."
            )
        camera = View.of(lens, reading.device, np.median(gaze[chosen], axis=0)).camera
        multiple = _multiple(lens.fx_px / camera.fx_px, reading.full_size)
        view = View(lens, camera.resized(multiple * camera.width_px, multiple * camera.height_px))
        interval_s = float(np.clip(np.ptp(t_s[chosen]) / _LOOKS_A_RECORDING, *_INTERVAL_LIMITS_S))
        interval_s = max(interval_s, _FULL_SIZE_INTERVAL_S * reading.full_size)
        interval_s = _INTERVAL_LIMITS_S[0] if reading.dense else interval_s
        labels = Labels(
            source.name, entry.participant or recording.participant or source.name, entry.terrain, entry.gait
        )
        for video, plane in zip(recording.videos, gazes, strict=True):
            last_s = min(entry.end_s, video.t_s[-1] + 1e-3)
            for start_s in np.arange(max(entry.start_s, video.t_s[0]), last_s, _STRETCH_S).tolist():
                end_s = min(start_s + _STRETCH_S, last_s)
                frames = slice(*np.searchsorted(video.t_s, (start_s - WINDOW_S, end_s + WINDOW_S)))
                if frames.stop > frames.start:
                    yield Stretch(
                        labels,
                        video[frames],
                        stamp_of(video.path),
                        start_s,
                        end_s,
                        plane[frames],
                        view,
                        camera,
                        interval_s,
                        recording.marked,
                        reading.with_foci,
                    )


def _photos(source: Source, reading: Reading, notes: list[str]) -> Iterator[_Photos]:
    found, remarks = stills.read(source.path)
    notes += [f"{source.name}: {remark}" for remark in remarks]
    labels = Labels(source.name, source.name, source.entries[0].terrain, STILLS)
    for first in range(0, len(found), _STILLS_A_TASK):
        batch = found[first : first + _STILLS_A_TASK]
        yield _Photos(labels, first, batch, [stamp_of(still.path) for still in batch], reading.full_size)


def _read(task: Stretch | _Photos, folder: Path) -> Scanned:
    if isinstance(task, Stretch):
        return scan(task, folder)
    scanned = Scanned()
    for place, still in enumerate(task.stills, task.first):
        try:
            picture, (width, height) = read_image(still.path), image_size_px(still.path)
        except FootwiseError as error:
            scanned.notes.append(str(error))
            continue
        shares = still.pixels / (width, height)
        if in_picture(shares).mean() < 0.5:
            scanned.notes.append(
                f"Most fixations on {still.path} lie outside its {width}x{height} pixels; scale them to it."
            )
            continue
        # A photo's lens is unknown: every one is taken to fill the same view, whatever its shape.
        camera = _NOMINAL.resized(*working_size_px(width, height))
        multiple = _multiple(math.sqrt(width * height / WORKING_AREA_PX), task.full_size)
        save_picture(
            to_size(picture, multiple * camera.width_px, multiple * camera.height_px), folder / f"{place}.png"
        )
        gaze = plane_of(shares[in_picture(shares)], camera)
        scanned.looks.append(
            Look(task.labels, place, camera, folder / f"{place}.png", gaze, gaze, np.ones(len(gaze)))
        )
    return scanned
