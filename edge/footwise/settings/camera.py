"""Which camera to read, and its lens."""

from typing import Annotated, Literal

from msgspec import Meta

from footwise.settings.section import Section

_Pixels = Annotated[float, Meta(gt=0, le=100_000)]
_DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)  # the models that OpenCV knows


class LensSettings(Section, frozen=True):
    """What `footwise calibrate` measures, on the upright picture."""

    width_px: Annotated[int, Meta(ge=16)]
    """The width of the pictures that were measured. Any size of the same shape can use the result."""
    height_px: Annotated[int, Meta(ge=16)]
    """Their height."""
    fx_px: _Pixels
    """The focal length across."""
    fy_px: _Pixels
    """The focal length down."""
    cx_px: _Pixels
    """The optical centre, from the left."""
    cy_px: _Pixels
    """The optical centre, from the top."""
    distortion: tuple[Annotated[float, Meta(ge=-1e4, le=1e4)], ...] = ()
    """OpenCV's coefficients: k1, k2, p1, p2, then optionally k3 and the rest."""

    def __post_init__(self) -> None:
        if len(self.distortion) not in _DISTORTION_LENGTHS:
            raise ValueError("distortion needs 4, 5, 8, 12 or 14 numbers")
        if self.cx_px >= self.width_px or self.cy_px >= self.height_px:
            raise ValueError("cx_px and cy_px must lie inside the picture")


class CameraSettings(Section, frozen=True):
    source: str = "auto"
    """`pi`, `jetson`, `usb`, `usb:N` or a path such as `/dev/video0`. `auto` takes the first one fitted."""
    preset: Literal["auto", "module2", "module3", "module3-wide"] = "auto"
    """Which Raspberry Pi Camera Module is fitted. `auto` asks a Pi's sensor; a Jetson assumes Module 2."""
    hfov_deg: Annotated[float, Meta(ge=10, le=160)] | None = None
    """Across the upright picture. Unset, it comes from `lens`, the preset, or 65 degrees on the long side."""
    rotation_deg: Literal[0, 90, 180, 270] = 0
    """The clockwise turn that makes a live camera's picture upright: 180 for an upside-down mount."""
    fps: Annotated[float, Meta(ge=10, le=60)] = 30.0
    """Frames a second from a live camera. Below 30 the sensor stays at 30, to limit blur, and frames drop."""
    focus_m: Annotated[float, Meta(ge=0.5, le=100)] = 3.0
    """The distance at which a Pi camera with a focus motor is fixed."""
    exposure_ms: Annotated[float, Meta(ge=0.1, le=33)] | None = None
    """A fixed shutter time for a Pi or Jetson camera. Unset, it is automatic, and short on a Pi."""
    mains_hz: Literal[50, 60] | None = None
    """The mains frequency, against lamps' flicker. Unset, a Pi takes 50 and a Jetson detects it."""
    lens: LensSettings | None = None
    """A measured lens, written by `footwise calibrate`."""
