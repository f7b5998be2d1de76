"""The time to alarm after each fault, pair of faults and frame rate."""

import argparse
import contextlib
import io
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tests.rig.fault_table import PAIRS, RATES, ROWS, STAGGERED, inject
from tests.rig.wearable import Wearable

TABLES = {"single": ROWS, "pairs": PAIRS, "staggered": STAGGERED, "rates": RATES}
COLUMNS = {
    "Told": "told_s",
    "Heard": "heard_s",
    "Felt": "felt_s",
    "Last stale steer": "last_stale_steer_s",
    "Steers meanwhile": "steers_meanwhile",
    "Steers in an alarm": "steers_in_an_alarm",
    "Longest motor run": "longest_motor_run_s",
    "Steering again": "recovered_s",
}


def measure(row: Any, repeats: int) -> list[Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.redirect_stdout(io.StringIO()),
        Wearable(Path(folder), **row.rig) as aid,
    ):
        aid.start()
        return [
            inject(aid, row)
            for _ in range(1 if row.rig.keys() & {"fake_clock", "camera_daemon"} else repeats)
        ]


def worst(values: Sequence[float | None]) -> str:
    known = [value for value in values if value is not None]
    share = "" if len(known) == len(values) else f" ({len(known)} of {len(values)})"
    return f"{max(known):.{0 if isinstance(known[0], int) else 2}f}{share}" if known else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description="Inject each fault into the running aid.")
    parser.add_argument("words", nargs="*", help="only the rows whose names hold one of these")
    parser.add_argument("--table", action="append", choices=TABLES, help="without it, all are run")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"Seconds or counts, the worst of {arguments.repeats}.\n")
    print("| Fault |", " | ".join(COLUMNS), "| Load |\n|" + "---|" * (len(COLUMNS) + 2))
    for table in arguments.table or TABLES:
        for name, row in TABLES[table].items():
            if any(word in name for word in arguments.words or [""]):
                outcomes = measure(row, arguments.repeats)
                cells = [
                    worst([getattr(outcome, field) for outcome in outcomes]) for field in COLUMNS.values()
                ]
                print(f"| {name} |", " | ".join(cells), f"| {os.getloadavg()[0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
