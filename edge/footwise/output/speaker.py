"""The one stream to the headphones. It stays open, since a sleeping output loses the start of a sound."""

import logging
import math
import random
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from footwise.errors import DeviceError
from footwise.output.card_level import set_card_level
from footwise.output.tones import RATE_HZ, Samples, samples_in
from footwise.settings.sound import SoundSettings

LONGEST_BLOCK_S = 0.02
"""A new cue waits half a block, on average, to be rendered. Shorter blocks cost more CPU."""
LEVEL_AGAIN_S = 2.0
"""The system restores a card's old volume a moment after it is plugged in, which can undo ours."""

logger = logging.getLogger(__name__)

Render = Callable[[int, float], Samples | None]


def _portaudio() -> Any:
    try:
        import sounddevice
    except ImportError as error:
        raise DeviceError('Sound needs the device extra; run: pip install ".[device]"') from error
    except OSError as error:
        raise DeviceError("Sound needs PortAudio; run: sudo apt install libportaudio2") from error
    return sounddevice


def output_names() -> list[str]:
    return [device["name"] for device in _portaudio().query_devices() if device["max_output_channels"]]


def look_again() -> None:
    """PortAudio lists the outputs only as it starts, and sounddevice has no public way to restart it."""
    portaudio = _portaudio()
    portaudio._terminate()
    portaudio._initialize()


def noise_floor(level_db: float) -> Samples:
    """A second of N x 2 hiss with no sample at zero, so that a headset never takes the stream for silence."""
    is_high = np.frombuffer(random.Random(0).randbytes(2 * RATE_HZ), np.uint8).reshape(-1, 2) > 127
    level = 10 ** (level_db / 20)
    return np.where(is_high, level, -level).astype(np.float32)


def probe(settings: SoundSettings) -> str:
    """Play a moment of silence, and name the output."""
    speaker = Speaker(settings, lambda count, now_s: None)
    time.sleep(0.3)
    played = speaker.played_s > -math.inf
    speaker.close()
    if not played:
        raise DeviceError(f"The sound output {speaker.name} opens but takes no sound; plug it in again.")
    return speaker.name


class Speaker:
    """Calls `render(count, now_s)` on the sound thread. An error there ends the stream, like any other."""

    def __init__(self, settings: SoundSettings, render: Render) -> None:
        self.played_s = -math.inf
        self.dropouts = 0
        self._render, self._card_db = render, settings.card_db
        self._floor, self._floor_at = noise_floor(settings.floor_db), 0
        portaudio = _portaudio()
        try:
            device = portaudio.query_devices(settings.output, "output")
            self.name: str = device["name"]
            self._channels = min(device["max_output_channels"], 2)
            if self._channels == 1 and not settings.mono:
                raise DeviceError(f"{self.name} has one channel; set mono = true under [sound].")
            self._stream = portaudio.RawOutputStream(
                RATE_HZ,
                samples_in(min(LONGEST_BLOCK_S, settings.buffer_ms / 1000 / 2)),
                settings.output,
                self._channels,
                "float32",
                settings.buffer_ms / 1000,
                callback=self._fill,
            )
            self._set_level()
            self._stream.start()
        except (portaudio.PortAudioError, ValueError) as error:
            if not (names := output_names()):
                raise DeviceError("No sound output was found; plug in headphones or a sound card.") from error
            raise DeviceError(
                f"The sound output cannot be opened ({str(error).splitlines()[0]}); plug it in, or set "
                f"`output` under [sound] to one of: {', '.join(names)}."
            ) from error
        self._level_again = threading.Timer(LEVEL_AGAIN_S, self._set_level)
        self._level_again.daemon = True
        self._level_again.start()

    @property
    def active(self) -> bool:
        return bool(self._stream.active)

    def close(self) -> None:
        self._level_again.cancel()
        self._stream.close()

    def _set_level(self) -> None:
        try:
            set_card_level(self.name, self._card_db)
        except DeviceError as error:  # quiet sound is better than none
            logger.warning("%s", error)

    def _fill(self, out: Any, count: int, _times: object, status: Any) -> None:
        now_s = time.monotonic()
        block = self._render(count, now_s)
        start = self._floor_at if self._floor_at + count <= len(self._floor) else 0
        floor, self._floor_at = self._floor[start : start + count], start + count
        out[:] = (floor if block is None else block + floor)[:, : self._channels].tobytes()
        self.dropouts += status.output_underflow
        self.played_s = now_s
