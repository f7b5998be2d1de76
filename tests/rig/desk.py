"""The real supervisor, controls, gates, mixer and vibrator in one process, on a simulated clock.

Only the two child processes are stood in for. Speech is a steady level, which no tone of the aid has.
"""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from footwise.cues import Cue, CueKind, State
from footwise.device.model_choice import ModelChoice
from footwise.device.processes import outputs, supervisor, vision_link
from footwise.device.processes.gate import Gate
from footwise.device.processes.messages import Assignment, AudioStatus, Orders, Report
from footwise.output.mixer import Mixer
from footwise.output.tones import RATE_HZ
from footwise.settings import Settings
from footwise.settings.device import DeviceSettings
from footwise.settings.haptics import HapticsSettings

STEP_S = 0.02
SPEECH_LEVEL = 0.25
LETTERS_A_SECOND = 15


class _Child:
    failures, has_worked = 0, True

    def __init__(self, *_):
        self.inbox, self.outbox = [], []

    def send(self, message):
        self.inbox.append(message)

    def receive(self):
        messages, self.outbox = self.outbox, []
        return messages

    def _nothing(self, *_):
        return False

    worked_at = has_exited = keep_running = dismiss = close = _nothing


class Desk:
    """Set `cue`, `speed_mps` and `has_sound`, then `run`. Needs the `pi` fixture for its motors."""

    def __init__(self, folder, monkeypatch, source="usb", watch=None):
        self.now_s, self.cue, self.speed_mps, self.has_sound = 0.0, Cue(CueKind.NONE, 0), 0.0, True
        self.answer, self.synthesis_s = "Path, clear for 6 metres.", 0.05
        self.reported = {}  # more fields for the next report
        self.blocks, self.sounded, self.felt, self.spoken = [], [], [], []
        for module in outputs, vision_link:
            monkeypatch.setattr(module, "Child", _Child)
        for module in outputs, supervisor:
            monkeypatch.setattr(module, "time", self)
        settings = Settings(
            haptics=HapticsSettings(driver="gpio", motors=(17, 27)),
            device=DeviceSettings(state_folder=str(folder)),
        )
        self._opened = ExitStack()
        assignment = Assignment(settings=settings, source=source)
        self.aid = supervisor.Supervisor(assignment, ModelChoice(), None, self._opened, watch)
        self.mixer, self._shared = Mixer(settings.sound), self.aid.outputs.memory.state
        self._gate, self._orders = Gate(self.mixer.pulser, self._shared, 0.0), Orders(volume=0.5)
        self._phrases, self._serial, self._questions = [], 0, 0
        self._overhear(self.mixer, "_at_volume", self.sounded)
        self._overhear(self.aid.outputs.touch.vibrator, "_start", self.felt)

    def monotonic(self):
        return self.now_s

    def close(self):
        self._opened.close()

    def press(self, action):
        self.aid._press(action, self.now_s)

    def run(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            cue = self.cue and replace(self.cue, t_s=self.now_s)
            if cue:
                self._see(cue)
            self.aid._step(self.now_s)
            self._play(cue)
        return self

    def heard_share(self, words):
        """How many times over these words were heard, counting the time that speech had the ear alone."""
        steady = sum(
            np.sum(block[:, 0] == SPEECH_LEVEL / 2) for _, block, said in self.blocks if said == words
        )
        return steady / RATE_HZ * LETTERS_A_SECOND / len(words)

    def _overhear(self, owner, method, record):
        real = getattr(owner, method)

        def overheard(pulse, *rest):
            record.append((self.now_s, pulse.signal))
            return real(pulse, *rest)

        setattr(owner, method, overheard)

    def _see(self, cue):
        asks, self._questions = self._orders.questions > self._questions, self._orders.questions
        answer = self.answer if asks else None
        report = Report(
            cue,
            State.GUIDING,
            cue.t_s,
            self.speed_mps,
            None,
            41.0,
            False,
            False,
            answer=answer,
            **self.reported,
        )
        self.reported = {}
        self.aid.vision.child.outbox.append(report)

    def _play(self, cue):
        audio, mixer = self.aid.outputs.audio, self.mixer
        for message in audio.inbox:
            if isinstance(message, Orders):
                self._orders = message
            else:
                self._take(message)
        audio.inbox.clear()
        while self._phrases and self._phrases[0][0] <= self.now_s:
            say = self._phrases.pop(0)[1]
            samples = np.full((len(say.words) * RATE_HZ // LETTERS_A_SECOND, 2), SPEECH_LEVEL, np.float32)
            self.spoken.append((say.words, samples))
            mixer.say(samples, say.firm, say.seen_s)
        if cue:
            self._gate.admit(cue)
        self._gate.watch(self._orders, self.now_s)
        mixer.outdate(self._gate.warned_s)
        block = mixer.render(round(STEP_S * RATE_HZ), self.now_s)
        words = next((words for words, samples in self.spoken if samples is mixer._phrase.samples), "")
        self.blocks.append((self.now_s, block, words if mixer._speech else ""))
        if self.has_sound:
            self._shared.played_s = self.now_s
        said = 0 if self._phrases or mixer.announcing else self._serial
        audio.outbox.append(AudioStatus(problem="" if self.has_sound else "No sound output.", said=said))

    def _take(self, say):
        self._serial = say.serial
        if not self.has_sound:
            return
        if say.interrupts:
            self.mixer.hush()
            self._phrases = [phrase for phrase in self._phrases if phrase[1].firm]
        if say.pulse:
            self.mixer.chime(say.pulse)
        if say.words:
            self._phrases.append((self.now_s + self.synthesis_s, say))
