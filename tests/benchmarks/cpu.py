"""The whole live aid's share of one core."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from footwise.records import Picture
from tests.benchmarks import pictures
from tests.rig.wearable import Wearable

SETTLE_S = 6.0  # for the start-up speech to end


def cpu_s(process: Any) -> float:
    return float(sum(process.cpu_times()[:4]))  # with that of ended children, such as espeak-ng


def measure(name: str, frames: Iterable[Picture], seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder, Wearable(Path(folder), cue=None, pictures=frames) as aid:
        aid.environment["RIG_PROBES"] = "cpu"
        aid.start().sound.stop_recording()
        time.sleep(SETTLE_S)
        parts = {"audio": aid.child("audio"), "supervisor": aid.supervisor()}
        before_s = {part: cpu_s(process) for part, process in parts.items()}
        time.sleep(seconds)
        shares = {part: (cpu_s(process) - before_s[part]) / seconds for part, process in parts.items()}
        first, *_, last = np.loadtxt(Path(folder, "cpu seconds"))[-int(seconds) :]
    vision, core, sensor = (last - first)[1:] / (last - first)[0]
    shares = {"core": core, "capture and packing": vision - core - sensor, **shares}
    each = ", ".join(f"{part} {share:.1%}" for part, share in shares.items())
    print(
        f"{name}: {sum(shares.values()):.1%} of one core ({each}), "
        f"and {sensor:.1%} to fake the sensor; load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="With sound, three motors, five buttons and the log.")
    parser.add_argument("videos", nargs="*", type=Path, help="real walks, in place of the simulated pictures")
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    for video in arguments.videos:
        measure(video.name, pictures.walking(video), arguments.seconds)
    if not arguments.videos:
        measure("walking", pictures.walking(), arguments.seconds)
        measure("standing", pictures.standing(), arguments.seconds)


if __name__ == "__main__":
    main()
