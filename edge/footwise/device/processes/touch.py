"""The motors, as the supervisor keeps them: driven, checked, and opened again after a failure."""

import math
import time
from contextlib import suppress

from footwise.errors import DeviceError
from footwise.output.motors import Motors, open_motors
from footwise.output.patterns import Levels
from footwise.output.vibration import Vibrator
from footwise.settings.haptics import HapticsSettings

CHECK_S = 0.25
"""A driver that fails between pulses is noticed within this."""
REOPEN_S = 1.0


class Touch:
    def __init__(self, settings: HapticsSettings) -> None:
        self.fitted = settings.driver != "none"
        self.vibrator = Vibrator(len(settings.motors))
        self.problem = ""
        self._settings = settings
        self._motors: Motors | None = None
        self._levels: Levels | None = None
        self._check_s = -math.inf
        self.drive(time.monotonic())  # stops a motor left running, and does the slow import before any loop

    def drive(self, now_s: float) -> None:
        if not self.fitted:
            return
        levels, checks = self.vibrator.levels(now_s), now_s >= self._check_s
        if checks:
            self._check_s = now_s + (CHECK_S if self._motors else REOPEN_S)
        try:
            if checks and self._motors is None:
                self._motors = open_motors(self._settings)
            if self._motors is None:
                return
            if levels != self._levels or (checks and self.problem):
                self._levels = levels
                self._motors.set(levels)
            if checks:
                self._motors.check()
                self.problem = ""
        except DeviceError as error:
            self.problem = str(error)

    def close(self) -> None:
        if self._motors:
            with suppress(DeviceError):
                self._motors.close()
