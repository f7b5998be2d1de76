"""The one stream to the headphones. It stays open, since a sleeping output loses the start of a sound."""

import math
import time
from collections.abc import Callable
from typing import Any

from footwise.errors import DeviceError
from footwise.output.tones import RATE_HZ, Samples, samples_in
from footwise.settings.sound import SoundSettings

LONGEST_BLOCK_S = 0.02
"""A new cue waits half a block, on average, to be rendered. Shorter blocks cost more CPU."""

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
        self._render = render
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
            self._stream.start()
        except (portaudio.PortAudioError, ValueError) as error:
            if not (names := output_names()):
                raise DeviceError("No sound output was found; plug in headphones or a sound card.") from error
            raise DeviceError(
                f"The sound output cannot be opened ({str(error).splitlines()[0]}); plug it in, or set "
                f"`output` under [sound] to one of: {', '.join(names)}."
            ) from error

    @property
    def active(self) -> bool:
        return bool(self._stream.active)

    def close(self) -> None:
        self._stream.close()

    def _fill(self, out: Any, count: int, _times: object, status: Any) -> None:
        now_s = time.monotonic()
        block = self._render(count, now_s)
        out[:] = bytes(len(out)) if block is None else block[:, : self._channels].tobytes()
        self.dropouts += status.output_underflow
        self.played_s = now_s
