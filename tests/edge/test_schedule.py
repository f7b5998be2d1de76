import numpy as np
import pytest

from footwise.pose import Pose
from footwise.records import Frame, Motion
from footwise.schedule import Schedule


def scheduled(fps, speed_mps=1.2, seconds=20, yaw_dps=0):
    schedule = Schedule()
    return np.array(
        [
            schedule.next(
                Frame(None, t_s),
                Motion(t_s, Pose(0, 0, 1.6, yaw_dps * t_s, 0), 0, 0, 0, 0, 0, speed_mps, True),
            )
            for t_s in np.arange(round(seconds * fps)) / fps
        ]
    )


@pytest.mark.parametrize("fps", [5, 10, 15, 24, 25, 29.97, 30, 60])
def test_scenes_and_surveys_hold_ten_a_second_at_any_frame_rate(fps):
    assert scheduled(fps).sum(axis=0) / 20 == pytest.approx([min(fps, 10)] * 2, abs=0.06)


def test_no_frame_carries_both_at_full_rate():
    assert not scheduled(30)[1:].all(axis=1).any()


def test_standing_still_reads_fewer_scenes_but_surveys_as_often():
    scenes_hz, surveys_hz = scheduled(30, speed_mps=0).sum(axis=0) / 20
    assert scenes_hz < 3.5
    assert surveys_hz == pytest.approx(10, abs=0.06)


def test_looking_around_while_standing_reads_every_scene():
    assert scheduled(30, speed_mps=0, yaw_dps=90)[:, 0].sum() / 20 == pytest.approx(10, abs=0.06)
