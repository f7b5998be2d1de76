"""Gets chimes and speech to the mixer without ever making the sound thread wait."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from queue import Queue

from footwise.errors import DeviceError
from footwise.output.mixer import Mixer
from footwise.output.signals import Pulse
from footwise.output.speech import speak
from footwise.settings.sound import SoundSettings


class Voice:
    def __init__(self, mixer: Mixer, settings: SoundSettings) -> None:
        self.problem = ""
        """Why the last phrase could not be spoken."""
        self._mixer, self._settings = mixer, settings
        self._for_mixer: deque[Callable[[], None]] = deque()
        self._phrases: Queue[tuple[str, bool, float | None, float | None, int]] = Queue()
        self._interruptions = 0
        threading.Thread(target=self._synthesise, name="speech", daemon=True).start()

    @property
    def busy(self) -> bool:
        return bool(self._phrases.unfinished_tasks or self._for_mixer or self._mixer.announcing)

    def tell(
        self,
        words: str,
        pulse: Pulse | None = None,
        firm: bool = False,
        interrupts: bool = False,
        direction_deg: float | None = None,
        seen_s: float | None = None,
    ) -> None:
        if interrupts:
            self._interruptions += 1
            self._for_mixer.append(self._mixer.hush)
        if pulse:
            self._for_mixer.append(partial(self._mixer.chime, pulse))
        if words:
            self._phrases.put((words, firm, direction_deg, seen_s, self._interruptions))

    def deliver(self) -> None:
        """Call it on the sound thread, which alone changes the mixer."""
        while self._for_mixer:
            self._for_mixer[0]()
            self._for_mixer.popleft()

    def _synthesise(self) -> None:
        while True:
            words, firm, direction_deg, seen_s, interruptions = self._phrases.get()
            try:
                phrase = speak(words, self._settings, direction_deg)
                self.problem = ""
                if firm or interruptions == self._interruptions:
                    self._for_mixer.append(partial(self._mixer.say, phrase, firm, seen_s))
                del phrase  # megabytes, which would be held until the next one
            except DeviceError as error:
                self.problem = str(error)
            self._phrases.task_done()
