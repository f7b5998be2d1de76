"""The log of the running three-process aid, with mock motors and buttons, on a rendered walk."""

import errno
import gc
import math
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import cv2
import msgspec
import pytest

from footwise.cues import CueKind
from footwise.device.aid import run_aid
from footwise.device.processes.shared import SharedState
from footwise.fieldlog import recorder, writer
from footwise.fieldlog.recorder import LogMessage, Recorder
from footwise.fieldlog.schema import Bookmark, CoreStart, FaultChange, Said, Step, TrialEnd, TrialStart
from footwise.fieldlog.trial import given_cue
from footwise.output.pulses import Pulser
from footwise.settings import Settings
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.edge.fieldlog.made_up import read_walk

pytestmark = pytest.mark.realtime

FPS, SECONDS = 15, 8
MARK_PIN = 5


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder, course = tmp_path_factory.mktemp("pictures"), Course("straight", seed=0)
    renderer = Renderer(course, CAMERAS[66])
    for index, (t_s, pose) in enumerate(islice(open_loop(course, fps=FPS), FPS * SECONDS)):
        cv2.imwrite(str(folder / f"{index}.jpg"), renderer.render(pose, t_s))
    return folder


@pytest.fixture
def offered(monkeypatch, pi):
    """Each cue that reaches the motors, with the time at which it does."""
    # The supervisor is this process, which the children would kill if a busy machine stalled it.
    monkeypatch.setattr(SharedState, "is_guiding", False)
    # They must read that no motor is running: the memory's own zero would mean that one had overrun.
    field = SharedState.running_since_s
    never = property(field.__get__, lambda state, _: field.__set__(state, math.inf))
    monkeypatch.setattr(SharedState, "running_since_s", never)
    cues, offer = [], Pulser.offer
    monkeypatch.setattr(
        Pulser, "offer", lambda self, cue: (cues.append((time.monotonic(), cue)), offer(self, cue))
    )
    # Collecting the whole suite's objects would stall this process, and no real supervisor has them.
    gc.freeze()
    yield cues
    gc.unfreeze()


def walk(source, folder, meanwhile, **log):
    tables = {
        "sound": {"enabled": False},
        "haptics": {"driver": "gpio", "motors": [12, 13]},
        "device": {"state_folder": str(folder / "state"), "buttons": {"driver": "gpio", "mark": MARK_PIN}},
        "log": log,
    }
    with ThreadPoolExecutor() as pool:
        done = pool.submit(meanwhile)
        run_aid(msgspec.convert(tables, Settings), str(source), fps=FPS, log=folder / "log")
        done.result()


def wait_for(condition):
    deadline_s = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def press_mark(pi):
    pi.ground(MARK_PIN)
    time.sleep(0.25)
    pi.ground(None)
    time.sleep(0.7)  # any sooner, and the next press would make this a double one


def kill_vision():
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    (vision,) = (pid for pid in children if b"vision_process" in Path(f"/proc/{pid}/cmdline").read_bytes())
    os.kill(int(vision), signal.SIGKILL)


def test_a_trial_a_mark_and_a_restart_are_logged_and_replay_exactly(
    pictures, offered, tmp_path, monkeypatch, footwise, pi
):
    monkeypatch.setattr(recorder, "TRIAL_LEAD_IN_S", 0.2)

    def meanwhile():
        wait_for(lambda: any(cue.serial < 0 for _, cue in offered))  # the trial's own tick
        time.sleep(1.2)
        press_mark(pi)  # ends the trial
        press_mark(pi)
        kill_vision()

    walk(
        pictures,
        tmp_path,
        meanwhile,
        pictures="walk",
        trial={"participant": "P1", "route": "A", "block_s": 1},
    )
    log, records = read_walk(tmp_path / "log")

    def of(kind):
        return [record for record in records if isinstance(record, kind)]

    assert not log.loss
    notices = [said.text for said in of(Said) if said.text in set(LogMessage)]
    assert notices == [LogMessage.PICTURES_WALK, LogMessage.TRIAL_STARTED, LogMessage.TRIAL_ENDED]
    assert (len(of(TrialEnd)), len(of(Bookmark)), len({start.core for start in of(CoreStart)})) == (1, 1, 2)
    assert [fault.active for fault in of(FaultChange)][-2:] == [True, False]
    assert {step.arm for step in of(Step)} == {None, "cued", "silent"}
    trial, ended_s = of(TrialStart)[0], of(TrialEnd)[0].t_s
    in_trial = [cue for _, cue in offered if trial.first_block_s <= cue.t_s < ended_s - 0.1]
    assert all(given_cue(cue, trial) == cue for cue in in_trial)
    assert CueKind.NEUTRAL in {cue.kind for cue in in_trial}
    assert f"The same cues in all {len(of(Step))} frames" in footwise("replay", tmp_path / "log").output
    assert footwise("report", tmp_path / "log", "--out", tmp_path / "report.html").exit_code == 0


@pytest.mark.parametrize("trouble", ["full", "stalled"])
def test_a_bad_disk_holds_up_no_cue_and_is_told_once(pictures, offered, tmp_path, monkeypatch, trouble):
    told, poll, released = [], Recorder.poll, threading.Event()
    monkeypatch.setattr(
        Recorder, "poll", lambda *args, **named: told.extend(now := poll(*args, **named)) or now
    )
    monkeypatch.setattr(recorder, "STALL_S", 1.0)

    def write_chunk(*_):
        if trouble == "stalled":
            released.wait()
        raise OSError(errno.ENOSPC, "No space left on device")

    def meanwhile():
        wait_for(lambda: len(offered) > 2 * FPS)
        monkeypatch.setattr(writer, "write_chunk", write_chunk)

    try:
        walk(pictures, tmp_path, meanwhile)
    finally:
        released.set()
    delays_s = [at_s - cue.t_s for at_s, cue in offered if cue.kind is not CueKind.FAULT]
    print(f"{trouble}: {len(delays_s)} cues, none later than {max(delays_s[2 * FPS :]) * 1000:.0f} ms")
    assert told == [LogMessage.DISK_FAILED]
    assert len(delays_s) >= FPS * SECONDS
    assert max(delays_s[2 * FPS :]) < 0.3
