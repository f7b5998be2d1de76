import math
from itertools import pairwise
from types import SimpleNamespace

import pytest

from footwise.cues import Cue, CueKind, Mode, Reason, Talk
from footwise.device.controls.actions import LENS_SAVE_S, MUTE_REMINDER_S, Controls
from footwise.device.controls.buttons import Action
from footwise.device.controls.choices import ChoiceStore
from footwise.device.controls.practice import TARGETS_DEG
from footwise.device.controls.tutorial import lessons
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.fieldlog.schema import Bookmark
from footwise.output.signals import Signal
from footwise.settings import Settings
from footwise.settings.walking import WearerSettings


@pytest.fixture
def switch_on(tmp_path):
    stores = []

    def boot(settings=None):
        if stores:
            stores[-1].close()
        stores.append(ChoiceStore(tmp_path))
        told, logged, directions_deg = [], [], []

        def tell(words, signal=None, direction_deg=None, **how):
            told.append((words, signal))
            directions_deg.append(direction_deg)

        outputs = SimpleNamespace(tell=tell, is_telling=lambda now_s: False, sound_works=True, readies=0)
        outputs.gate, outputs.vibrate, outputs.caption = SimpleNamespace(given=None), [].append, [].append
        controls = Controls(
            settings or Settings(), stores[-1], outputs, logged.append, lambda: ("Fine.", Signal.ON)
        )
        controls.told, controls.logged, controls.directions_deg = told, logged, directions_deg
        return controls

    yield boot
    stores[-1].close()


def walk(controls, pitch_deg, seconds, from_s=0):
    for frame in range(seconds * 30):
        controls.watch_mounting(pitch_deg, 41.0, from_s + frame / 30)
    return " ".join(words for words, _ in controls.told)


@pytest.mark.parametrize("action", sorted(set(Action) - {Action.SHUTDOWN}))
def test_every_button_is_answered_by_a_signal_that_can_be_heard_or_felt(switch_on, action):
    controls = switch_on()
    controls.act(action, 0)
    assert controls.told[0][1] is not None


def test_a_long_hold_of_the_status_button_only_asks_to_let_go(switch_on):
    controls = switch_on()
    controls.ask_to_let_go(Action.SHUTDOWN)
    assert (controls.told, controls.shuts_down) == ([("Let go to shut down.", Signal.ON)], False)


def test_choices_survive_a_restart_but_mute_and_a_line_do_not(switch_on):
    controls = switch_on()
    controls.watch_guidance(Cue(CueKind.NONE, 0), None, None, 0)
    for action in Action.LOUDER, Action.LOOK, Action.CROSSING, Action.MUTE:
        controls.act(action, 0)
    assert controls.muted and controls.mode is Mode.CROSSING
    controls = switch_on()
    assert (controls.volume, controls.mode, controls.muted) == (0.7, Mode.LOOK, False)


@pytest.mark.parametrize("content", [b"", b'{"volume": 0', b'{"volume": 0}', b"\xff\x00"])
def test_damaged_choices_give_the_usual_ones(switch_on, tmp_path, content):
    (tmp_path / "choices.json").write_bytes(content)
    assert switch_on().volume == Settings().sound.volume


def test_the_volume_never_reaches_silence(switch_on):
    controls = switch_on()
    for _ in range(30):
        controls.act(Action.QUIETER, 0)
    assert controls.volume > 0.05
    assert controls.told[-1][0] == "Quietest."


def test_a_muted_aid_keeps_reminding_until_a_volume_button_unmutes_it(switch_on):
    controls = switch_on()
    controls.act(Action.MUTE, 0)
    for now_s in range(200):
        controls.step(now_s)
        if now_s == 3 * MUTE_REMINDER_S + 1:
            controls.act(Action.LOUDER, now_s)
    assert controls.told.count(("", Signal.OFF)) == 3
    assert not controls.muted


def test_a_mark_is_logged(switch_on):
    controls = switch_on()
    controls.act(Action.MARK, 12.5)
    assert Bookmark(12.5) in controls.logged


def test_the_tutorial_plays_every_cue_and_then_ends(switch_on):
    controls = switch_on()
    controls.act(Action.TUTORIAL, 0)
    for now_s in range(1, len(lessons(Settings())) + 2):
        assert controls.tutorial
        controls.step(now_s)
    assert controls.tutorial is None
    cues = list(Signal)[: list(Signal).index(Signal.FAULT) + 1]
    assert {signal for _, signal in controls.told} >= set(cues)
    assert any("No tick means no aid" in words for words, _ in controls.told)


def practise(controls, heeds, sees_until_s=math.inf):
    """What is said to someone who turns a part of the way towards each pulse, and where they face then."""
    controls.act(Action.TUTORIAL, 0)
    yaw_deg, faced_deg, is_practising = 170.0, [], False
    for now_s in (step / 10 for step in range(1200)):
        heard = len(controls.told)
        seen_deg = math.remainder(yaw_deg, 360) if now_s < sees_until_s else None
        controls.watch_guidance(Cue(CueKind.NEUTRAL, now_s), None, seen_deg, now_s)
        controls.step(now_s)
        for words, signal in controls.told[heard:]:
            is_practising = (is_practising or "practise" in words) and "means stop" not in words
            yaw_deg += heeds * controls.directions_deg[-1] if is_practising and signal is Signal.STEER else 0
            faced_deg += [yaw_deg] * (words == "You are facing it.")
    assert controls.tutorial is None
    return " ".join(words for words, _ in controls.told), faced_deg


