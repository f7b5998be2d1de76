"""Dropouts and delay, recorded back with vision running."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from footwise.output.signals import Signal
from footwise.output.tones import RATE_HZ
from footwise.settings.sound import SoundSettings
from tests.rig.probes import PILOT_HZ, PILOT_LEVEL
from tests.rig.wearable import Wearable, rendered_walk

SETTLE_S = 5.0
SPEECH_EVERY_S = 19.7


def count_breaks(pilot: NDArray[np.float64]) -> int:
    """A sine is predicted exactly by its last two samples, so any gap or skip shows."""
    error = pilot[2:] - 2 * np.cos(2 * np.pi * PILOT_HZ / RATE_HZ) * pilot[1:-1] + pilot[:-2]
    is_gone = (pilot[1:-1] == 0) & (pilot[2:] == 0)
    broken = np.flatnonzero((np.abs(error) > PILOT_LEVEL / 500) | is_gone)
    return int(np.sum(np.diff(broken, prepend=-RATE_HZ) > RATE_HZ // 20))


def spread(values_s: NDArray[np.float64]) -> str:
    median_ms, worst_ms = np.percentile(values_s, [50, 99]) * 1000
    return f"median {median_ms:.1f} ms, 99th percentile {worst_ms:.1f} ms"


def measure(buffer_ms: float, seconds: float) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Wearable(Path(folder), pictures=rendered_walk(300), sound={"buffer_ms": buffer_ms}) as aid,
    ):
        aid.environment["RIG_PROBES"] = "latency"
        aid.start()
        time.sleep(SETTLE_S)
        began_s = time.monotonic()
        while time.monotonic() < began_s + seconds:
            aid.press("status")  # so that speech is being made too
            time.sleep(SPEECH_EVERY_S)
        aid.sound.stop_recording()
        ended_s = time.monotonic()
        aid.kill_all()

        def noted(name: str) -> NDArray[np.float64]:
            rows = [list(map(float, line.split())) for line in Path(folder, name).read_text().splitlines()]
            return np.array([row[-1] for row in rows if began_s - 1 < row[0] < ended_s])

        left, pilot = aid.sound.heard(began_s)[0].T
        ages_s, scene_ages_s, starts_s, underflows = map(
            noted, ["ages", "scene ages", "pulses", "underflows"]
        )
        heard_s = np.array(aid.sound.onsets_s(Signal.STEER, began_s))
    onward_s = heard_s - starts_s[np.searchsorted(starts_s, heard_s) - 1]
    totals_s = ages_s + np.random.default_rng(0).choice(onward_s, len(ages_s))
    print(f"Buffer {buffer_ms:g} ms, {len(pilot) / RATE_HZ:.0f} s recorded, load {os.getloadavg()[1]:.1f}")
    print(f"  breaks in a steady tone: {count_breaks(pilot)}; underflows reported: {len(underflows)}")
    print(f"  samples that are zero in 16 bits: {np.mean(np.rint(left * 2**15) == 0):.3%}")
    print(f"  frame to callback: {spread(ages_s)}")
    print(f"  callback to recording: {spread(onward_s)}")
    print(f"  the two together: {spread(totals_s)}")
    print(f"  age of the scene in a cue: {spread(scene_ages_s)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("buffers_ms", nargs="*", type=float, default=[SoundSettings().buffer_ms])
    parser.add_argument("--seconds", type=float, default=300)
    arguments = parser.parse_args()
    for buffer_ms in arguments.buffers_ms:
        measure(buffer_ms, arguments.seconds)


if __name__ == "__main__":
    main()
