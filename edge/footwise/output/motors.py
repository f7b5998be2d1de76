"""Vibration motors, whatever drives them. Opening them switches them off."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from typing import Protocol

from footwise.output.drv2605l import Drv2605lMotors
from footwise.output.patterns import Levels
from footwise.output.pins import jetson_gpio, open_pi_header, pi_gpio, pin_errors
from footwise.settings.haptics import HapticsSettings

PWM_HZ = 200
_LOADERS: dict[str, Callable[[], object]] = {
    "gpio": pi_gpio,
    "jetson": jetson_gpio,
    "drv2605l": partial(import_module, "smbus2"),
}


class Motors(Protocol):
    """Every call raises DeviceError for a motor that cannot be reached, having done the others."""

    def set(self, levels: Levels) -> None: ...

    def check(self) -> None: ...

    def close(self) -> None: ...


def open_motors(settings: HapticsSettings) -> Motors | None:
    if settings.driver == "none":
        return None
    strengths = settings.strengths or (1.0,) * len(settings.motors)
    with pin_errors("The motors"):
        if settings.driver == "drv2605l":
            return Drv2605lMotors(settings, strengths)
        return _PwmMotors(settings, strengths)


def load_library(settings: HapticsSettings) -> None:
    """Ahead of need, since on a small board the import takes longer than an alarm may."""
    if settings.driver != "none":
        with pin_errors("The motors"):
            _LOADERS[settings.driver]()


def _pi_output(pin: int, opened: ExitStack) -> Callable[[float], None]:
    lgpio, chip = open_pi_header(opened)
    lgpio.gpio_claim_output(chip, pin, 0)
    opened.callback(lgpio.gpio_claim_input, chip, pin, lgpio.SET_PULL_DOWN)
    return lambda duty: lgpio.tx_pwm(chip, pin, PWM_HZ, 100 * duty)


def _jetson_output(pin: int, opened: ExitStack) -> Callable[[float], None]:
    gpio = jetson_gpio()
    gpio.setup(pin, gpio.OUT, initial=gpio.LOW)
    opened.callback(gpio.cleanup, pin)
    pwm = gpio.PWM(pin, PWM_HZ)
    pwm.start(0)
    opened.callback(pwm.stop)
    return lambda duty: pwm.ChangeDutyCycle(100 * duty)


class _PwmMotors:
    def __init__(self, settings: HapticsSettings, strengths: Levels) -> None:
        self._strengths = strengths
        output = _jetson_output if settings.driver == "jetson" else _pi_output
        with ExitStack() as opened:
            self._outputs = [output(pin, opened) for pin in settings.motors]
            self._opened = opened.pop_all()

    def set(self, levels: Levels) -> None:
        with pin_errors("The motors"), ExitStack() as each_despite_the_others:
            for output, level, strength in zip(self._outputs, levels, self._strengths, strict=True):
                each_despite_the_others.callback(output, level * strength)

    def check(self) -> None:
        """A bare pin cannot tell whether a motor hangs on it."""

    def close(self) -> None:
        with pin_errors("The motors"), self._opened:
            self.set((0.0,) * len(self._outputs))
