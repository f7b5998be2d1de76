from types import SimpleNamespace

from footwise.cues import Cue, CueKind
from footwise.device.processes.pace import LONGEST_INTERVAL_S, Pace


def interval_after(pace, motion_s, scene_s):
    for _ in range(600):
        pace.worked(motion_s + scene_s / (30 * pace.scene_interval_s(hot=False)))
    return pace.scene_interval_s(hot=False)


def test_a_slow_board_reads_the_scene_less_often_until_it_keeps_up():
    pace = Pace(10, 30)
    assert interval_after(pace, 0.002, 0.01) == 0.1
    slowed_s = interval_after(pace, 0.01, 0.08)
    assert pace.slowed
    assert 0.6 < 30 * 0.01 + 0.08 / slowed_s < 0.8
    assert interval_after(pace, 0.05, 0.2) == LONGEST_INTERVAL_S
    assert interval_after(pace, 0.002, 0.01) == 0.1


def test_a_hot_board_halves_the_scene_rate():
    assert Pace(10, 30).scene_interval_s(hot=True) == 0.2


def fps_after(pace, t_s, speed_mps=0.0, yaw_dps=0.0, direction_deg=None):
    motion = SimpleNamespace(speed_mps=speed_mps, yaw_dps=yaw_dps, pitch_dps=0.0)
    pace.rest_if_standing(
        SimpleNamespace(t_s=t_s, motion=motion, cue=Cue(CueKind.NONE, t_s, 0, direction_deg))
    )
    return pace.fps


def test_standing_halves_the_frame_rate_and_any_stir_restores_it_at_once():
    for stir in (
        {"speed_mps": 0.2},
        {"speed_mps": None},
        {"yaw_dps": 60},
        {"yaw_dps": None},
        {"direction_deg": 9},
    ):
        pace = Pace(10, 30)
        assert [fps_after(pace, 0), fps_after(pace, 1.5), fps_after(pace, 1.6, **stir)] == [30, 15, 30]
