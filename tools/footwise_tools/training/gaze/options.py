"""The command-line options that train, evaluate and gaze share. Nothing heavy is imported here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footwise_tools.common.names import Aliases
from footwise_tools.options import (
    FiniteRange,
    choice_option,
    count_option,
    flag,
    number_option,
    path_option,
    together,
)

if TYPE_CHECKING:
    from footwise_tools.common.task_cache import TaskCache
    from footwise_tools.training.gaze.dataset.corpus import Corpus
    from footwise_tools.training.gaze.learning.fitting import FitOptions
    from footwise_tools.training.outlines.dataset import OutlineSet
    from footwise_tools.training.recordings.discovery import FoundRecording


recording_options = together(
    path_option("--manifest", help="Labels and corrections. Default: a manifest.csv in DATA."),
    click.option("--columns", nargs=3, metavar="TIME X Y", help="The headings of a video's own gaze table."),
    choice_option("--time-unit", ["s", "ms", "us", "ns"], help="Of that table, if it does not show."),
    number_option("--hfov", FiniteRange(20, 160), "DEG", help="Field of view, if DATA gives none."),
)

_value_option = partial(click.option, multiple=True, metavar="VALUE")
learning_options = together(
    _value_option("--path-value", help="Outlines: a level (1) or colour (128,0,0) that is path."),
    _value_option("--ignore-value", help="Outlines: a level or colour that counts neither way."),
    flag("--keep-names", help="Put the names of people and folders in results. Default: number them."),
    number_option(
        "--device-hfov", FiniteRange(30, 120), "DEG", help="The device's field of view. Default: 65."
    ),
    choice_option(
        "--features",
        ["own", "differences", "both"],
        default="both",
        help="A place's own features, differences from the rest of the picture, or (the default) both.",
    ),
    choice_option(
        "--temporal",
        ["off", "points", "features"],
        default="off",
        help="Also learn from gaze warped in from nearby frames, or average features over them.",
    ),
    choice_option("--select", ["forward", "weights"], help="Keep only the best features, found this way."),
    count_option("--keep", 1, default=20, help="How many --select keeps. Default: 20."),
    count_option("--seed", 0, 2**32 - 1, default=0, help="The same seed gives the same model."),
    count_option("--jobs", 1, 256, help="Processes to use. Default: one for each core, up to 8."),
    path_option("--cache", metavar="DIR", help="Where work is kept. Default: ~/.cache/footwise."),
)


@dataclass(frozen=True, kw_only=True)
class RecordingOptions:
    manifest: Path | None
    columns: tuple[str, str, str] | None
    time_unit: str | None
    hfov: float | None

    def sources(self, paths: Sequence[Path]) -> list["FoundRecording"]:
        from footwise_tools.training.recordings.discovery import find_sources
        from footwise_tools.training.recordings.manifest import ManifestEntry
        from footwise_tools.training.recordings.mapped import Layout

        time, x, y = self.columns or ("", "", "")
        layout = Layout(None, time, x, y, self.time_unit or "")
        return find_sources(paths, self.manifest, ManifestEntry(assumed_hfov_deg=self.hfov, layout=layout))


@dataclass(frozen=True, kw_only=True)
class LearningOptions(RecordingOptions):
    path_value: tuple[str, ...]
    ignore_value: tuple[str, ...]
    keep_names: bool
    device_hfov: float | None
    features: str
    temporal: str
    select: str | None
    keep: int
    seed: int
    jobs: int | None
    cache: Path | None

    def outline_sets(self, paths: Sequence[Path]) -> list["OutlineSet"]:
        from footwise_tools.training.outlines.dataset import read_sets
        from footwise_tools.training.outlines.masks import Legend

        return read_sets(paths, Legend.parse(self.path_value, self.ignore_value))

    def fit_options(self) -> "FitOptions":
        from footwise_tools.training.gaze.learning.fitting import FitOptions

        return FitOptions(self.features, self.temporal, self.select, self.keep, self.seed)

    def read(self, paths: Sequence[Path], **needs: bool) -> tuple["Corpus", "TaskCache"]:
        """Read the recordings, and say what came of each."""
        from footwise.camera import Camera
        from footwise_tools.common.task_cache import TaskCache
        from footwise_tools.training.gaze.dataset.corpus import CorpusOptions, read_corpus

        device = Camera.from_hfov(320, 240, self.device_hfov) if self.device_hfov else CorpusOptions().device
        reading = CorpusOptions(device, dense=self.temporal == "features", **needs)
        sources, cache = self.sources(paths), TaskCache.open(self.cache, self.jobs)
        corpus = read_corpus(sources, reading, cache, Aliases(self.keep_names))
        for line in corpus.private_lines():
            click.echo(line, err=True)
        return corpus, cache


def split_data(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The paths that hold outlines, and those to look for gaze in. One folder may be in both."""
    from footwise_tools.training.outlines.dataset import holds_outlines
    from footwise_tools.training.recordings.discovery import recordings_under

    outlines = [path for path in paths if holds_outlines(path)]
    return outlines, [path for path in paths if path not in outlines or any(recordings_under(path))]
