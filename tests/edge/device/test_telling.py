"""Nothing talks over or outlasts a warning, no mode is hidden, and saved state is the wearer's own."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest

from footwise.cues import Cue, CueKind, Mode, Reason, Talk
from footwise.device.controls.buttons import Action
from footwise.device.controls.modes import MODE_WORDS
from footwise.device.processes.gate import LATE_S
from footwise.output.signals import Pulse, Signal, signal_of
from footwise.output.spatial import sound_of
from tests.rig.desk import STEP_S, Desk

PRESSES = sorted(set(Action) - {Action.SHUTDOWN})
DROP = Cue(CueKind.STOP, 0, 1, reason=Reason.DROP)


@pytest.fixture
def switch_on(tmp_path, monkeypatch, pi):
    desks = []

    def boot(saved=None, **options):
        if desks:
            desks[-1].close()
        if saved:
            (tmp_path / "choices.json").write_text(json.dumps(saved))
        desks.append(Desk(tmp_path, monkeypatch, **options))
        return desks[-1]

    yield boot
    desks[-1].close()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "warning",
    [
        DROP,
        Cue(CueKind.STOP, 0, 1, reason=Reason.OBSTACLE),
        Cue(CueKind.STOP, 0, 1, reason=Reason.HEAD_HEIGHT),
        Cue(CueKind.FAULT, 0, 1, reason=Reason.FROZEN),
        None,
    ],
    ids=["drop", "obstacle", "head height", "frozen picture", "no picture"],
)
def test_no_run_of_presses_delays_silences_or_covers_a_stop_or_the_alarm(switch_on, warning, seed):
    desk, chance = switch_on().run(1), random.Random(seed)

    def press_at_random(seconds):
        ends_s = desk.now_s + seconds
        while desk.now_s < ends_s:
            desk.press(chance.choice(PRESSES))
            desk.run(chance.uniform(0.1, 0.9))

    press_at_random(2)
    began_s, desk.cue = desk.now_s, warning
    press_at_random(9)
    cue = warning or Cue(CueKind.FAULT, 0)
    signal, late_s = signal_of(cue), 0 if warning else LATE_S
    for pulses in desk.sounded, desk.felt:
        times_s = [t_s for t_s, given in pulses if given is signal and t_s >= began_s]
        assert times_s[0] <= began_s + late_s + 2 * STEP_S
        assert max(b - a for a, b in pairwise([*times_s, desk.now_s])) <= cue.repeat_s + 2 * STEP_S
    alone = sound_of(Pulse(signal))[:, 0]
    sound = np.concatenate([np.zeros(960) if block is None else block[:, 0] for _, block, _ in desk.blocks])
    for t_s in [t_s for t_s, given in desk.sounded if given is signal and began_s <= t_s < desk.now_s - 0.5]:
        around = sound[round((t_s - STEP_S) * 48_000) :][: len(alone) + 1300]
        start = np.correlate(around, alone).argmax()
        assert np.corrcoef(around[start:][400 : len(alone)], alone[400:])[0, 1] > 0.9999
        assert abs(around[start:][400 : len(alone)].mean()) < 0.002  # speech is a steady level


@pytest.mark.parametrize("kind", [CueKind.EDGE, CueKind.NOTICE])
def test_a_press_does_not_cut_short_a_warning_that_is_felt_only_once(switch_on, kind):
    desk = switch_on().run(3)
    desk.cue, began_s = Cue(kind, 0, 1, 20.0), desk.now_s
    desk.run(0.06).press(Action.LOUDER)
    (_, first), (answered_s, second) = [pulse for pulse in desk.run(1).felt if pulse[0] > began_s]
    assert (first, second) == (signal_of(desk.cue), Signal.ON) and answered_s > began_s + 0.3


@pytest.mark.parametrize("is_muted", [False, True])
@pytest.mark.parametrize("synthesis_s", [0.05, 3.0])
@pytest.mark.parametrize("kind", [CueKind.STOP, CueKind.EDGE, CueKind.NOTICE, CueKind.UNSURE, CueKind.FAULT])
def test_an_answer_does_not_outlast_a_warning_or_begin_after_it(switch_on, kind, synthesis_s, is_muted):
    desk = switch_on().run(3)
    if is_muted:
        desk.press(Action.MUTE)
    desk.synthesis_s = synthesis_s
    desk.press(Action.ASK)
    desk.run(0.6).cue = Cue(kind, 0, 1, words="Door" if kind is CueKind.NOTICE else None)
    warned_s = desk.now_s
    desk.run(0.3).cue = Cue(CueKind.NONE, 0, 2)
    spoken_s = [t_s for t_s, _, words in desk.run(6).blocks if words == desk.answer]
    assert bool(spoken_s) == (synthesis_s < 0.6)
    assert max(spoken_s, default=0) <= warned_s + STEP_S


@pytest.mark.parametrize("cue", [DROP, Cue(CueKind.STEER, 0, 1, 30.0)])
def test_an_answer_is_heard_whole_through_the_cue_that_was_asked_about(switch_on, cue):
    desk = switch_on().run(3)
    desk.cue = cue
    desk.run(0.5).press(Action.ASK)
    assert desk.run(5).heard_share(desk.answer) > (0.95 if cue is DROP else 0.85)


@pytest.mark.parametrize("is_muted", [False, True])
def test_a_cues_words_are_shown_once_and_mute_spares_only_a_stops(switch_on, is_muted):
    desk = switch_on().run(1)
    if is_muted:
        desk.press(Action.MUTE)
    desk.cue = Cue(CueKind.NOTICE, 0, 1, words="Door")
    desk.run(1).cue = Cue(CueKind.STOP, 0, 2, reason=Reason.ROAD, words="Road")
    shown = [words for _, words in desk.run(3).aid.outputs.transcript]
    assert (shown.count("Door"), shown.count("Road")) == (not is_muted, 1)


def test_the_tutorial_neither_begins_nor_goes_on_during_a_stop(switch_on):
    desk = switch_on().run(1)
    desk.press(Action.TUTORIAL)
    assert desk.run(5).aid.controls.tutorial
    desk.cue = DROP
    assert not desk.run(0.1).aid.controls.tutorial
    desk.press(Action.TUTORIAL)
    assert (desk.aid.controls.tutorial, desk.aid.controls.reply) == (None, "No tutorial during a warning.")


@pytest.mark.parametrize(
    ("speed_mps", "moves_s", "ends"), [(0.3, 2.5, True), (1.2, 0.7, True), (0.3, 1, False)]
)
def test_walking_at_any_pace_ends_the_tutorial_and_shifting_ones_weight_does_not(
    switch_on, speed_mps, moves_s, ends
):
    desk = switch_on().run(1)
    desk.press(Action.TUTORIAL)
    for _ in range(4):
        desk.speed_mps = speed_mps
        desk.run(moves_s).speed_mps = 0.0
        assert ("you are walking" in desk.run(3).aid.controls.reply) == ends


@pytest.mark.parametrize("late", ["nothing", "camera", "sound", "a press cuts in"])
def test_a_saved_mode_is_heard_whole_whichever_part_comes_up_late(switch_on, late):
    desk = switch_on({"hazards": True})
    if late == "camera":
        desk.run(0.1).cue = None
        desk.run(3).cue = Cue(CueKind.NEUTRAL, 0)
    elif late == "sound":
        desk.has_sound = False
        desk.run(3).has_sound = True
    elif late == "a press cuts in":
        desk.run(1.5).press(Action.LOUDER)
    desk.cue = Cue(CueKind.NEUTRAL, 0)
    assert 0.95 < desk.run(15).heard_share(MODE_WORDS[Mode.HAZARDS]) < 1.9


def test_by_touch_each_mode_has_its_own_count_at_the_start_and_after_the_status(switch_on):
    counts = []
    for saved in {"look": False}, {"crossing": True}, {"hazards": True}, {"look": True}:
        desk = switch_on(saved).run(9)
        felt = [signal for _, signal in desk.felt if signal is not Signal.ON_COURSE]
        assert felt[0] is Signal.READY
        if "crossing" in saved:  # which no start is ever in
            desk.press(Action.CROSSING)
        desk.run(5).felt.clear()
        desk.press(Action.STATUS)
        counts.append(
            (felt.count(Signal.ON), [signal for _, signal in desk.run(5).felt].count(Signal.ON) - 1)
        )
    assert counts == [(0, 0), (0, 1), (2, 2), (3, 3)]


def test_a_muted_aid_goes_on_saying_that_it_is_covered(switch_on):
    desk = switch_on().run(1)
    desk.press(Action.MUTE)
    desk.cue = Cue(CueKind.UNSURE, 0, 1, reason=Reason.COVERED)
    assert desk.run(45).heard_share("The lens is covered.") > 4.5
    assert [signal for _, signal in desk.felt].count(Signal.UNSURE) == 5


def test_playing_a_recording_neither_takes_nor_changes_the_wearers_choices(switch_on, tmp_path):
    saved = {"look": True, "volume": 0.25, "mounting": {"pitch_deg": -9, "instead_of_deg": -15}}
    controls = switch_on(saved, source="walk.mp4").aid.controls
    assert (controls.mode, controls.volume, controls.pitch_deg) == (Mode.WALK, 0.25, -15)
    for action in Action.HAZARDS, Action.LOUDER, Action.MOUNTING:
        controls.act(action, 0)
    for frame in range(300):
        controls.watch_mounting(-12.0, 41.0, frame / 30)
    assert (controls.mode, controls.pitch_deg) == (Mode.HAZARDS, -12)
    controls = switch_on().aid.controls
    assert (controls.mode, controls.volume, controls.pitch_deg) == (Mode.LOOK, 0.25, -9)


@pytest.mark.parametrize(
    "bad", [{"lens": {"focal_ratio": 9}}, {"mounting": 3}, {"look": "yes"}, {"format": None}]
)
def test_a_saved_choice_that_is_bad_costs_only_itself(switch_on, bad):
    controls = switch_on({"volume": 0.09, "hazards": True, "talk": "quiet"} | bad).aid.controls
    assert (controls.volume, controls.mode, controls.talk) == (0.09, Mode.HAZARDS, Talk.QUIET)
