"""Frames and results to log, where the real core would only add time."""

import math
from itertools import groupby

import numpy as np

from footwise.camera import Camera
from footwise.cues import Cue, CueKind, Reason, State
from footwise.fieldlog.file_log import FileLog
from footwise.fieldlog.packer import Packer
from footwise.fieldlog.reader import find_walks
from footwise.fieldlog.writer import WalkWriter
from footwise.pose import Pose
from footwise.records import Frame, Motion, Result, Scene
from footwise.settings import Settings
from footwise.settings.log import LogSettings

CAMERA = Camera.from_hfov(64, 48, 65)
PICTURE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
_MAP = np.random.default_rng(1).random((6, 8), np.float32)
_POSE = Pose(0, 0, 1.6, 0, -15)
_EVERY_TEN_SECONDS = {
    2: (CueKind.STEER, None),
    3: (CueKind.STEER, None),
    4: (CueKind.NOTICE, Reason.HEAD_HEIGHT),
    5: (CueKind.UNSURE, Reason.DARK),
    8: (CueKind.STOP, Reason.OBSTACLE),
}


def settings_with(**log):
    return Settings(log=LogSettings(**log))


def result_at(t_s):
    """In each 10 s: one steer to the left for 2 s, a notice, 1 s of darkness and a stop for the right."""
    second = int(t_s)
    kind, reason = _EVERY_TEN_SECONDS.get(second % 10, (CueKind.NONE, None))
    serial = second - (second % 10 == 3)
    direction_deg = {CueKind.STEER: -20.0, CueKind.NOTICE: 35.0}.get(kind)
    hazard_deg = 25.0 if kind is CueKind.STOP else None
    cue = Cue(
        kind,
        t_s,
        serial,
        direction_deg,
        reason=reason,
        hazard_deg=hazard_deg,
        words="Wall" if kind is CueKind.STOP else None,
    )
    state = State.UNSURE if kind is CueKind.UNSURE else State.GUIDING
    sway = np.float32(math.sin(7 * t_s))
    motion = Motion(t_s, _POSE, 0, 20 * sway, 9 * sway, 0.0, 3 * sway, 1.2, True)
    scene = Scene(t_s, _MAP, _MAP, _MAP, _MAP, None, np.stack([_MAP] * 6), np.stack([_MAP] * 14))
    return Result(t_s, state, cue, 4 * sway, (0.5, 0.6), (0.5 + sway / 9, 0.5), motion, scene, _POSE, ())


class LogWithEvents(FileLog):
    """A file's log has no marks or faults. This one does, as the wearable's would."""

    def add_event(self, event):
        self._items.append(event)


def write_walk(folder, seconds, events=(), fps=10, source="walk.mp4", **log_settings):
    """Returns the walk's folder."""
    events = sorted(events, key=lambda event: event.t_s)
    settings = settings_with(**log_settings)
    with LogWithEvents(folder, source, CAMERA, settings, "model", "ab" * 32) as log:
        for index in range(round(seconds * fps)):
            log.add(Frame(np.roll(PICTURE, index), index / fps), result_at(index / fps))
            while events and events[0].t_s <= index / fps:
                log.add_event(events.pop(0))
    return log.walk


def read_walk(folder, kind=object):
    """The folder's only walk, once read, and its records of this kind."""
    (walk,) = find_walks(folder)
    return walk, [record for record in walk.records(photos=True) if isinstance(record, kind)]


class Vision:
    """Stands in for the vision process."""

    def __init__(self, settings):
        self._packer = Packer(CAMERA, settings, "model", "ab" * 32)

    def entry(self, t_s):
        return self._packer.pack(
            Frame(PICTURE, t_s), result_at(t_s), 0.002, latency_s=0.012 + 0.004 * math.sin(t_s / 3) ** 9
        )


def write_live_walk(folder, times_s, events=(), **log_settings):
    """As the wearable would, at once. `times_s` holds a list of frame times for each life of vision."""
    settings = settings_with(**log_settings)
    items = [(event.t_s, event) for event in events]
    for life in times_s:
        vision = Vision(settings)
        items += [(t_s, vision.entry(t_s)) for t_s in life]
    writer = WalkWriter(folder, settings, None, settings.log.cap_mb)
    for _, second in groupby(sorted(items, key=lambda item: item[0]), key=lambda item: int(item[0])):
        writer.write([item for _, item in second], sync=False)
    writer.close()
    return writer.walk
