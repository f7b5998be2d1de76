"""DRV2605L motor drivers, one on each channel of a TCA9548A multiplexer.

The chip's real-time mode drives a motor until told otherwise, even after its owner has died. So a motor runs
here only as a library effect that ends by itself, and its level is set through the voltage registers.
"""

from collections.abc import Callable
from contextlib import closing, suppress

from footwise.errors import DeviceError
from footwise.output.patterns import Levels
from footwise.settings.haptics import HapticsSettings

ADDRESS = 0x5A
_STATUS, _MODE, _LIBRARY, _SEQUENCE, _GO = 0x00, 0x01, 0x03, 0x04, 0x0C
_RATED_VOLTAGE, _CLAMP_VOLTAGE, _FEEDBACK, _CONTROL_3 = 0x16, 0x17, 0x1A, 0x1D
_OVERCURRENT_OR_HOT = 0b11
_INTERNAL_TRIGGER = 0  # also leaves the standby in which a chip wakes from a power cut
_ALERT_750_MS = 15  # longer than any one beat of a pattern
_VOLTS_A_STEP = 0.02159
_SETUPS = {
    # Library 2 holds the full scale. Library 1 is for 1.3 V motors, and falls to 43% of it after a kick.
    "erm": {_LIBRARY: 2, _FEEDBACK: 0x36, _CONTROL_3: 0xA0},  # open loop, where the clamp is the full scale
    "lra": {_LIBRARY: 6, _FEEDBACK: 0xB6, _CONTROL_3: 0x80},  # closed loop, to find the resonance
}


class Drv2605lMotors:
    def __init__(self, settings: HapticsSettings, strengths: Levels) -> None:
        from smbus2 import SMBus

        try:
            self._bus = SMBus(settings.i2c_bus)
        except OSError as error:
            raise DeviceError(
                f"I2C bus {settings.i2c_bus} cannot be opened ({error.strerror}); switch I2C on, and add "
                "this user to the i2c group."
            ) from error
        self._settings, self._strengths = settings, strengths
        self._still = (0.0,) * len(strengths)
        self._levels: dict[int, float] = {}  # only of the chips known to be set up
        with suppress(DeviceError):  # the next call tells of it, and the other motors can still be used
            self.set(self._still)

    def set(self, levels: Levels) -> None:
        changed = [motor for motor, level in enumerate(levels) if self._levels.get(motor) != level]
        self._on_each(changed, lambda motor: self._drive(motor, levels[motor]))

    def check(self) -> None:
        self._on_each(list(range(len(self._still))), self._check)

    def close(self) -> None:
        with closing(self._bus):
            self.set(self._still)

    def _on_each(self, motors: list[int], act: Callable[[int], None]) -> None:
        failures = []
        for motor in motors:
            channel = self._settings.motors[motor]
            try:
                self._bus.write_byte(self._settings.multiplexer_address, 1 << channel)
                act(motor)
            except OSError as error:
                self._levels.pop(motor, None)
                failures.append(f"channel {channel}: {error.strerror or error}")
        if failures:
            raise DeviceError(f"A motor driver has failed ({'; '.join(failures)}); check its wiring.")

    def _drive(self, motor: int, level: float) -> None:
        self._write({_GO: 0})
        if motor not in self._levels:
            sequence = {_SEQUENCE: _ALERT_750_MS, _SEQUENCE + 1: 0}
            self._write({_MODE: _INTERNAL_TRIGGER} | _SETUPS[self._settings.motor_kind] | sequence)
        if level:
            steps = round(level * self._strengths[motor] * self._settings.motor_volts / _VOLTS_A_STEP)
            self._write({_RATED_VOLTAGE: steps, _CLAMP_VOLTAGE: steps, _GO: 1})
        self._levels[motor] = level

    def _check(self, motor: int) -> None:
        status, mode = self._bus.read_i2c_block_data(ADDRESS, _STATUS, 2)
        if status & _OVERCURRENT_OR_HOT:
            raise OSError("short circuit or overheating")
        if mode != _INTERNAL_TRIGGER:
            self._levels.pop(motor, None)
        if motor not in self._levels:
            self._drive(motor, 0.0)

    def _write(self, registers: dict[int, int]) -> None:
        for register, value in registers.items():
            self._bus.write_byte_data(ADDRESS, register, value)
