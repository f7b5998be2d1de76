import numpy as np
import pytest

from footwise.pose import Pose
from footwise.records import Frame, Motion
from footwise.schedule import Job, Schedule

SECONDS = 20


def scheduled(fps, speed_mps=1.2, yaw_dps=0, hard=lambda frame: False):
    schedule, frames = Schedule(), []
    for frame in range(round(SECONDS * fps)):
        t_s = frame / fps
        foreseen = schedule.begin(Frame(None, t_s, scene_interval_s=0.1))
        motion = Motion(t_s, Pose(0, 0, 1.6, yaw_dps * t_s, 0), 0, 0, 0, 0, 0, speed_mps, True)
        frames.append(schedule.jobs(motion, hard(frame)))
        assert foreseen or Job.SURVEY not in frames[-1]
    return frames


def rate_hz(frames, job):
    return sum(jobs.count(job) for jobs in frames) / SECONDS


@pytest.mark.parametrize("fps", [5, 10, 15, 20, 24, 25, 29.97, 30, 60])
@pytest.mark.parametrize("job", Job)
def test_every_job_holds_ten_a_second_at_any_frame_rate(fps, job):
    assert rate_hz(scheduled(fps), job) == pytest.approx(min(fps, 10), abs=0.06)


def test_no_frame_carries_two_jobs_at_full_rate():
    assert max(map(len, scheduled(30)[1:])) == 1


@pytest.mark.parametrize("hard_share", [0.1, 0.5, 1.0])
def test_frames_that_are_hard_to_track_delay_jobs_but_lose_none(hard_share):
    hard = np.random.default_rng(0).random(30 * SECONDS) < hard_share
    frames = scheduled(30, hard=hard.__getitem__)
    assert [rate_hz(frames, job) for job in Job] == pytest.approx([10] * len(Job), abs=0.11)
    planned = [frame for frame, jobs in enumerate(frames) if Job.SURVEY in jobs]
    assert np.diff(planned).max() <= 7


def test_standing_still_reads_fewer_scenes_but_surveys_as_often():
    frames = scheduled(30, speed_mps=0)
    assert rate_hz(frames, Job.SCENE) < 3.5
    assert rate_hz(frames, Job.SURVEY) == pytest.approx(10, abs=0.06)


def test_looking_around_while_standing_reads_every_scene():
    assert rate_hz(scheduled(30, speed_mps=0, yaw_dps=90), Job.SCENE) == pytest.approx(10, abs=0.06)
