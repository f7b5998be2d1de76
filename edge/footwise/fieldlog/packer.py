"""The log's half that sits beside the core, and the only one that needs OpenCV."""

import dataclasses
import math
import secrets
import time

import cv2
import msgspec
import numpy as np

from footwise.camera import Camera
from footwise.errors import LogError
from footwise.fieldlog.entry import Entry, encode_entry
from footwise.fieldlog.schema import CoreStart, Lens, LoggedMaps
from footwise.records import Frame, Map, Picture, Result, Scene
from footwise.settings import Settings

MAP_INTERVAL_S = 0.5
MAP_CELL_PX = 16
_CORE_REPEAT_FRAMES = 30  # an entry can be dropped on its way to the writer


def decode_jpeg(jpeg: bytes) -> Picture:
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise LogError("A picture in the log is not a JPEG; check that Footwise wrote this log.")
    return np.asarray(picture, np.uint8)


def entry_of(frame: Frame, result: Result, core: int, index: int) -> Entry:
    cue, motion, pose = result.cue, result.motion, result.motion.pose
    hazard_m = None
    for hazard in result.hazards:
        distance_m = math.hypot(hazard.x_m - pose.x_m, hazard.z_m - pose.z_m)
        if hazard_m is None or distance_m < hazard_m:
            hazard_m = distance_m
    return Entry(
        frame.t_s,
        core,
        index,
        (frame.mode, frame.scene_interval_s, frame.gyro_dps, frame.talk, frame.acknowledges, frame.asks),
        result.state,
        (
            cue.kind,
            cue.serial,
            cue.direction_deg,
            cue.urgency,
            cue.reason,
            cue.hazard_deg,
            cue.quiet,
            cue.words,
        ),
        result.steer_deg,
        (motion.heading_deg, motion.yaw_dps, motion.pitch_dps, motion.speed_mps),
        result.gaze,
        result.aim,
        hazard_m,
        route=frame.route.digest if frame.route else None,
        goal_deg=result.progress.goal_deg,
        route_s=result.progress.route_s,
    )


class Packer:
    """Make one with each Core, and wrap each step: `pack(core.step(prepare(frame)))`."""

    def __init__(self, camera: Camera, settings: Settings, model_name: str, model_sha256: str) -> None:
        self._keeps_walk, self._keeps_marks = (settings.log.pictures == kept for kept in ("walk", "marks"))
        self._jpeg_quality = settings.log.jpeg_quality
        self._core = CoreStart(
            t_s=0.0,
            core=secrets.randbits(31),
            camera=Lens(**dataclasses.asdict(camera)),
            model_name=model_name,
            model_sha256=model_sha256,
            settings=msgspec.to_builtins(settings),
        )
        self._map_size = (max(camera.width_px // MAP_CELL_PX, 1), max(camera.height_px // MAP_CELL_PX, 1))
        self._index = 0
        self._next_map_s = -math.inf
        self._jpeg: bytes | None = None

    def prepare(self, frame: Frame) -> Frame:
        """The frame to give the core: when the whole walk is kept, the very picture that replay will see."""
        self._began_s = time.monotonic()
        if self._keeps_walk:
            self._jpeg = self._encode(frame.picture)
            frame = dataclasses.replace(frame, picture=decode_jpeg(self._jpeg))
        self._frame = frame
        return frame

    def pack(self, result: Result, latency_s: float | None = None) -> bytes:
        """The entry for the frame last prepared. Send the cue first."""
        entry = entry_of(self._frame, result, self._core.core, self._index)
        entry.work_s, entry.latency_s = time.monotonic() - self._began_s, latency_s
        entry.jpeg = self._encode(self._frame.picture) if self._keeps_marks else self._jpeg
        if self._index == 0:
            self._core.t_s = entry.t_s
        if self._index % _CORE_REPEAT_FRAMES == 0:
            entry.core_start = self._core
        if (scene := result.scene) is not None and scene.t_s >= self._next_map_s:
            entry.maps = self._maps(scene)
        self._index += 1
        return encode_entry(entry)

    def _encode(self, picture: Picture) -> bytes:
        return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, self._jpeg_quality])[1].tobytes()

    def _maps(self, scene: Scene) -> LoggedMaps:
        self._next_map_s = scene.t_s + MAP_INTERVAL_S
        width, height = self._map_size
        priority, path = self._shrunk(scene.priority), self._shrunk(scene.path)
        return LoggedMaps(t_s=scene.t_s, width=width, height=height, priority=priority, path=path)

    def _shrunk(self, values: Map) -> bytes:
        small = cv2.resize(values, self._map_size, interpolation=cv2.INTER_AREA)
        return cv2.convertScaleAbs(small, alpha=255).tobytes()
