"""Memory over an hour's frames, fed faster than real time."""

import argparse
import tempfile
import time
from pathlib import Path

from tests.benchmarks import pictures
from tests.rig.wearable import Wearable

FRAMES_A_MINUTE = 30 * 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    minutes = parser.parse_args().minutes
    with (
        tempfile.TemporaryDirectory() as folder,
        Wearable(Path(folder), cue=None, pictures=pictures.walking()) as aid,
    ):
        aid.environment["RIG_PROBES"] = "fast"
        aid.start().sound.stop_recording()
        began_s, counts = time.monotonic(), Path(folder, "frame count")
        parts = {"vision": aid.child("vision"), "audio": aid.child("audio"), "supervisor": aid.supervisor()}
        for minute in sorted({1, *range(10, minutes, 10), minutes}):
            while int(["0", *counts.read_text().split()][-1]) < minute * FRAMES_A_MINUTE:
                assert parts["vision"].is_running(), "a restart would hide a leak"
                time.sleep(1)
            sizes = [process.memory_full_info() for process in aid.processes()]
            each = ", ".join(
                f"{name} {part.memory_full_info().pss / 1e6:.1f}" for name, part in parts.items()
            )
            print(
                f"Minute {minute}, after {time.monotonic() - began_s:.0f} s: "
                f"PSS {sum(size.pss for size in sizes) / 1e6:.1f} MB ({each}); "
                f"RSS {sum(size.rss for size in sizes) / 1e6:.1f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