def test_the_tutorial_lets_the_wearer_practise_facing_a_sound(switch_on):
    _, faced_deg = practise(switch_on(), heeds=0.3)
    turns_deg = [after - before for before, after in pairwise([170, *faced_deg])]
    assert turns_deg == pytest.approx(TARGETS_DEG, abs=8)


def test_someone_who_does_not_find_the_sound_is_told_where_it_was(switch_on):
    said, faced_deg = practise(switch_on(), heeds=0)
    assert "It was 35 degrees to your left." in said
    assert not faced_deg


@pytest.mark.parametrize(("sees_until_s", "begins"), [(0, False), (20, True)])
def test_the_practice_needs_a_camera_that_follows_the_head(switch_on, sees_until_s, begins):
    said, _ = practise(switch_on(), heeds=0, sees_until_s=sees_until_s)
    assert ("practise" in said, "cannot follow your head" in said) == (begins, begins)


def test_hazards_only_and_talkativeness_are_kept_and_crossing_goes_back_to_them(switch_on):
    controls = switch_on()
    for action in Action.HAZARDS, Action.TALK, Action.TALK:
        controls.act(action, 0)
    controls = switch_on()
    controls.watch_guidance(Cue(CueKind.NONE, 0), None, None, 0)
    controls.act(Action.CROSSING, 0)
    assert (controls.mode, controls.talk) == (Mode.CROSSING, Talk.QUIET)
    modes = []
    for action in Action.CROSSING, Action.HAZARDS, Action.HAZARDS, Action.LOOK:
        controls.act(action, 0)
        modes.append(controls.mode)
    assert modes == [Mode.HAZARDS, Mode.WALK, Mode.HAZARDS, Mode.LOOK]


def test_the_level_of_talk_can_be_counted_by_touch(switch_on):
    controls, counts = switch_on(), {}
    for _ in Talk:
        controls.told.clear()
        controls.act(Action.TALK, 0)
        counts[controls.talk] = len(controls.told)
    assert counts == {Talk.QUIET: 1, Talk.NORMAL: 2, Talk.CHATTY: 3}


@pytest.mark.parametrize(
    ("kind", "reason", "acknowledgements", "words"),
    [
        (CueKind.NONE, None, 0, "Fine."),
        (CueKind.STOP, Reason.OBSTACLE, 1, "Fine."),
        (CueKind.STOP, Reason.DROP, 0, "A stop for a drop or stairs stays on. Fine."),
    ],
)
def test_the_status_button_also_acknowledges_a_stop(switch_on, kind, reason, acknowledgements, words):
    controls = switch_on()
    controls.watch_guidance(Cue(kind, 5.0, reason=reason), None, 0.0, 5.0)
    controls.act(Action.STATUS, 5.1)
    assert (controls.acknowledgements, controls.told[-1][0]) == (acknowledgements, words)


def test_asking_while_vision_is_down_gives_the_status_and_not_silence(switch_on):
    controls = switch_on()
    controls.watch_guidance(Cue(CueKind.NONE, 5.0), None, 0.0, 5.0)
    controls.act(Action.ASK, 6.0)
    assert (controls.questions, controls.told) == (0, [("Cannot see. Fine.", Signal.ATTENTION)])


def test_a_button_ends_the_tutorial_and_does_nothing_else(switch_on):
    controls = switch_on()
    controls.act(Action.TUTORIAL, 0)
    controls.act(Action.CROSSING, 1)
    assert (controls.tutorial, controls.mode) == (None, Mode.WALK)


def test_the_mounting_check_sets_the_pitch_until_the_setting_is_edited(switch_on):
    controls = switch_on()
    controls.act(Action.MOUNTING, 0)
    assert "11 degrees down. That is good" in walk(controls, -11.0, 8)
    assert switch_on().pitch_deg == -11
    assert switch_on(Settings(wearer=WearerSettings(camera_pitch_deg=-18))).pitch_deg == -18


@pytest.mark.parametrize(
    ("pitch_deg", "advice"), [(-40.0, "up by 27"), (4.0, "down by 17"), (None, "could not see")]
)
def test_a_bad_mounting_gets_advice_and_is_not_saved(switch_on, pitch_deg, advice):
    controls = switch_on()
    controls.act(Action.MOUNTING, 0)
    assert advice in walk(controls, pitch_deg, 45)
    assert controls.pitch_deg == Settings().wearer.camera_pitch_deg


def test_a_slip_is_told_once_and_a_spell_of_looking_down_is_not(switch_on):
    controls = switch_on()
    walk(controls, -15.0, 70)
    walk(controls, -35.0, 20, 70)
    told = walk(controls, -15.0, 70, 90)
    assert told == "Things at head height are out of view. Look up, or tilt the camera up."
    assert walk(controls, -30.0, 200, 160).count("slipped down") == 1


def test_a_view_that_misses_head_height_is_told_once_each_time(switch_on):
    controls = switch_on()
    assert walk(controls, -20.0, 30) == ""
    assert walk(controls, -35.0, 20, 30).count("head height") == 1
    walk(controls, -15.0, 20, 50)
    assert walk(controls, -35.0, 10, 70).count("head height") == 2


def test_the_focal_length_is_saved_at_once_and_then_once_a_minute(switch_on):
    controls, saved = switch_on(), []
    for now_s, ratio in (5, 1.1), (6, 1.2), (5 + LENS_SAVE_S, 1.3):
        controls.watch_lens(LearnedLens(ratio, 66.0), now_s)
        saved.append(controls.lens.focal_ratio)
    controls.watch_lens(None, 9 * LENS_SAVE_S)
    assert saved == [1.1, 1.1, 1.3]
    assert switch_on().lens == LearnedLens(1.3, 66.0)
