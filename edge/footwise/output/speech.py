"""Words as samples, from the espeak-ng program."""

import io
import re
import subprocess
import wave

import numpy as np

from footwise.errors import DeviceError
from footwise.output.spatial import place
from footwise.output.tones import RATE_HZ, Samples, rest, with_soft_edges
from footwise.settings.sound import SoundSettings

TIMEOUT_S = 10.0
PAUSE_S = 0.2
"""After each phrase."""
_MARKUP = re.compile(r"[\[\]\x00-\x1f]")  # espeak-ng takes [[ for phonemes, and a control code for a command


def speak(
    words: str, settings: SoundSettings, direction_deg: float | None = None, pause_s: float = PAUSE_S
) -> Samples:
    """N x 2 samples."""
    command = ["espeak-ng", "--stdout", "-z", "-v", settings.voice, "-s", str(settings.words_per_minute)]
    text = _MARKUP.sub(" ", words).encode(errors="replace")
    try:
        done = subprocess.run(command, input=text, capture_output=True, timeout=TIMEOUT_S, check=True)
        with wave.open(io.BytesIO(done.stdout)) as wav:
            rate_hz, pcm = wav.getframerate(), np.frombuffer(wav.readframes(wav.getnframes()), np.int16)
    except FileNotFoundError as error:
        raise DeviceError("Speech needs espeak-ng; run: sudo apt install espeak-ng") from error
    except (OSError, EOFError, subprocess.SubprocessError, wave.Error) as error:
        raise DeviceError(
            f"espeak-ng cannot speak with the voice {settings.voice}; choose one from: espeak-ng --voices=en"
        ) from error
    voice = np.interp(np.arange(0, len(pcm), rate_hz / RATE_HZ), np.arange(len(pcm)), pcm / 2**15)
    return place(np.concatenate([with_soft_edges(voice), rest(pause_s)]), direction_deg)
