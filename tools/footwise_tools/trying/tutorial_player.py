"""The tutorial without the rest of the aid: played on this machine's outputs, or written to a file."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from footwise.device.controls.tutorial import PAUSE_S, Tutorial, lessons
from footwise.errors import DeviceError
from footwise.output.mixer import Mixer
from footwise.output.signals import Pulse
from footwise.output.spatial import place
from footwise.output.speech import speak
from footwise.output.tones import RATE_HZ, rest
from footwise.output.track import writing_wav
from footwise.settings import Settings


def play_tutorial(settings: Settings, show: Callable[[str], None]) -> None:
    # Not at the top, since Windows can write the file but cannot load these.
    from footwise.device.aid import stop_signal
    from footwise.device.processes.messages import Orders
    from footwise.device.processes.outputs import Outputs

    volume = settings.sound.volume
    orders = Orders(volume=volume, teaching=True)
    with stop_signal() as stop, closing(Outputs(settings, lambda event: None)) as outputs:
        tutorial = Tutorial(settings, outputs)
        outputs.alerts.prints = False
        try:
            while not (stop.is_set() or tutorial.is_over):
                now_s = time.monotonic()
                outputs.step(orders, now_s)
                if (
                    problem := outputs.audio_status.problem
                    or outputs.audio_status.speech_problem
                    or outputs.touch.problem
                ):
                    raise DeviceError(problem)
                if outputs.is_up and (step := tutorial.advance(now_s)) and step.words:
                    show(step.words)
                outputs.wait()
        finally:
            outputs.step(Orders(volume=volume, closing=True), time.monotonic())


def write_tutorial(settings: Settings, path: Path) -> None:
    mixer = Mixer(settings.sound)
    with writing_wav(path) as write:
        for step in lessons(settings):
            if step.signal:
                mixer.chime(Pulse(step.signal, step.direction_deg, soft=step.soft))
            if step.words:
                mixer.say(speak(step.words, settings.sound))
            while (block := mixer.render(RATE_HZ // 10, 0.0)) is not None:
                write(block)
            write(place(rest(PAUSE_S), None))
