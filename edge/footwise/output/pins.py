"""The header's pins, on a Raspberry Pi through lgpio and on a Jetson through Jetson.GPIO."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from footwise.errors import DeviceError

DEVICES = Path("/dev")
_HEADER_CHIP_LABELS = ("pinctrl-rp1", "pinctrl-bcm")


@contextmanager
def pin_errors(what: str) -> Iterator[None]:
    """The GPIO and I2C libraries raise errors with no common base."""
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


def pi_gpio() -> Any:
    """lgpio makes a pipe in the working folder as it is imported, so it is given one that can be written.

    Its own LG_WD setting would move this process there for good.
    """
    if loaded := sys.modules.get("lgpio"):
        return loaded
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            return import_module("lgpio")
        finally:
            os.chdir(before if os.access(before, os.X_OK) else "/")  # sudo -u starts in a closed folder


def open_pi_header(opened: ExitStack) -> tuple[Any, int]:
    """lgpio and a handle of the header's chip. Closing `opened` frees the pins for other processes.

    The chip is found by its label, since its number on the Pi 5 has changed between kernels.
    """
    lgpio = pi_gpio()
    for number in sorted(int(node.name.removeprefix("gpiochip")) for node in DEVICES.glob("gpiochip*")):
        with suppress(lgpio.error), ExitStack() as tried:
            chip = lgpio.gpiochip_open(number)
            tried.callback(lgpio.gpiochip_close, chip)
            *_, label = lgpio.gpio_get_chip_info(chip)
            if label.startswith(_HEADER_CHIP_LABELS):
                opened.push(tried.pop_all())
                return lgpio, chip
    raise DeviceError("No Raspberry Pi header could be opened; check that this user is in the gpio group.")


def jetson_gpio() -> Any:
    from Jetson import GPIO

    GPIO.setwarnings(False)  # about pins that a killed run left claimed, which are ours to take back
    GPIO.setmode(GPIO.BOARD)
    return GPIO
