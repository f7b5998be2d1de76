"""Look mode against a simulated walker's own eyes, with and without priority and predicted gaze."""

from collections.abc import Iterator

from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.simulated import score_table, simulate
from footwise_tools.bench.figures.tables import FigureTable
from footwise_tools.simulator.kinds import CueSource, Kind

_GUIDES = (CueSource.PERFECT, CueSource.AIDED, CueSource.NO_PRIORITY, CueSource.NO_GAZE)


def tables(data: RealData) -> Iterator[FigureTable]:
    summary = simulate(data, [Kind.LOOK], 4, _GUIDES)
    yield score_table("look-mode", summary, ("look_cued", "look_needless"), _GUIDES)
