"""One frame's records on their way from the core to the writer. Never stored as such.

The core's side runs once a frame with cold caches, so it only lists values. Naming and rounding them is
left to the writer, which does a second's worth at a time.
"""

import math

from msgspec import Struct, msgpack

from footwise.fieldlog.schema import CoreStart, LoggedMaps, Step

Position = tuple[float, float]


class Entry(Struct, array_like=True, gc=False):
    t_s: float
    core: int
    index: int
    # The frame's mode, scene interval, gyro, talk, acknowledgement and question.
    inputs: tuple[str, float, tuple[float, float, float] | None, str, bool, bool]
    state: str
    # The cue's kind, serial, direction, urgency, reason, hazard's direction, quietness and words.
    cue: tuple[str, int, float | None, float, str | None, float | None, bool, str | None]
    steer_deg: float | None
    motion: tuple[float | None, float | None, float | None, float | None]  # heading, yaw, pitch, speed
    gaze: Position | None
    aim: Position | None
    hazard_m: float | None
    work_s: float | None = None
    latency_s: float | None = None
    maps: LoggedMaps | None = None
    picture: tuple[str, bytes] | None = None  # its format and its data
    core_start: CoreStart | None = None
    route: str | None = None
    goal_deg: float | None = None
    route_s: float | None = None
    file_s: float | None = None

    def step(self) -> Step:
        """Outputs are rounded, for size. Inputs are left exact, for replay."""
        mode, scene_interval_s, gyro_dps, talk, acknowledges, asks = self.inputs
        kind, serial, cue_deg, urgency, reason, hazard_deg, quiet, words = self.cue
        heading_deg, yaw_dps, pitch_dps, speed_mps = self.motion
        return Step(
            t_s=self.t_s,
            core=self.core,
            index=self.index,
            file_s=self.file_s,
            mode=mode,
            scene_interval_s=scene_interval_s,
            gyro_dps=gyro_dps,
            talk=talk,
            acknowledges=acknowledges,
            asks=asks,
            route=self.route,
            state=self.state,
            cue=kind,
            cue_serial=serial,
            cue_deg=cue_deg and _rounded(cue_deg),  # often None, which needs no call
            hazard_deg=hazard_deg and _rounded(hazard_deg),
            quiet=quiet,
            words=words,
            urgency=_rounded(urgency, 100) if urgency else None,
            reason=reason,
            steer_deg=self.steer_deg and _rounded(self.steer_deg),
            goal_deg=self.goal_deg and _rounded(self.goal_deg),
            route_s=self.route_s and _rounded(self.route_s),
            heading_deg=heading_deg and _rounded(heading_deg),
            yaw_dps=yaw_dps and _rounded(yaw_dps),
            pitch_dps=pitch_dps and _rounded(pitch_dps),
            speed_mps=speed_mps and _rounded(speed_mps, 100),
            gaze=self.gaze and (_rounded(self.gaze[0], 1000), _rounded(self.gaze[1], 1000)),
            aim=self.aim and (_rounded(self.aim[0], 1000), _rounded(self.aim[1], 1000)),
            hazard_m=self.hazard_m and _rounded(self.hazard_m),
            work_ms=self.work_s and _rounded(self.work_s * 1000),
            latency_ms=self.latency_s and _rounded(self.latency_s * 1000),
        )


def _rounded(value: float, scale: int = 10) -> float | None:
    return round(value * scale) / scale if math.isfinite(value) else None


encode_entry = msgpack.Encoder(enc_hook=float).encode
decode_entry = msgpack.Decoder(Entry).decode
