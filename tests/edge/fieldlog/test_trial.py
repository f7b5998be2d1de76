import pytest

from footwise.cues import Cue, CueKind
from footwise.fieldlog.schema import CUED, SILENT, Step
from footwise.fieldlog.trial import arm_at, cue_in_arm, start_trial
from footwise.settings.log import TrialSettings
from tests.edge.fieldlog.made_up import read_walk, write_walk


def arms(seed=0, participant="P1"):
    trial = start_trial(TrialSettings(participant=participant, route="A", seed=seed, block_s=10), 100.0, 20.0)
    assert arm_at(trial, 119.9) is None
    return "".join(arm_at(trial, 125.0 + 10 * block)[0] for block in range(24))


def test_blocks_come_in_balanced_pairs_whose_order_the_seed_and_codes_fix():
    order = arms()
    assert {order[place : place + 2] for place in range(0, 24, 2)} == {"cs", "sc"}
    assert order == "sccscssccscscssccssccssc"  # a study may span versions
    assert len({order, arms(seed=1), arms(participant="P2")}) == 3


@pytest.mark.parametrize("arm", [CUED, SILENT])
def test_warnings_are_never_withheld_and_nothing_says_on_course(arm):
    for kind in CueKind:
        cue = Cue(kind, 1.0, 7, 15.0)
        given = cue_in_arm(cue, arm)
        assert given.kind is not CueKind.NONE
        if kind in (CueKind.STOP, CueKind.FAULT, CueKind.UNSURE, CueKind.CLEAR):
            assert given is cue


def test_a_withheld_cue_cannot_be_told_from_the_tick_of_either_arm():
    tick = cue_in_arm(Cue(CueKind.NONE, 1.0, 3), CUED)
    assert tick.kind is CueKind.NEUTRAL
    for serial, kind in enumerate((CueKind.NONE, CueKind.STEER, CueKind.NOTICE, CueKind.EDGE, CueKind.LOOK)):
        cue = Cue(kind, 1.0, serial, -30.0, 0.5)
        assert cue_in_arm(cue, SILENT) == tick
        assert cue_in_arm(cue, None) is cue
        assert cue_in_arm(cue, CUED) is cue or kind is CueKind.NONE


def test_the_log_keeps_the_computed_cue_beside_its_arm(tmp_path):
    write_walk(tmp_path, 20, fps=1, trial=TrialSettings(participant="P1", route="A", block_s=10))
    assert {step.arm for step in read_walk(tmp_path, Step)[1] if step.cue == "steer"} == {CUED, SILENT}
