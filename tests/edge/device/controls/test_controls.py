from types import SimpleNamespace

import pytest

from footwise.cues import Mode
from footwise.device.controls.actions import LENS_SAVE_S, MUTE_REMINDER_S, Controls
from footwise.device.controls.buttons import Action
from footwise.device.controls.choices import ChoiceStore
from footwise.device.controls.tutorial import lessons
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.fieldlog.schema import Mark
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
        told, logged = [], []
        outputs = SimpleNamespace(
            tell=lambda words, signal=None, *_, **how: told.append((words, signal)),
            is_telling=lambda now_s: False,
            sound_works=True,
        )
        controls = Controls(
            settings or Settings(), stores[-1], outputs, logged.append, lambda: ("Fine.", Signal.ON)
        )
        controls.told, controls.logged = told, logged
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


def test_choices_survive_a_restart_but_mute_does_not(switch_on):
    controls = switch_on()
    for action in Action.LOUDER, Action.LOOK, Action.CROSSING, Action.MUTE:
        controls.act(action, 0)
    assert controls.muted
    controls = switch_on()
    assert (controls.volume, controls.mode, controls.muted) == (0.7, Mode.CROSSING, False)
    controls.act(Action.CROSSING, 0)
    assert controls.mode is Mode.LOOK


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
    assert controls.told.count(("", Signal.MUTED)) == 3
    assert not controls.muted


def test_a_mark_is_logged(switch_on):
    controls = switch_on()
    controls.act(Action.MARK, 12.5)
    assert Mark(12.5) in controls.logged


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


def test_a_button_ends_the_tutorial_and_does_nothing_else(switch_on):
    controls = switch_on()
    controls.act(Action.TUTORIAL, 0)
    controls.act(Action.CROSSING, 1)
    assert (controls.tutorial, controls.mode) == (None, Mode.WALK)


def test_walking_on_ends_the_tutorial_before_its_first_example(switch_on):
    controls = switch_on()
    controls.act(Action.TUTORIAL, 0)
    for now_s in range(1, 6):
        controls.watch_walking(True, now_s)
    assert controls.tutorial is None
    assert "you are walking" in controls.told[-1][0]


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
    assert walk(controls, -15.0, 70, 90) == ""
    assert walk(controls, -30.0, 200, 160).count("slipped down") == 1


def test_the_focal_length_is_saved_at_once_and_then_once_a_minute(switch_on):
    controls, saved = switch_on(), []
    for now_s, ratio in (5, 1.1), (6, 1.2), (5 + LENS_SAVE_S, 1.3):
        controls.watch_lens(LearnedLens(ratio, 66.0), now_s)
        saved.append(controls.lens.focal_ratio)
    controls.watch_lens(None, 9 * LENS_SAVE_S)
    assert saved == [1.1, 1.1, 1.3]
    assert switch_on().lens == LearnedLens(1.3, 66.0)
