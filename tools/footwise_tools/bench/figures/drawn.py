"""Hazards drawn into the walker's line in real streets."""

from collections.abc import Iterator

from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import NONE, FigureTable, Target, percent, share_of
from footwise_tools.trying.walks.choices import DRAWN
from footwise_tools.trying.walks.evaluation import gather

_WARNED = Target(at_least=0.97)


def tables(data: RealData) -> Iterator[FigureTable]:
    rows = []
    for name, clips in (("check", data.check()), ("learn", data.learn())):
        drawn = gather(data.walked(clips, DRAWN), DRAWN).drawn
        assert drawn
        rows += [
            [
                f"{kind.capitalize()}, `{name}`",
                score.count,
                _WARNED.judge(share_of(score.warned, score.count)),
                percent(share_of(score.warned_undrawn, score.count)),
                NONE.judge(score.reached_on_course),
            ]
            for kind, score in drawn.kinds.items()
        ]
    headings = ("Drawn", "Count", f"Warned ({_WARNED})", "With nothing drawn", f"Reached on course ({NONE})")
    yield FigureTable("drawn", headings, rows)
