import multiprocessing
import os
import random
import stat
import time

import pytest

from footwise.fieldlog import writer
from footwise.fieldlog.reader import find_walks
from footwise.fieldlog.recorder import Recorder
from footwise.fieldlog.schema import Step
from footwise_tools.logs.upkeep import repair
from tests.edge.fieldlog.made_up import Vision, settings_with
from tests.edge.fieldlog.test_damage import stock_messages

KILLS, AT_ONCE = 100, 50
FPS = 15


def walk_forever(folder, newest_s, synced_bytes):
    """Shares the newest frame's time, and how much of each segment has really reached the disk."""
    real_fsync = os.fsync

    def fsync(descriptor):
        before = os.fstat(descriptor)
        real_fsync(descriptor)
        if stat.S_ISREG(before.st_mode):
            (segment,) = (path for path in folder.rglob("*.mcap") if path.stat().st_ino == before.st_ino)
            synced_bytes[int(segment.stem)] = before.st_size

    os.fsync, writer.SEGMENT_S = fsync, 1.5  # short, so that kills also fall between segments
    settings = settings_with()
    recorder, vision, start_s = Recorder(settings, folder), Vision(settings), time.monotonic()
    while True:
        newest_s.value = time.monotonic() - start_s
        recorder.add_entry(vision.entry(newest_s.value))
        time.sleep(1 / FPS)


def cut_power(folders, rng):
    """Kills a logger in each folder, drops what was not synced, and yields its newest frame's time."""
    forking = multiprocessing.get_context("fork")
    runs = []
    try:
        for folder in folders:
            shared = forking.RawValue("d"), forking.RawArray("q", 16)
            process = forking.Process(target=walk_forever, args=(folder, *shared))
            process.start()
            runs.append((time.monotonic() + rng.uniform(2, 5), process, folder, *shared))
        for kill_s, process, *_ in sorted(runs, key=lambda run: run[0]):
            time.sleep(max(kill_s - time.monotonic(), 0))
            process.kill()
    finally:
        for _, process, *_ in runs:
            process.kill()
            process.join()
    for _, _, folder, newest_s, synced_bytes in runs:
        for segment in folder.rglob("*.mcap"):
            os.truncate(segment, synced_bytes[int(segment.stem)])
        yield folder, newest_s.value


@pytest.mark.realtime
def test_a_hundred_power_cuts_lose_at_most_two_seconds_each(tmp_path):
    rng, losses_s = random.Random(0), []
    folders = [tmp_path / str(number) for number in range(KILLS)]
    for first in range(0, KILLS, AT_ONCE):
        for folder, newest_s in cut_power(folders[first : first + AT_ONCE], rng):
            (walk,) = find_walks(folder)
            steps = [record for record in walk.records() if isinstance(record, Step)]
            assert walk.loss
            assert [step.index for step in steps] == list(range(len(steps)))
            losses_s.append(newest_s - (steps[-1].t_s if steps else 0))
            repair(walk)
            assert sum(len(stock_messages(path.read_bytes())) for path in walk.segments) >= len(steps)
    print(f"Lost a median of {sorted(losses_s)[KILLS // 2]:.2f} s, and {max(losses_s):.2f} s at most")
    assert max(losses_s) <= 2
