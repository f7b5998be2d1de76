"""OpenCV's fine-grained saliency, in a process of its own: opencv-contrib cannot share our environment."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from footwise.errors import FootwiseError
from footwise.records import Picture

Yardstick = Callable[[Sequence[Picture]], float]
"""Gives the CPU seconds that saliency takes on some pictures."""

_SCRIPT = Path(__file__).with_name("saliency_timer.py")


@contextmanager
def yardstick_in(python: Path) -> Iterator[Yardstick]:
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(
            [python.absolute(), "-I", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as timer,
    ):

        def time_s(pictures: Sequence[Picture]) -> float:
            assert timer.stdin and timer.stdout
            np.save(path := Path(folder, "pictures.npy"), pictures)
            if timer.poll() is None:
                print(path, file=timer.stdin, flush=True)
            if not (answer := timer.stdout.readline()):
                raise FootwiseError(
                    f"{python} has no saliency module; give it opencv-contrib-python-headless."
                )
            return float(answer)

        yield time_s
