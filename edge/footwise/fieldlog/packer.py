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
from footwise.fieldlog.schema import CoreStart, Entry, Lens, Maps, Step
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


def step_record(frame: Frame, result: Result, core: int, index: int) -> Step:
    """Not yet rounded: that is cheaper for the writer, a second's worth at a time."""
    cue, motion, pose = result.cue, result.motion, result.motion.pose
    hazard_m = None
    if result.hazards:
        hazard_m = min(math.hypot(hazard.x_m - pose.x_m, hazard.z_m - pose.z_m) for hazard in result.hazards)
    return Step(
        t_s=frame.t_s,
        core=core,
        index=index,
        mode=frame.mode,
        scene_interval_s=frame.scene_interval_s,
        gyro_dps=frame.gyro_dps,
        state=result.state,
        cue=cue.kind,
        cue_serial=cue.serial,
        cue_deg=cue.direction_deg,
        urgency=cue.urgency or None,
        reason=cue.reason,
        steer_deg=result.steer_deg,
        heading_deg=motion.heading_deg,
        yaw_dps=motion.yaw_dps,
        pitch_dps=motion.pitch_dps,
        speed_mps=motion.speed_mps,
        gaze=result.gaze,
        aim=result.aim,
        hazard_m=hazard_m,
    )


class Packer:
    """Make one with each Core, and wrap each step: `pack(core.step(prepare(frame)))`."""

    def __init__(self, camera: Camera, settings: Settings, model_name: str, model_sha256: str) -> None:
        self._log = settings.log
        self._core = CoreStart(
            t_s=0.0,
            core=secrets.randbits(31),
            camera=Lens(**dataclasses.asdict(camera)),
            model_name=model_name,
            model_sha256=model_sha256,
            settings=msgspec.to_builtins(settings),
        )
        self._map_size = (max(camera.width_px // MAP_CELL_PX, 1), max(camera.height_px // MAP_CELL_PX, 1))
        self._encoder = msgspec.msgpack.Encoder(enc_hook=np.generic.item)
        self._index = -1
        self._next_map_s = -math.inf
        self._jpeg: bytes | None = None

    def prepare(self, frame: Frame) -> Frame:
        """The frame to give the core: when the whole walk is kept, the very picture that replay will see."""
        self._began_s = time.perf_counter()
        self._index += 1
        if self._index == 0:
            self._core.t_s = frame.t_s
        if self._log.pictures == "walk":
            self._jpeg = self._encode(frame.picture)
            frame = dataclasses.replace(frame, picture=decode_jpeg(self._jpeg))
        self._frame = frame
        return frame

    def pack(self, result: Result, latency_s: float | None = None) -> bytes:
        """The entry for the frame last prepared. Send the cue first."""
        work_s = time.perf_counter() - self._began_s
        step = step_record(self._frame, result, self._core.core, self._index)
        step.work_ms = work_s * 1000
        step.latency_ms = None if latency_s is None else latency_s * 1000
        jpeg = self._encode(self._frame.picture) if self._log.pictures == "marks" else self._jpeg
        core = None if self._index % _CORE_REPEAT_FRAMES else self._core
        return self._encoder.encode(Entry(step, self._maps_if_due(result.scene), jpeg, core))

    def _encode(self, picture: Picture) -> bytes:
        return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, self._log.jpeg_quality])[1].tobytes()

    def _maps_if_due(self, scene: Scene | None) -> Maps | None:
        if scene is None or scene.t_s < self._next_map_s:
            return None
        self._next_map_s = scene.t_s + MAP_INTERVAL_S
        width, height = self._map_size
        priority, path = self._shrunk(scene.priority), self._shrunk(scene.path)
        return Maps(t_s=scene.t_s, width=width, height=height, priority=priority, path=path)

    def _shrunk(self, values: Map) -> bytes:
        small = cv2.resize(values, self._map_size, interpolation=cv2.INTER_AREA)
        return cv2.convertScaleAbs(small, alpha=255).tobytes()
