import time

import pytest

from footwise.fieldlog.schema import CUED, SILENT, TrialStart
from footwise.fieldlog.trial import arm_at
from footwise.output.signals import Signal
from tests.rig.sound_server import IS_INSTALLED, wait_for
from tests.rig.wearable import Wearable

BLOCK_S = 2.0
EDGE_S = 0.3  # a pulse that began in one block can reach the ear in the next


@pytest.mark.realtime
@pytest.mark.skipif(not IS_INSTALLED, reason="PulseAudio or espeak-ng is not installed")
def test_heard_through_a_sound_server_a_trial_beeps_then_withholds_steering_until_a_press(tmp_path):
    with Wearable(tmp_path, log={"trial": {"participant": "P1", "route": "A", "block_s": BLOCK_S}}) as aid:
        aid.start()
        aid.wait_to_hear("Trial started")
        trial = wait_for(lambda: aid.records(TrialStart))[0]
        time.sleep(trial.first_block_s + 2 * BLOCK_S - time.monotonic())
        beep_s = min(aid.sound.onsets_s(Signal.SYNC, trial.t_s - 0.5))
        heard_s = aid.sound.onsets_s(Signal.STEER, trial.first_block_s)
        felt_s = [start_s for start_s, _, _, level in aid.vibrations(trial.first_block_s) if level == 1]
        aid.press("louder")
        aid.wait_to_hear("The trial is over")
    print(f"The sync beep was heard {(beep_s - trial.t_s) * 1000:.0f} ms after its logged time")
    assert abs(beep_s - trial.t_s) < 0.25
    for pulses_s in heard_s, felt_s:
        arms = {(arm_at(trial, t_s - EDGE_S), arm_at(trial, t_s)) for t_s in pulses_s}
        assert (CUED, CUED) in arms
        assert (SILENT, SILENT) not in arms
