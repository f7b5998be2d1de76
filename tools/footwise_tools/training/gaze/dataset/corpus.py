"""All the looks in a set of sources. A source that cannot be read is named, and the rest go on."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from footwise.camera import WORKING_AREA_PX, Camera, working_size_px
from footwise.capture.images import image_size_px, read_image
from footwise.errors import DataError, FootwiseError
from footwise.resize import to_size
from footwise_tools.common.names import Aliases, folded
from footwise_tools.common.task_cache import TaskCache, stamp_of
from footwise_tools.training.gaze.dataset.copies import Fingerprint, copies, fingerprint
from footwise_tools.training.gaze.dataset.looks import (
    STILLS,
    Look,
    LookLabels,
    in_picture,
    plane_of,
    save_picture,
)
from footwise_tools.training.gaze.dataset.scan import WINDOW_S, ScanResult, VideoSegment, scan
from footwise_tools.training.recordings import stills
from footwise_tools.training.recordings.discovery import FoundRecording, gaze_on_plane, open_recording
from footwise_tools.training.recordings.view import DeviceView

_STRETCH_S = 30.0
_MARKS_A_RECORDING = 64  # so that a tenth of it, cut out, is still known 999 times in 1000
_STILLS_A_TASK = 50
_LOOKS_A_RECORDING = 600  # a fixation spans several frames, so a long recording is thinned
_INTERVAL_LIMITS_S = (0.1, 1.0)
_FULL_SIZE = 4  # the paper's 1280x960 over the device's 320x240
_FULL_SIZE_INTERVAL_S = 0.5
_NOMINAL = Camera.guessed(320, 240)


@dataclass(frozen=True)
class CorpusOptions:
    """How recordings are turned into looks."""

    device: Camera = _NOMINAL
    full_size: bool = False
    with_foci: bool = False
    dense: bool = False  # keep looks close enough in time to warp into each other


@dataclass
class Corpus:
    device: Camera
    looks: list[Look] = field(default_factory=list)
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by recording
    notes: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # what each alias stands for
    problems: list[tuple[str, str]] = field(default_factory=list)  # an alias, and words that name files

    prints: dict[str, Fingerprint] = field(default_factory=dict)  # of each recording's gaze

    def marks(self, looks: Sequence[Look]) -> tuple[int, ...]:
        """A few numbers by which this gaze is known again under any name. They give none of it away."""
        stills = {_mark_of(look) for look in looks if look.is_still}
        recordings = {look.labels.recording for look in looks if not look.is_still}
        filmed = (sorted(self.prints[name])[:_MARKS_A_RECORDING] for name in recordings)
        return tuple(sorted(stills.union(*filmed)))

    def marked_by(self, marks: Sequence[int], looks: Sequence[Look]) -> list[Look]:
        """Those of the looks whose still or whose recording gave some of these marks."""
        known = set(marks)
        recordings = {name for name, hashes in self.prints.items() if hashes & known}
        return [
            look
            for look in looks
            if (_mark_of(look) in known if look.is_still else look.labels.recording in recordings)
        ]

    @property
    def left_out(self) -> list[str]:
        """For cards and results, which travel to people who have no business with the researcher's disk."""
        used = self.recordings
        return [
            f"{'some of ' * (name in used)}{name}; 'footwise train' and 'evaluate' say why."
            for name in dict.fromkeys(name for name, _ in self.problems)
        ]

    def private_lines(self) -> list[str]:
        """What came of each recording, for the researcher's own terminal."""
        key = [f"In the results, {alias} is {name}." for alias, name in self.names.items() if alias != name]
        summaries = [f"{name}: {self.summary(name)}." for name in self.recordings]
        return [*key, *summaries, *self.notes, *(f"Left out: {words}" for words in self.named_problems())]

    def named_problems(self) -> list[str]:
        named = ((self.names[alias], words) for alias, words in self.problems)
        return [words if name in words else f"{name}: {words}" for name, words in named]

    def alias(self, aliases: Aliases, kind: str, name: str) -> str:
        self.names[alias := aliases.of(kind, name)] = name
        return alias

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
    labels: LookLabels
    first: int
    stills: list[stills.Still]
    stamps: list[tuple[int, int]]
    full_size: bool


