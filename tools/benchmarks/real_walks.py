"""States and stops on real clips: python tools/benchmarks/real_walks.py DATA."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from footwise import Core, CueKind, Result, State, open_source
from footwise_tools.file_run import Tally

SETTLING_S = 1.0


def results_of(clip: Path, mirrored: bool = False) -> Iterator[Result]:
    with open_source(clip) as source:
        core = Core(source.camera)
        for frame in source:
            yield core.step(replace(frame, picture=np.fliplr(frame.picture).copy()) if mirrored else frame)


def is_guiding_or_warning(result: Result) -> bool:
    return result.state is State.GUIDING or result.cue.kind in (CueKind.STOP, CueKind.EDGE)


def describe(clip: Path, mirrored: bool) -> str:
    tally, helping, warning = Tally(), [], []
    for result in results_of(clip, mirrored):
        tally.add(result)
        if result.t_s > SETTLING_S:
            helping.append(is_guiding_or_warning(result))
            warning.append(result.cue.kind is CueKind.STOP)
    return (
        f"{clip.stem}{', mirrored' * mirrored}. {tally} After the first second: "
        f"guiding or warning {np.mean(helping):.0%}, under a stop {np.mean(warning):.0%}."
    )


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1], "walks").glob("*.mp4")):
        for flip in (False, True) if path.stem == "kerb-and-pole" else (False,):
            print(describe(path, flip))
