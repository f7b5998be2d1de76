"""The same video through H.264 once more. A person sees no difference, so the cues should hardly change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from footwise.capture.sources import open_source
from footwise_tools.common.movie import MovieWriter
from footwise_tools.trying.walks.scores import SETTLING_S
from footwise_tools.trying.walks.trace import Trace


@contextmanager
def reencoded(path: Path) -> Iterator[Path]:
    """A copy that lasts as long as the block."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy.mp4")
        with open_source(path) as source, MovieWriter(copy, source.fps) as movie:
            for t_s, picture in source.pictures():
                movie.add(picture, t_s)
        yield copy


def same_kind_share(pairs: Sequence[tuple[Trace, Trace]]) -> float | None:
    """The share of time for which each pair of traces gives the same kind of cue."""
    same_s = whole_s = 0.0
    for first, second in pairs:
        nearest = np.interp(first.t_s, second.t_s, np.arange(len(second.t_s))).round().astype(int)
        durations_s = first.durations_s * (first.t_s >= SETTLING_S)
        same_s += float(durations_s[first.cue == second.cue[nearest]].sum())
        whole_s += float(durations_s.sum())
    return same_s / whole_s if whole_s else None
