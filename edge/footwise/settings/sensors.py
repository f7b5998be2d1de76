"""The optional gyro, and where the battery's level is read."""

from typing import Annotated, Literal

from msgspec import Meta

from footwise.settings.section import Section

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]


class GyroSettings(Section, frozen=True):
    enabled: bool = False
    """Use an IIO gyro, fixed to the camera, for rotation when the picture fails. Set both axes first."""
    right_axis: Axis = "+x"
    """Which of the chip's printed axes points to the wearer's right."""
    forward_axis: Axis = "+y"
    """Which points the way the camera looks."""

    def __post_init__(self) -> None:
        if self.right_axis[1] == self.forward_axis[1]:
            raise ValueError("right_axis and forward_axis must be different axes")


class PowerSettings(Section, frozen=True):
    gauge: Literal["system", "x120x"] = "system"
    """`system` is a battery that Linux knows; `x120x` is a Geekworm X1200, X1201 or X1202 on I2C."""
    gauge_bus: Annotated[int, Meta(ge=0, le=99)] = 1
    """The I2C bus of an `x120x` gauge: 1 on a Pi, and 7 on a Jetson Orin Nano."""
