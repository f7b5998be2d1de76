"""Telling a wearer with no screen that the settings file is wrong, on the outputs that last worked."""

import time
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from footwise.device.folders import state_folder
from footwise.device.messages import Orders
from footwise.device.outputs import Outputs
from footwise.errors import FootwiseError
from footwise.files import replacing
from footwise.output.signals import Signal
from footwise.settings import Settings
from footwise.settings.device import DeviceSettings

WORDS = "No guidance. The settings file has an error."
LONGEST_S = 8.0


def _path() -> Path:
    return state_folder(DeviceSettings()) / "outputs.json"  # a folder that no setting can move


def remember_outputs(settings: Settings) -> None:
    if not settings.sound.enabled and settings.haptics.driver == "none":
        return
    content = msgspec.json.encode({"sound": settings.sound, "haptics": settings.haptics})
    with suppress(OSError, FootwiseError), replacing(_path()) as scratch:
        scratch.write_bytes(content)


def announce_bad_settings() -> None:
    settings = Settings()
    with suppress(OSError, msgspec.DecodeError):
        settings = msgspec.json.decode(_path().read_bytes(), type=Settings)
    orders = Orders(volume=settings.sound.volume, closing=True)
    with closing(Outputs(settings, lambda event: None)) as outputs:
        while not outputs.is_up:
            outputs.step(Orders(volume=orders.volume), time.monotonic())
            outputs.wait()
        outputs.tell(WORDS, Signal.FAULT)
        outputs.finish(orders, LONGEST_S)
