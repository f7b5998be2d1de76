"""The log's half that sits beside the core, and the only one that needs OpenCV."""

import dataclasses
import math
import secrets

import cv2
import msgspec
import numpy as np

from footwise.camera import Camera
from footwise.errors import LogError
from footwise.fieldlog.entry import Entry, encode_entry
from footwise.fieldlog.schema import CoreStart, Lens, LoggedMaps, Step
from footwise.records import Frame, Map, Picture, Result, Scene
from footwise.settings import Settings

MAP_INTERVAL_S = 0.5
MAP_CELL_PX = 16
_CORE_REPEAT_FRAMES = 30  # an entry can be dropped on its way to the writer


def decode_jpeg(data: bytes) -> Picture:
    """A JPEG or a PNG."""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    if picture is None:
        raise LogError("A picture in the log cannot be decoded; check that Footwise wrote this log.")
    return np.asarray(picture, np.uint8)


def entry_of(frame: Frame, result: Result, core: int, index: int) -> Entry:
    cue, motion, pose = result.cue, result.motion, result.motion.pose
    distances_m = (math.hypot(hazard.x_m - pose.x_m, hazard.z_m - pose.z_m) for hazard in result.hazards)
    step = Step(
        t_s=frame.t_s,
        core=core,
        index=index,
        mode=frame.mode,
        scene_interval_s=frame.scene_interval_s,
        gyro_dps=frame.gyro_dps,
        talk=frame.talk,
        acknowledges=frame.acknowledges,
        asks=frame.asks,
        route=frame.route.digest if frame.route else None,
        state=result.state,
        cue=cue.kind,
        cue_serial=cue.serial,
        cue_deg=cue.direction_deg,
        hazard_deg=cue.hazard_deg,
        quiet=cue.quiet,
        words=cue.words,
        urgency=cue.urgency or None,
        reason=cue.reason,
        steer_deg=result.steer_deg,
        goal_deg=result.progress.goal_deg,
        route_s=result.progress.route_s,
        heading_deg=motion.heading_deg,
        yaw_dps=motion.yaw_dps,
        pitch_dps=motion.pitch_dps,
        speed_mps=motion.speed_mps,
        gaze=result.gaze,
        aim=result.aim,
        hazard_m=min(distances_m, default=None),
    )
    return Entry(step)


class Packer:
    """Make one with each Core. It only reads what the core took and gave, so logging never changes a cue."""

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
        self._index = 0
        self._next_map_s = -math.inf

    def pack(
        self,
        frame: Frame,
        result: Result,
        work_s: float | None = None,
        latency_s: float | None = None,
        origin_s: float = 0.0,
    ) -> bytes:
        """Send the cue first, since a picture takes a while to encode.

        `origin_s` is when a paced file began on the log's clock.
        """
        entry = entry_of(frame, result, self._core.core, self._index)
        entry.picture, step = self._encode(frame.picture), entry.unrounded
        step.work_ms, step.latency_ms = work_s and work_s * 1000, latency_s and latency_s * 1000
        if origin_s:
            step.t_s, step.file_s = origin_s + frame.t_s, frame.t_s
        if self._index == 0:
            self._core.t_s = step.t_s
        if self._index % _CORE_REPEAT_FRAMES == 0:
            entry.core_start = self._core
        if (scene := result.scene) is not None and scene.t_s >= self._next_map_s:
            entry.maps = self._maps(scene, origin_s)
        self._index += 1
        return encode_entry(entry)

    def _encode(self, picture: Picture) -> tuple[str, bytes] | None:
        if self._log.pictures == "none":
            return None
        if self._log.pictures == "walk":  # only the very pixels that the core saw replay exactly
            return "png", cv2.imencode(".png", picture)[1].tobytes()
        quality = [cv2.IMWRITE_JPEG_QUALITY, self._log.jpeg_quality]
        return "jpeg", cv2.imencode(".jpg", picture, quality)[1].tobytes()

    def _maps(self, scene: Scene, origin_s: float) -> LoggedMaps:
        self._next_map_s = scene.t_s + MAP_INTERVAL_S
        width, height = self._map_size
        priority, path = self._shrunk(scene.priority), self._shrunk(scene.path)
        return LoggedMaps(t_s=origin_s + scene.t_s, width=width, height=height, priority=priority, path=path)

    def _shrunk(self, values: Map) -> bytes:
        small = cv2.resize(values, self._map_size, interpolation=cv2.INTER_AREA)
        return cv2.convertScaleAbs(small, alpha=255).tobytes()
