"""The records of a field log, format 1.

Stored logs must open in every later version. So a field is never renamed or given a new meaning, a new
field has a default, and a new record goes at the end of TOPICS. States, cues and reasons are plain strings,
so that the core's own enumerations may change. Every `t_s` is on the clock of the frames.
"""

from typing import Any

from msgspec import Struct

FORMAT_VERSION = 1
CUED, SILENT = "cued", "silent"


class WalkStart(Struct, kw_only=True):
    """Repeated through the log, so that no one loss takes it."""

    t_s: float
    version: str
    source: str | None  # a file's name; None on the wearable
    boot_id: str | None
    clock_utc: str  # wrong on a board with no clock
    settings: dict[str, Any]


class Lens(Struct):
    width_px: int
    height_px: int
    fx_px: float
    fy_px: float
    cx_px: float
    cy_px: float
    distortion: tuple[float, ...]


class CoreStart(Struct, kw_only=True):
    """What a core was made from; each restart of vision makes another. Repeated like WalkStart."""

    t_s: float
    core: int
    camera: Lens
    model_name: str
    model_sha256: str
    settings: dict[str, Any]


class Step(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One frame: every input but the picture, then what the core made of it."""

    t_s: float
    core: int
    index: int  # counts the frames that this core consumed, so a gap means that the log lost some
    file_s: float | None = None  # for a paced file, its own time, which the core took in place of t_s
    mode: str
    scene_interval_s: float
    gyro_dps: tuple[float, float, float] | None = None
    talk: str = "normal"
    acknowledges: bool = False
    asks: bool = False
    route: str | None = None  # the digest of the one being followed
    state: str
    cue: str  # as computed, even when a trial withheld it
    cue_serial: int
    cue_deg: float | None = None
    hazard_deg: float | None = None  # for a stop, where the thing is
    quiet: bool = False  # only a soft reminder: of an acknowledged stop, or of a fall that was halted for
    words: str | None = None  # spoken once, as the cue began
    urgency: float | None = None
    reason: str | None = None
    steer_deg: float | None = None
    goal_deg: float | None = None
    route_s: float | None = None
    heading_deg: float | None = None
    yaw_dps: float | None = None
    pitch_dps: float | None = None
    speed_mps: float | None = None
    gaze: tuple[float | None, float | None] | None = None
    aim: tuple[float | None, float | None] | None = None
    hazard_m: float | None = None  # to the nearest
    work_ms: float | None = None
    latency_ms: float | None = None  # from capture to cue; None for a file
    arm: str | None = None  # CUED or SILENT during a trial


class LoggedMaps(Struct, kw_only=True):
    """A byte a cell, row by row over the whole picture; 255 stands for 1."""

    t_s: float
    width: int
    height: int
    priority: bytes
    path: bytes


class Timestamp(Struct):
    sec: int
    nsec: int


class Photo(Struct, kw_only=True):
    """A foxglove.CompressedImage that also names its step, which always comes earlier in the log."""

    t_s: float
    core: int
    index: int
    timestamp: Timestamp
    data: bytes
    format: str = "jpeg"  # or "png"
    frame_id: str = "camera"


class CueChange(Struct):
    t_s: float
    cue: str
    reason: str | None
    cue_deg: float | None


class StateChange(Struct):
    t_s: float
    state: str
    reason: str | None


class FaultChange(Struct):
    """A part failed, or with `active` false, came back."""

    t_s: float
    name: str
    active: bool = True
    detail: str = ""


class Bookmark(Struct):
    t_s: float
    note: str = ""


class Health(Struct):
    t_s: float
    battery_percent: float | None = None
    temperature_c: float | None = None
    undervoltage: bool | None = None
    throttled: bool | None = None


class Timing(Struct):
    """A delay measured outside the core, such as from capture to the sound card."""

    t_s: float
    name: str
    ms: float


class Control(Struct):
    """What the wearer chose, such as ("mute", "on") or ("volume", "3")."""

    t_s: float
    name: str
    value: str = ""


class Said(Struct):
    t_s: float
    text: str


class TrialStart(Struct, kw_only=True):
    """`t_s` is the sync beep. Repeated like WalkStart."""

    t_s: float
    first_block_s: float
    participant: str
    route: str
    seed: int
    block_s: float


class TrialEnd(Struct):
    t_s: float
    cause: str


class End(Struct):
    """The walk ended in good order."""

    t_s: float


Event = FaultChange | Bookmark | Health | Timing | Control | Said
Record = (
    WalkStart
    | CoreStart
    | Step
    | LoggedMaps
    | Photo
    | CueChange
    | StateChange
    | Event
    | TrialStart
    | TrialEnd
    | End
)

TOPICS: dict[type[Record], str] = {
    WalkStart: "/walk",
    CoreStart: "/core",
    Step: "/step",
    LoggedMaps: "/maps",
    Photo: "/photo",
    CueChange: "/cue",
    StateChange: "/state",
    FaultChange: "/fault",
    Bookmark: "/mark",
    Health: "/health",
    Timing: "/timing",
    Control: "/control",
    Said: "/said",
    TrialStart: "/trial/start",
    TrialEnd: "/trial/end",
    End: "/end",
}
SCHEMA_NAMES: dict[type[Record], str] = {
    Photo: "foxglove.CompressedImage",
    WalkStart: "footwise.v1.Walk",
    LoggedMaps: "footwise.v1.Maps",
    FaultChange: "footwise.v1.Fault",
    Bookmark: "footwise.v1.Mark",
}
"""Where a stored schema is not named after its class."""
CHANNEL_IDS = {kind: number for number, kind in enumerate(TOPICS, start=1)}
"""Fixed, so that a chunk can be read when the one that declared the channels is lost."""
