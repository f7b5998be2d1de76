import errno
import os
import subprocess
import sys
import threading
import time

import pytest

from footwise.fieldlog import recorder as recorder_module
from footwise.fieldlog.recorder import LogMessage, Recorder
from footwise.fieldlog.schema import Bookmark, FaultChange, Said, Step, TrialEnd
from footwise.settings.log import TrialSettings
from tests.edge.fieldlog.made_up import Vision, read_walk, settings_with

TRIAL = TrialSettings(participant="P1", route="A")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(recorder_module, "FLUSH_INTERVAL_S", 0.01)


class Aid:
    def __init__(self, folder, **log_settings):
        settings = settings_with(**log_settings)
        self.recorder, self._vision = Recorder(settings, folder), Vision(settings)
        self.t_s, self.told, self.can_be_heard = 0.0, [], True

    def step(self):
        self.t_s += 0.1
        self.recorder.add_entry(self._vision.entry(self.t_s))
        self.told += self.recorder.poll(self.t_s, self.can_be_heard)

    def run_until(self, done):
        deadline_s = time.monotonic() + 30
        while not done():
            assert time.monotonic() < deadline_s
            self.step()
            time.sleep(0.005)

    def failing(self):
        return LogMessage.DISK_FAILED in self.recorder.status()


def test_the_recorder_does_not_load_opencv():
    code = "import sys, footwise.fieldlog.recorder; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("pictures", "told"),
    [("none", []), ("marks", [LogMessage.PICTURES_MARKS]), ("walk", [LogMessage.PICTURES_WALK])],
)
def test_recording_pictures_is_said_aloud_and_in_the_status(tmp_path, pictures, told):
    aid = Aid(tmp_path, pictures=pictures)
    aid.step()
    aid.step()
    aid.recorder.close()
    assert aid.told == aid.recorder.status() == told
    assert [said.text for said in read_walk(tmp_path, Said)[1]] == [notice.value for notice in told]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EIO])
def test_a_failing_disk_is_told_once_and_logging_resumes(tmp_path, monkeypatch, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    aid = Aid(tmp_path)
    aid.run_until(lambda: any(tmp_path.rglob("*.mcap")))
    for _ in range(2):
        with monkeypatch.context() as patch:
            patch.setattr("footwise.fieldlog.writer.write_chunk", fail)
            aid.run_until(aid.failing)
        aid.run_until(lambda: not aid.failing())
    aid.recorder.close()
    walk, records = read_walk(tmp_path)
    assert aid.told == [LogMessage.DISK_FAILED]
    assert walk.loss.gaps
    assert [record for record in records if isinstance(record, Step)][-1].t_s == aid.t_s
    assert [record for record in records if isinstance(record, FaultChange)][-1].active is False


def test_a_folder_that_cannot_be_made_is_told_once_and_starts_no_trial(tmp_path):
    (tmp_path / "file").touch()
    aid = Aid(tmp_path / "file/logs", trial=TRIAL)
    aid.run_until(lambda: aid.failing() and aid.t_s > 2)
    aid.recorder.close()
    assert (aid.told, aid.recorder.trial) == ([LogMessage.DISK_FAILED], None)


def test_a_stalled_disk_blocks_no_call_bounds_memory_keeps_marks_and_ends_a_trial(tmp_path, monkeypatch):
    aid, stalled, released = Aid(tmp_path, trial=TRIAL), threading.Event(), threading.Event()
    aid.run_until(lambda: aid.recorder.trial)
    monkeypatch.setattr(os, "fsync", lambda _: (stalled.set(), released.wait()))
    aid.run_until(stalled.is_set)
    monkeypatch.setattr(recorder_module, "STALL_S", 0.0)
    monkeypatch.setattr(recorder_module, "_BACKLOG_BYTES", 10_000)
    for _ in range(500):
        aid.step()
    aid.recorder.add(Bookmark(aid.t_s))
    assert aid.told == [LogMessage.TRIAL_STARTED, LogMessage.TRIAL_ENDED, LogMessage.DISK_FAILED]
    assert aid.recorder.trial is None
    released.set()
    aid.recorder.close()
    _, records = read_walk(tmp_path)
    assert Bookmark(aid.t_s) in records
    assert sum(isinstance(record, Step) and record.t_s > aid.t_s - 49 for record in records) < 50


def test_a_trial_waits_until_it_can_be_announced(tmp_path):
    aid = Aid(tmp_path, trial=TRIAL)
    aid.can_be_heard = False
    aid.run_until(lambda: any(tmp_path.glob(".trials-run/*")) and aid.t_s > 3)
    assert (aid.told, aid.recorder.trial) == ([], None)
    aid.can_be_heard = True
    aid.run_until(lambda: aid.recorder.trial)
    aid.recorder.close()
    assert aid.told == [LogMessage.TRIAL_STARTED]


def test_one_press_ends_a_trial(tmp_path):
    aid = Aid(tmp_path, trial=TRIAL)
    aid.run_until(lambda: aid.recorder.trial)
    for _ in range(250):
        aid.step()
    pressed_s = aid.t_s
    assert [aid.recorder.end_trial(pressed_s) for _ in range(2)] == [True, False]
    aid.step()
    aid.recorder.close()
    assert aid.told == [LogMessage.TRIAL_STARTED, LogMessage.TRIAL_ENDED]
    assert read_walk(tmp_path, TrialEnd)[1] == [TrialEnd(pressed_s, "button")]
    assert [step.arm is None for step in read_walk(tmp_path, Step)[1][-2:]] == [False, True]


def test_a_reboot_ends_a_trial_and_another_route_starts_one(tmp_path):
    told = []
    for trial in (TRIAL, TRIAL, TrialSettings(participant="P1", route="B")):
        aid = Aid(tmp_path, trial=trial)
        aid.run_until(lambda aid=aid: aid.told)
        aid.recorder.close()
        told.append((aid.told, aid.recorder.trial is not None))
    assert told == [
        ([LogMessage.TRIAL_STARTED], True),
        ([LogMessage.TRIAL_ENDED], False),
        ([LogMessage.TRIAL_STARTED], True),
    ]
