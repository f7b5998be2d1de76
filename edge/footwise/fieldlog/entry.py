"""One frame's records on their way from the core to the writer. Never stored as such.

The core's side runs once a frame with cold caches, so rounding is left to the writer, which does a second's
worth at a time.
"""

import math

from msgspec import Struct, msgpack, structs

from footwise.fieldlog.schema import CoreStart, LoggedMaps, Step

_SCALES = {
    **dict.fromkeys(("cue_deg", "hazard_deg", "steer_deg", "goal_deg", "heading_deg"), 10),
    **dict.fromkeys(("route_s", "yaw_dps", "pitch_dps", "hazard_m", "work_ms", "latency_ms"), 10),
    **dict.fromkeys(("urgency", "speed_mps"), 100),
    **dict.fromkeys(("gaze", "aim"), 1000),
}


class Entry(Struct, array_like=True, gc=False):
    unrounded: Step
    maps: LoggedMaps | None = None
    picture: tuple[str, bytes] | None = None  # its format and its data
    core_start: CoreStart | None = None

    def step(self) -> Step:
        """Outputs are rounded, for size. Inputs are left exact, for replay."""
        rounded = {name: _rounded(getattr(self.unrounded, name), scale) for name, scale in _SCALES.items()}
        return structs.replace(self.unrounded, **rounded)


def _rounded(value: float | tuple[float, ...] | None, scale: int) -> object:
    if isinstance(value, tuple):
        return tuple(_rounded(part, scale) for part in value)
    return round(value * scale) / scale if value is not None and math.isfinite(value) else None


encode_entry = msgpack.Encoder(enc_hook=float).encode
decode_entry = msgpack.Decoder(Entry).decode
