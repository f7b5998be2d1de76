"""Headers to wire motors and buttons to."""

import sys
from types import SimpleNamespace

import pytest


class FakeJetson:
    """Jetson.GPIO on an Orin Nano, which has PWM on three pins.

    The header's level shifter holds a pin low once it has been grounded, against a weak pull-up: `latches`.
    """

    BOARD, OUT, IN, LOW = 10, 0, 1, 0

    def __init__(self):
        self.claimed, self.duty, self.grounded, self._mode = {}, {}, set(), None
        self.latches, self._low = set(), set()

    def setwarnings(self, shown):
        pass

    def setmode(self, mode):
        self._mode = mode

    def setup(self, pin, direction, initial=None):
        assert self._mode == self.BOARD
        self.claimed[pin] = direction

    def input(self, pin):
        assert self.claimed[pin] == self.IN
        self._low = self.grounded | (self._low & self.latches)
        return int(pin not in self._low)

    def cleanup(self, pin):
        del self.claimed[pin]

    def PWM(self, pin, frequency_hz):  # noqa: N802
        if pin not in (15, 32, 33):
            raise ValueError(f"Channel {pin} is not a PWM")

        def change(percent):
            assert 0 <= percent <= 100
            self.duty[pin] = percent

        return SimpleNamespace(start=change, ChangeDutyCycle=change, stop=lambda: None)


@pytest.fixture
def jetson(monkeypatch):
    gpio = FakeJetson()
    monkeypatch.setitem(sys.modules, "Jetson", SimpleNamespace(GPIO=gpio))
    return gpio
