"""The [haptics] table."""

from typing import Annotated, Literal

from msgspec import Meta

from footwise.settings.section import Section

MULTIPLEXER_CHANNELS = 8


class HapticsSettings(Section, frozen=True):
    driver: Literal["none", "gpio", "jetson", "drv2605l"] = "none"
    """What drives the motors: a Pi's pins, a Jetson's PWM pins, or DRV2605L chips behind a TCA9548A."""
    motors: tuple[Annotated[int, Meta(ge=0, le=40)], ...] = ()
    """Two to five, from left to right: GPIO numbers, a Jetson's header pins, or multiplexer channels."""
    strengths: tuple[Annotated[float, Meta(ge=0.1, le=1)], ...] = ()
    """One for each motor, in the same order, where 1 is full drive. Unset, all are 1."""
    i2c_bus: Annotated[int, Meta(ge=0)] = 1
    """The N of /dev/i2c-N, for the DRV2605L. Header pins 3 and 5 are 1 on a Pi, and 7 on an Orin Nano."""
    multiplexer_address: Annotated[int, Meta(ge=0x70, le=0x77)] = 0x70
    """The TCA9548A's address."""
    motor_kind: Literal["erm", "lra"] = "erm"
    """For the DRV2605L: a spinning mass or a linear resonant motor."""
    motor_volts: Annotated[float, Meta(ge=1, le=5)] = 3.0
    """For the DRV2605L: the motor's rated voltage, which full strength applies."""

    def __post_init__(self) -> None:
        if self.driver == "none":
            return
        if not 2 <= len(self.motors) <= 5 or len(set(self.motors)) < len(self.motors):
            raise ValueError("`motors` must list two to five different motors")
        if self.strengths and len(self.strengths) != len(self.motors):
            raise ValueError("`strengths` must have one number for each of `motors`")
        if self.driver == "drv2605l" and max(self.motors) >= MULTIPLEXER_CHANNELS:
            raise ValueError("`motors` must be multiplexer channels, from 0 to 7")
