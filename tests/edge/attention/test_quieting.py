import numpy as np
import pytest

from footwise.attention.quieting import LONGEST_S, Quieting
from footwise.cues import CueKind, Reason
from footwise.mapping.grid import Mark
from footwise.output.pulses import Pulser
from footwise.output.signals import Signal
from footwise.output.spatial import sounding_s
from tests.edge.guidance.ideal import Stroll

ACROSS_M = np.arange(-3, 3, 0.1)


class Halted:
    """A wearer who has just been stopped two metres from a mark."""

    def __init__(self, mark):
        self.stroll, self._quieting, self._pulser = Stroll(), Quieting(), Pulser(sounding_s)
        self.stroll.mark(mark, ACROSS_M, 4)
        while not self.go(0.1, 1.2) or self.cue.kind is not CueKind.STOP:
            assert self.stroll.z_m < 3

    def go(self, seconds, speed_mps=0.0, presses=False):
        """The signals that sound."""
        stroll, signals = self.stroll, []
        for step in range(round(seconds * 10)):
            cue = stroll.go(0.1, speed_mps)[0].cue
            self.cue = self._quieting.apply(cue, presses and not step, stroll.walk, stroll.guide.corridor.hit)
            self._pulser.offer(self.cue)
            signals += [pulse.signal] if (pulse := self._pulser.take(cue.t_s)) else []
        return signals


@pytest.fixture
def quieted():
    wearer = Halted(Mark.RISE)
    assert set(wearer.go(1.5)) == {Signal.STOP}
    assert wearer.go(4, presses=True) == [Signal.STILL_STOPPED] * 2
    assert (wearer.cue.kind, wearer.cue.reason) == (CueKind.STOP, Reason.RISE)
    return wearer


def test_a_step_forward_brings_the_stop_back(quieted):
    assert Signal.STOP in quieted.go(0.5, speed_mps=1.0)


@pytest.mark.parametrize(("mark", "signal"), [(Mark.RISE, Signal.STOP), (Mark.DROP, Signal.DROP)])
def test_something_nearer_brings_the_stop_back_at_once(quieted, mark, signal):
    quieted.stroll.mark(mark, ACROSS_M, 3)
    assert quieted.go(0.1) == [signal]


def test_a_turn_of_the_head_brings_the_stop_back(quieted):
    quieted.stroll.head_deg = 48
    assert Signal.STOP in quieted.go(0.2)


def test_a_stop_that_a_drop_keeps_going_is_named_for_it_and_is_not_quiet(quieted):
    stroll = quieted.stroll
    stroll.mapper.map.log_odds[Mark.RISE] = 0
    stroll.mark(Mark.DROP, ACROSS_M, stroll.z_m + 3.3)
    assert Signal.DROP in quieted.go(0.2)
    assert (quieted.cue.reason, quieted.cue.quiet) == (Reason.DROP, False)


def test_the_stop_comes_back_in_time_even_if_nothing_seems_to_change(quieted):
    assert quieted.go(LONGEST_S)[-1] is Signal.STOP


def test_a_drop_is_never_quieted():
    wearer = Halted(Mark.DROP)
    wearer.go(1.5)
    assert set(wearer.go(3, presses=True)) == {Signal.DROP}


def test_a_press_that_began_before_the_stop_does_not_quiet_it():
    assert set(Halted(Mark.RISE).go(3, presses=True)) == {Signal.STOP}
