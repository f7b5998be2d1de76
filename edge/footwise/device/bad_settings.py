"""Telling a wearer with no screen that the settings file is wrong, on the outputs that last worked."""

import time
from contextlib import closing

from footwise.device.last_working import last_working
from footwise.device.processes.messages import Orders
from footwise.device.processes.outputs import Outputs
from footwise.device.processes.systemd import Systemd
from footwise.output.signals import Signal
from footwise.settings import Settings

WORDS = "No guidance. The settings file has an error."
LONGEST_S = 8.0


def announce_bad_settings() -> None:
    last = last_working()
    settings = Settings(sound=last.sound, haptics=last.haptics)
    orders = Orders(volume=settings.sound.volume, closing=True)
    with closing(Outputs(settings, lambda event: None)) as outputs:
        while not outputs.is_up:
            outputs.step(Orders(volume=orders.volume), time.monotonic())
            outputs.wait()
        if outputs.reach_the_wearer:
            Systemd().note_outputs_are_up()
        outputs.tell(WORDS, Signal.FAULT)
        outputs.finish(orders, LONGEST_S)
