"""The header's pins, on a Raspberry Pi through gpiozero and on a Jetson through Jetson.GPIO."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from footwise.errors import DeviceError

_HEADER_CHIP_LABELS = ("pinctrl-rp1", "pinctrl-bcm")


@contextmanager
def pin_errors(what: str) -> Iterator[None]:
    """The three GPIO libraries raise errors with no common base."""
    try:
        yield
    except DeviceError:
        raise
    except ImportError as error:
        raise DeviceError(f"{what} need {error.name or error}; run the installer again.") from error
    except Exception as error:
        raise DeviceError(
            f"{what} cannot be used ({error}); check their pins in the settings, that this user is in the "
            "gpio group, and that the aid is not already running."
        ) from error


@cache
def pi_pin_factory() -> Any:
    """lgpio, never a silent fallback. None leaves the choice to a GPIOZERO_PIN_FACTORY that names another."""
    if os.environ.get("GPIOZERO_PIN_FACTORY", "lgpio") != "lgpio":
        return None
    from gpiozero.pins.lgpio import LGPIOFactory

    return LGPIOFactory(chip=header_chip())


def header_chip(devices: Path = Path("/dev")) -> int:
    """By its label, since its number on the Pi 5 has changed between kernels."""
    import lgpio

    for number in sorted(int(node.name.removeprefix("gpiochip")) for node in devices.glob("gpiochip*")):
        with suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            *_, label = lgpio.gpio_get_chip_info(handle)
            lgpio.gpiochip_close(handle)
            if label.startswith(_HEADER_CHIP_LABELS):
                return number
    raise DeviceError("No Raspberry Pi header could be opened; check that this user is in the gpio group.")


def jetson_gpio() -> Any:
    from Jetson import GPIO

    GPIO.setwarnings(False)  # about pins that a killed run left claimed, which are ours to take back
    GPIO.setmode(GPIO.BOARD)
    return GPIO