def read_corpus(
    sources: Sequence[FoundRecording],
    reading: CorpusOptions,
    cache: TaskCache,
    aliases: Aliases | None = None,
) -> Corpus:
    corpus, aliases = Corpus(reading.device), aliases or Aliases()
    planned: dict[str, Sequence[VideoSegment | _Photos]] = {}
    prints = corpus.prints
    for source in sources:
        name = corpus.alias(aliases, "recording", source.name)
        try:
            if source.is_stills:
                planned[name] = list(_photos(source, name, reading, corpus))
            else:
                planned[name] = list(_stretches(source, name, reading, corpus, aliases))
        except (FootwiseError, OSError) as error:
            corpus.problems.append((name, str(error)))
    for copy, original in copies({name: prints[name] for name in planned if name in prints}).items():
        del planned[copy]
        corpus.problems.append((copy, f"it is a copy of {corpus.names[original]}, or of part of it."))
    tasks = [task for some in planned.values() for task in some]
    for task, outcome in zip(tasks, cache.attempt("Reading", _read, tasks), strict=True):
        name = task.labels.recording
        if isinstance(outcome, FootwiseError):
            corpus.problems.append((name, str(outcome)))
            continue
        corpus.looks += outcome.looks
        corpus.counts[name].update(outcome.counts)
        corpus.problems += [(name, note) for note in outcome.notes]
    for name in sorted(corpus.counts.keys() - set(corpus.recordings)):
        words = f"it has no usable fixation ({corpus.summary(name)}); check it with 'footwise gaze'."
        corpus.problems.append((name, words))
    if not corpus.looks:
        first, *others = corpus.named_problems()
        raise DataError(first + f" ({len(others)} more cannot be used either.)" * bool(others))
    return corpus


def _mark_of(still: Look) -> int:
    return int(still.digest[:12], 16)


def _multiple(ratio: float, full_size: bool) -> int:
    return min(max(round(ratio), 1), _FULL_SIZE) if full_size else 1


def _stretches(
    source: FoundRecording, name: str, reading: CorpusOptions, corpus: Corpus, aliases: Aliases
) -> Iterator[VideoSegment]:
    for entry in source.entries:
        recording, lens = open_recording(source.path, entry)
        corpus.notes += [note for text in recording.notes if (note := f"{name}: {text}") not in corpus.notes]
        until_s = min(entry.end_s, recording.videos[-1].t_s[-1])
        used = (recording.gaze.t_s >= entry.start_s) & (recording.gaze.t_s < until_s)
        corpus.prints.setdefault(name, set()).update(fingerprint(recording.gaze.pixels[used]))
        gazes = [gaze_on_plane(recording, video, lens, entry) for video in recording.videos]
        t_s, gaze = np.concatenate([video.t_s for video in recording.videos]), np.vstack(gazes)
        chosen = (t_s >= entry.start_s) & (t_s < entry.end_s) & np.isfinite(gaze).all(axis=1)
        if not chosen.any():
            raise DataError(f"its {t_s[-1]:.1f} s have no gaze from {entry.start_s:g} s; check the manifest.")
        camera = DeviceView.of(lens, reading.device, np.median(gaze[chosen], axis=0)).camera
        multiple = _multiple(lens.fx_px / camera.fx_px, reading.full_size)
        view = DeviceView(lens, camera.resized(multiple * camera.width_px, multiple * camera.height_px))
        interval_s = float(np.clip(np.ptp(t_s[chosen]) / _LOOKS_A_RECORDING, *_INTERVAL_LIMITS_S))
        interval_s = max(interval_s, _FULL_SIZE_INTERVAL_S * reading.full_size)
        interval_s = _INTERVAL_LIMITS_S[0] if reading.dense else interval_s
        wearer = entry.participant or recording.participant
        participant = corpus.alias(aliases, "participant", folded(wearer)) if wearer else name
        labels = LookLabels(name, participant, entry.terrain, entry.gait)
        for video, plane in zip(recording.videos, gazes, strict=True):
            last_s = min(entry.end_s, video.t_s[-1] + 1e-3)
            for start_s in np.arange(max(entry.start_s, video.t_s[0]), last_s, _STRETCH_S).tolist():
                end_s = min(start_s + _STRETCH_S, last_s)
                frames = slice(*np.searchsorted(video.t_s, (start_s - WINDOW_S, end_s + WINDOW_S)))
                if frames.stop > frames.start:
                    yield VideoSegment(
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


def _photos(source: FoundRecording, name: str, reading: CorpusOptions, corpus: Corpus) -> Iterator[_Photos]:
    found, remarks = stills.read(source.path)
    corpus.problems += [(name, remark) for remark in remarks]
    labels = LookLabels(name, name, source.entries[0].terrain, STILLS)
    for first in range(0, len(found), _STILLS_A_TASK):
        batch = found[first : first + _STILLS_A_TASK]
        yield _Photos(labels, first, batch, [stamp_of(still.path) for still in batch], reading.full_size)


def _read(task: VideoSegment | _Photos, folder: Path) -> ScanResult:
    if isinstance(task, VideoSegment):
        return scan(task, folder)
    scanned = ScanResult()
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
        file, digest = folder / f"{place}.png", hashlib.sha256(picture.data).hexdigest()
        save_picture(to_size(picture, multiple * camera.width_px, multiple * camera.height_px), file)
        gaze = plane_of(shares[in_picture(shares)], camera)
        look = Look(task.labels, place, camera, file, gaze, gaze, np.ones(len(gaze)), digest=digest)
        scanned.looks.append(look)
    return scanned
