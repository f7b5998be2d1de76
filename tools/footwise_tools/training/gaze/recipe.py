"""The gaze in a training recipe, and the priority heads that a newly trained network gets from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import onnx
from msgspec.structs import replace

from footwise.errors import DataError
from footwise.vision.model import Model
from footwise_tools.common.tables import read_table
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export import cards
from footwise_tools.training.export.model_file import build_model
from footwise_tools.training.gaze.dataset.corpus import CorpusOptions, read_corpus
from footwise_tools.training.gaze.dataset.looks import Floats, Look
from footwise_tools.training.gaze.evaluation.folds import make_folds
from footwise_tools.training.gaze.learning.device_method import DeviceMethod
from footwise_tools.training.gaze.learning.egomotion import NO_TURNS, Egomotion
from footwise_tools.training.gaze.learning.fitting import FitOptions, fit_looks
from footwise_tools.training.recordings.discovery import find_sources

_YAW_RATE, _GAZE_RIGHT = "wy_dps", "gaze_dx_norm"  # the second is a share of the picture's width
_MAX_GAZE_RIGHT = 0.75  # more is a tracking error
_PRIORITY = """\
Two linear SVMs, on wavelet features and the scene network's inner maps, say how likely a look is at each
cell: one inside a texture region, and one on a region's boundary. They learned from the measured gaze below.
The gaze model's gains, widths and fusion weight are {gains}."""


class GazeSource(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    paths: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """Under the data folder: stills with fixations, eye trackers' recordings, or tables of head turns."""
    credit: str
    terms: str
    table_width_deg: Annotated[float, msgspec.Meta(gt=0, lt=180)] | None = None
    """Says that the paths are such tables, and how wide the picture was that their gaze is a share of.

    A table has the columns wy_dps, the yaw rate, and gaze_dx_norm, the gaze's share to the right.
    """

    def credit_row(self) -> tuple[str, str, str, str]:
        use = "the yaw gain" if self.table_width_deg else "measured gaze"
        return ", ".join(self.paths), use, self.credit, self.terms


@dataclass(frozen=True)
class RecipeGaze:
    looks: list[Look]  # without every fifth still, which is kept for measuring
    turns: Floats  # as `Egomotion.fit` takes them
    credits: list[tuple[str, str, str, str]]  # rows of the card's sources
    marks: tuple[int, ...]  # of the looks


def read_gaze(
    sources: Sequence[GazeSource], data: Path, cache: TaskCache, with_foci: bool = False
) -> RecipeGaze:
    paths = [data / path for source in sources if not source.table_width_deg for path in source.paths]
    if not paths:
        raise DataError("The recipe's gaze has only tables of head turns; add stills or recordings.")
    corpus = read_corpus(find_sources(paths), CorpusOptions(with_foci=with_foci), cache)
    if corpus.problems:  # the card would credit gaze that was not used
        raise DataError(corpus.named_problems()[0])
    stills = [look for look in corpus.looks if look.is_still]
    looks = make_folds(stills, "fifth")[0].train if stills else []
    tables = [(data / path, source.table_width_deg) for source in sources for path in source.paths]
    turns = [read_turns(path, width_deg) for path, width_deg in tables if width_deg]
    looks += [look for look in corpus.looks if not look.is_still]
    credits = [source.credit_row() for source in sources]
    return RecipeGaze(looks, np.vstack([NO_TURNS, *turns]), credits, corpus.marks(looks))


def read_turns(path: Path, width_deg: float) -> Floats:
    table = read_table(path, [_YAW_RATE, _GAZE_RIGHT])
    rate_dps, right = table.numbers(_YAW_RATE), table.numbers(_GAZE_RIGHT)
    is_sound = np.isfinite(rate_dps) & (np.abs(right) <= _MAX_GAZE_RIGHT)
    return np.column_stack([rate_dps, right * width_deg])[is_sound]


def model_with_gaze(
    network: onnx.ModelProto,
    gaze: RecipeGaze,
    name: str,
    sections: Mapping[str, str],
    seed: int,
    cache: TaskCache,
) -> Model:
    """A whole model. `sections` are those of its card, to which the heads' own are added."""
    method, looks = DeviceMethod.beside(network), gaze.looks
    fitted = fit_looks(method, looks, FitOptions(seed=seed), cache)
    egomotion = Egomotion.fit(looks, gaze.turns)
    gains = egomotion.weighed(looks, method, fitted).stored() if egomotion else {}
    listed = ", ".join(f"{setting} {value:g}" for setting, value in gains.items())
    own = {
        cards.PRIORITY: _PRIORITY.format(gains=f"fitted: {listed}" if gains else "the defaults")
        + f"\n\n{sections.get(cards.PRIORITY, '')}",
        cards.SOURCES: cards.sources_table(gaze.credits, sections.get(cards.SOURCES, "")),
    }
    card = cards.write_card(name, {**sections, **own})
    info = replace(method.model_info(None, fitted), name=name, card=card, gaze=gains, gaze_marks=gaze.marks)
    return build_model(info, fitted.heads(), network)
