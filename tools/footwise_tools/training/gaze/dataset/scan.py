"""From a stretch of video to looks: saccades and blurred frames out, and nearby gaze warped in."""

from collections import Counter, deque
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Picture
from footwise.resize import to_size
from footwise.vision.blur import SHARP_SHARE
from footwise.vision.quality import PictureMonitor
from footwise_tools.training.gaze.dataset.head_motion import FOCI, HeadMotion, foci_of_expansion
from footwise_tools.training.gaze.dataset.looks import (
    Flags,
    Floats,
    Look,
    LookLabels,
    angles_deg,
    in_picture,
    save_picture,
    shares_of,
    warped,
    warps_into,
)
from footwise_tools.training.recordings.video import Video
from footwise_tools.training.recordings.view import DeviceView, painted_over

SACCADE_DPS = {"walk": 20.0, "run": 30.0}
WINDOW_S = 15 / 24  # the paper's 15 frames either way, at its frame rate


@dataclass(frozen=True)
class VideoSegment:
    labels: LookLabels
    video: Video  # with a window's margin either side
    stamp: tuple[int, int]
    start_s: float
    end_s: float
    gaze: Floats  # on the plane, for each frame; NaN where lost
    view: DeviceView
    camera: Camera  # the view's, at the device's resolution
    interval_s: float  # one look is kept from each
    marked: bool
    with_foci: bool


@dataclass
class ScanResult:
    looks: list[Look] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # what became of each frame
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Candidate:
    index: int
    picture: Picture
    greys: tuple[Picture, ...]


def scan(stretch: VideoSegment, folder: Path) -> ScanResult:
    t_s, gaze, camera = stretch.video.t_s, stretch.gaze, stretch.camera
    head, monitor = HeadMotion(camera), PictureMonitor(camera)
    warps: list[Floats | None] = [None] * len(t_s)
    rates: list[tuple[float, float] | None] = [None] * len(t_s)
    sharpness, fixated = np.full(len(t_s), np.nan), np.zeros(len(t_s), bool)
    inside = (t_s >= stretch.start_s) & (t_s < stretch.end_s)
    slots, visible = np.floor(t_s / stretch.interval_s + 1e-6), in_picture(shares_of(gaze, camera))
    greys: deque[Picture] = deque(maxlen=FOCI + 1 if stretch.with_foci else 1)
    scanned, foci = ScanResult(), dict[int, Floats]()
    best: _Candidate | None = None

    def keep(candidate: _Candidate) -> None:
        picture, point = candidate.picture, gaze[candidate.index, None]
        picture = painted_over(picture, stretch.view.camera, point) if stretch.marked else picture
        save_picture(picture, folder / f"{candidate.index}.png")
        foci[candidate.index] = foci_of_expansion(candidate.greys, camera)

    for index, frame in stretch.video.pictures():
        picture = stretch.view.resample(frame)
        small = to_size(picture, camera.width_px, camera.height_px)
        grey = np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), np.uint8)
        greys.append(grey)
        warp, rates[index] = head.step(grey, t_s[index])
        warps[index] = warp if np.isfinite(sharpness[index - 1]) else None
        quality = monitor.check(grey, t_s[index])
        sharpness[index] = quality.sharpness
        fixated[index] = _gaze_speed_dps(gaze, t_s, index, warps[index]) <= SACCADE_DPS[stretch.labels.gait]
        if not inside[index]:
            continue
        fate = _fate(gaze[index], visible[index], fixated[index], quality.problem is None)
        scanned.counts[fate] += 1
        if best and slots[best.index] != slots[index]:
            keep(best)
            best = None
        if fate == "fixation" and (best is None or sharpness[index] > sharpness[best.index]):
            best = _Candidate(index, picture, tuple(greys))
    if best:
        keep(best)

    previous = -1
    for index in foci:
        if not is_sharp(sharpness, t_s, index):
            (folder / f"{index}.png").unlink()
            scanned.counts.update({"blurred": 1, "fixation": -1})
            continue
        offsets_s, file = t_s - t_s[index], folder / f"{index}.png"
        into = warps_into(index, warps, np.abs(offsets_s) <= WINDOW_S)
        trail, scores = _ground_truth(into, gaze, fixated, offsets_s)
        look = Look(stretch.labels, float(t_s[index]), camera, file, gaze[index, None].copy(), trail, scores)
        look = replace(look, rates_dps=rates[index], foci=foci[index], from_previous=into.get(previous))
        scanned.looks.append(replace(look, marked=stretch.marked))
        previous = index
    return scanned


def is_sharp(sharpness: Floats, t_s: Floats, index: int) -> bool:
    """Eq. 2."""
    return bool(sharpness[index] > SHARP_SHARE * np.nanmean(sharpness[np.abs(t_s - t_s[index]) <= WINDOW_S]))


def _gaze_speed_dps(gaze: Floats, t_s: Floats, index: int, warp: Floats | None) -> float:
    """How fast gaze moves over the scene. An eye that holds a spot while the head moves has speed 0."""
    if index == 0 or t_s[index] <= t_s[index - 1]:
        return np.nan
    before = gaze[index - 1, None] if warp is None else warped(gaze[index - 1, None], warp)
    return float(angles_deg(before, gaze[index])[0] / (t_s[index] - t_s[index - 1]))


def _fate(gaze: Floats, visible: bool, fixated: bool, usable: bool) -> str:
    if np.isnan(gaze).any():
        return "without gaze"
    if not visible:
        return "with gaze outside the device's view"
    if not fixated:
        return "in a saccade"
    return "fixation" if usable else "dark, blank or frozen"


def _ground_truth(
    into: dict[int, Floats], gaze: Floats, fixated: Flags, offsets_s: Floats
) -> tuple[Floats, Floats]:
    """Section V-B: the fixations of the window, scored from 1 down to 0.5 by their distance in time."""
    frames = [frame for frame in sorted(into) if fixated[frame]]
    trail = np.vstack([warped(gaze[frame, None], into[frame]) for frame in frames])
    return trail, 1 - np.abs(offsets_s[frames]) / (2 * WINDOW_S)
