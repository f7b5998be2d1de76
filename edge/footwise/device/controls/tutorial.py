"""The tutorial: each signal is explained, then played, by sound and by touch."""

from collections import deque
from typing import TYPE_CHECKING

from footwise.device.controls.practice import FacingPractice, Prompt
from footwise.output.signals import Signal
from footwise.settings import Settings

if TYPE_CHECKING:  # the lessons can be written to a file where the live aid cannot run
    from footwise.device.processes.outputs import Outputs

PAUSE_S = 0.6
READING_S = 3.0
"""Without speech, between lessons: time to read the text, or for a companion to."""
LEFT_DEG, RIGHT_DEG = -45.0, 45.0
PRACTICE_PAUSE_S = 0.1
PRACTICE = Prompt("Now practise, three times. Turn until the pulses are straight ahead, and hold still.")


def _lesson(
    words: str, signal: Signal, direction_deg: float | None = None, times: int = 2, soft: bool = False
) -> list[Prompt]:
    return [Prompt(words), *[Prompt("", signal, direction_deg, soft)] * times]


def _worded(words: str, signal: Signal, example: str, direction_deg: float | None = None) -> list[Prompt]:
    """The signal is played alone, and then with a word after it, as on a walk."""
    return [*_lesson(words, signal, direction_deg, times=1), Prompt(example, signal, direction_deg)]


def lessons(settings: Settings, with_practice: bool = False) -> list[Prompt]:
    sound = settings.sound
    sides = "Left is one low note, and right is two high ones. " * (sound.enabled and sound.mono)
    leans = " The beep leans to its side." * (sound.enabled and not sound.mono)
    steps = [
        Prompt("Tutorial. Stand still, because there is no guidance until it ends."),
        Prompt("Footwise adds to your cane or dog, and replaces neither. It never says that a road is safe."),
        *_lesson("This tick, every three seconds, means that you are on course.", Signal.ON_COURSE, times=3),
        Prompt("No tick means no aid. If the ticks stop, Footwise is not helping you."),
        *_lesson(f"To steer, walk towards the pulses. {sides}This is left.", Signal.STEER, LEFT_DEG, 3),
        *_lesson("This is right.", Signal.STEER, RIGHT_DEG, 3),
        *_lesson("This is where your nose points. Faster pulses mean a bigger turn.", Signal.STEER, 0.0, 3),
        Prompt("If left and right were swapped, turn the headphones or the motors round before you walk."),
        *[PRACTICE] * with_practice,
        *_worded(f"This means stop, and a word says why.{leans}", Signal.STOP, "Road"),
        *_lesson("A pulse after it points to the free side. Here that is left.", Signal.STOP, LEFT_DEG),
        *_worded("This also means stop. There is a drop, or stairs lead down.", Signal.DROP, "Stairs down"),
        *_worded("This also means stop. Something is at head height.", Signal.HEAD_STOP, "Head height"),
        *_lesson("A stop ends when you halt. Before a fall, you get this reminder.", Signal.DROP, soft=True),
        Prompt("If you walk on at the fall, the stop sounds once more. Then it lets you go on."),
        *_lesson("This means that what stopped you has gone.", Signal.CLEAR),
        *_worded(
            "This is a notice. It comes from the thing, here on the left.", Signal.NOTICE, "Door", LEFT_DEG
        ),
        *_lesson(
            "A soft notice, with no word, is for something beside you.", Signal.NOTICE, RIGHT_DEG, soft=True
        ),
        Prompt("Do not walk towards a notice. It says where a thing is, and you need not stop."),
        *_lesson("This double tick says nothing about your course, as when you stand still.", Signal.NEUTRAL),
        *_lesson("This means unsure. The camera cannot see, so warnings may be missed.", Signal.UNSURE),
        Prompt("Those are the nine sounds for the way ahead. The next ones are about the device."),
        *_lesson("This is the fault alarm. A part has failed. Rely on your cane or dog.", Signal.FAULT),
        *_lesson("This is a warning about the device, such as a low battery.", Signal.ATTENTION, times=1),
        *_lesson("This reminds you that cues are muted. Stop warnings stay on.", Signal.OFF, times=1),
    ]
    if sound.enabled and settings.haptics.driver != "none":
        steps += _lesson("This vibration means that the headphones are lost.", Signal.NO_SOUND, times=1)
    return [
        *steps,
        Prompt("Press status twice to hear what is ahead, and mark twice for fewer or more notices."),
        Prompt("Press crossing twice for hazards only: indoors, or with a guide or a dog."),
        Prompt("Press crossing once to hold the line that you face, and mark three times for routes."),
        Prompt("That is the end. Remember: no tick, no aid."),
    ]


class Tutorial:
    def __init__(self, settings: Settings, outputs: "Outputs") -> None:
        self._steps, self._outputs = deque(lessons(settings, with_practice=True)), outputs
        self.practice, self._is_practising = FacingPractice(), False
        self._quiet_since_s, self._pause_s = 0.0, 0.0
        self.is_over = False

    def advance(self, now_s: float) -> Prompt | None:
        """Start the next step if the last has been heard, and return it."""
        if self._outputs.is_telling(now_s):
            self._quiet_since_s = now_s
        if now_s - self._quiet_since_s <= self._pause_s:
            return None
        if (step := self._next_step(now_s)) is None:
            self.is_over = True
            return None
        self._outputs.tell(step.words, step.signal, step.direction_deg, soft=step.soft)
        is_read = bool(step.words) and not self._outputs.sound_works
        pause_s = PRACTICE_PAUSE_S if self._is_practising and not step.words else PAUSE_S
        self._quiet_since_s, self._pause_s = now_s, READING_S if is_read else pause_s
        return step

    def _next_step(self, now_s: float) -> Prompt | None:
        """The practice is left out where nothing follows the head, as on a computer with no camera."""
        if self._is_practising and (prompt := self.practice.next_prompt(now_s)):
            return prompt
        if self._steps and self._steps[0] is PRACTICE and not self.practice.can_follow_head(now_s):
            self._steps.popleft()
        step = self._steps.popleft() if self._steps else None
        self._is_practising = step is PRACTICE
        return step
