"""Gets chimes and speech to the mixer without ever making the sound thread wait."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from queue import Queue

from footwise.errors import DeviceError
from footwise.output.mixer import SILENCE, Mixer
from footwise.output.signals import Pulse
from footwise.output.speech import speak
from footwise.output.tones import Samples
from footwise.settings.sound import SoundSettings

_KEPT_CUE_WORDS = 8  # phrases, of up to a megabyte each


class Voice:
    def __init__(self, settings: SoundSettings) -> None:
        self.mixer = Mixer(settings, self._cue_words)
        self.problem = ""
        """Why the last phrase could not be spoken."""
        self._settings = settings
        maker = ThreadPoolExecutor(1, "cue words")  # its own thread, so that no long sentence holds it up
        self._making = lru_cache(_KEPT_CUE_WORDS)(
            lambda words: maker.submit(speak, words, settings, pause_s=0)
        )
        maker.submit(lambda: None)  # starts the thread, which the sound thread has no time for
        self._for_mixer: deque[Callable[[], None]] = deque()
        self._phrases: Queue[tuple[str, bool, float | None, int]] = Queue()
        self._interruptions = 0
        threading.Thread(target=self._synthesise, name="speech", daemon=True).start()

    @property
    def busy(self) -> bool:
        return bool(self._phrases.unfinished_tasks or self._for_mixer or self.mixer.announcing)

    def tell(
        self,
        words: str,
        pulse: Pulse | None = None,
        firm: bool = False,
        interrupts: bool = False,
        seen_s: float | None = None,
    ) -> None:
        if interrupts:
            self._interruptions += 1
            self._for_mixer.append(self.mixer.hush)
        if pulse:
            self._for_mixer.append(partial(self.mixer.chime, pulse))
        if words:
            self._phrases.put((words, firm, seen_s, self._interruptions))

    def deliver(self) -> None:
        """Call it on the sound thread, which alone changes the mixer."""
        while self._for_mixer:
            self._for_mixer[0]()
            self._for_mixer.popleft()

    def _cue_words(self, words: str) -> Samples | None:
        making = self._making(words)
        try:
            return making.result() if making.done() else None
        except DeviceError as error:
            self.problem = str(error)
            self._making.cache_clear()
            return SILENCE

    def _synthesise(self) -> None:
        while True:
            words, firm, seen_s, interruptions = self._phrases.get()
            try:
                phrase = speak(words, self._settings)
                self.problem = ""
                if firm or interruptions == self._interruptions:
                    self._for_mixer.append(partial(self.mixer.say, phrase, firm, seen_s))
                del phrase  # megabytes, which would be held until the next one
            except DeviceError as error:
                self.problem = str(error)
            self._phrases.task_done()
