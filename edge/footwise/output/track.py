"""A walk's cues as a stereo sound track, for a WAV file or a video."""

import logging
import wave
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from footwise.cues import Cue
from footwise.errors import DeviceError, FootwiseError
from footwise.output.mixer import SILENCE, Mixer
from footwise.output.speech import PAUSE_S, speak
from footwise.output.tones import RATE_HZ, Samples, samples_in
from footwise.output.unsure_words import UnsureWords
from footwise.ownership import SOUND, writing
from footwise.settings.sound import SoundSettings

BLOCK_S = 0.02
"""As on the wearable, so that words begin as soon after their pulse."""
TAIL_S = 1.0
"""Room for the longest pulse to end, though it starts as the last cue expires."""
WAV_MOST_HOURS = 6
"""A WAV file counts its bytes in 32 bits."""

logger = logging.getLogger(__name__)


class SoundTrack:
    """What the wearer would hear, with the cues' words and the reasons for doubt, from the first cue on."""

    def __init__(self, settings: SoundSettings | None = None) -> None:
        self._settings = settings or SoundSettings()
        self._mixer = Mixer(self._settings, lambda words: self._speak(words, pause_s=0))
        self._unsure, self._can_speak = UnsureWords(), True
        self._start_s: float | None = None
        self._count = 0

    def add(self, cue: Cue, words: Sequence[str] = ()) -> Samples:
        """The N x 2 samples between the cue before and this one. Any other words are spoken from here on."""
        if self._start_s is None:
            self._start_s = cue.t_s
        samples = self._render(samples_in(cue.t_s - self._start_s) - self._count)
        self._mixer.pulser.offer(cue)
        for phrase in filter(None, [*words, self._unsure.words_to_say(cue)]):
            self._mixer.say(self._speak(phrase))
        return samples

    def finish(self) -> Samples:
        """What is still to be heard after the last cue."""
        tail = self._render(samples_in(TAIL_S))
        while self._mixer.announcing:
            tail = np.concatenate([tail, self._render(samples_in(TAIL_S))])
        return tail[: np.nonzero(tail)[0].max(initial=-1) + 1]

    def _speak(self, words: str, pause_s: float = PAUSE_S) -> Samples:
        try:
            return speak(words, self._settings, pause_s=pause_s) if self._can_speak else SILENCE
        except DeviceError as error:
            self._can_speak = False
            logger.warning("The sound has no words. %s", error)
            return SILENCE

    def _render(self, count: int) -> Samples:
        samples = np.zeros((max(count, 0), 2), np.float32)
        for first in range(0, count, samples_in(BLOCK_S)):
            part = samples[first : first + samples_in(BLOCK_S)]
            block = self._mixer.render(len(part), (self._start_s or 0.0) + self._count / RATE_HZ)
            if block is not None:
                part[:] = block
            self._count += len(part)
        return samples


def in_seconds(samples: Samples) -> Iterator[Samples]:
    """The silence of a long gap between frames takes no memory until it is copied, so never copy it whole."""
    return (samples[first : first + RATE_HZ] for first in range(0, len(samples), RATE_HZ))


@contextmanager
def writing_wav(path: Path) -> Iterator[Callable[[Samples], None]]:
    """Yield a function that appends samples to a 16-bit stereo file, which appears if the block succeeds."""
    with writing(path, SOUND) as scratch, scratch.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setnchannels(2)
        wav.setsampwidth(2)
        wav.setframerate(RATE_HZ)

        def write(samples: Samples) -> None:
            if wav.tell() + len(samples) > WAV_MOST_HOURS * 3600 * RATE_HZ:
                raise FootwiseError(f"A WAV file holds {WAV_MOST_HOURS} hours at most; split the walk.")
            for part in in_seconds(samples):
                wav.writeframesraw(np.rint(part * np.iinfo(np.int16).max).astype(np.int16).tobytes())

        yield write
