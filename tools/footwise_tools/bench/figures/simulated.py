"""Closed-loop walks on the reported courses, as `footwise simulate` scores them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from footwise.settings import Settings
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, marked
from footwise_tools.simulator.batch import WalkBatch, run_batch
from footwise_tools.simulator.kinds import CueSource, Family, Kind
from footwise_tools.simulator.results.measures import MEASURES, Form
from footwise_tools.simulator.results.summary import Ratio, Summary, ratio_words, target_words

_FIRST_SEED, _FPS = 106, 15.0  # seeds 100 to 105 have been looked at during development
_GUIDES = (CueSource.UNAIDED, CueSource.PERFECT, CueSource.AIDED)
_SCORES = (
    "goal",
    "departures",
    "collisions",
    "touches",
    "entered_road",
    "steered_to_road",
    "drop_under_go",
    "drop_warned",
    "drop_named",
    "corner_side",
    "obstacle_announced",
    "false_stops",
    "false_notices",
    "sounding",
    "unsure",
    "head_swing_steering",
    "head_swing_guiding",
    "past_driveways_steering",
    "past_tactile_steering",
    "covered_unsure",
)


def simulate(data: RealData, kinds: Sequence[Kind], seed_count: int, guides: Sequence[CueSource]) -> Summary:
    family = Family.DEVELOPMENT if data.sample else Family.REPORTED
    seeds = range(_FIRST_SEED, _FIRST_SEED + (1 if data.sample else seed_count))
    with TemporaryDirectory() as folder:
        batch = WalkBatch(Path(folder), guides, Settings(), family, _FPS)
        return run_batch(batch, data.some(kinds), seeds, data.jobs)


def score_table(
    name: str, summary: Summary, scores: Sequence[str], guides: Sequence[CueSource]
) -> FigureTable:
    def cells(ratios: Mapping[CueSource, Ratio], form: Form, is_met: bool | None = None) -> list[str]:
        words = {guide: ratio_words(ratio, form) for guide, ratio in ratios.items()}
        return [
            marked(words.get(guide, ""), guide is not CueSource.AIDED or is_met is not False)
            for guide in guides
        ]

    rows = []
    for score in scores:
        if line := summary.scores.get(score):
            form = MEASURES[score].form
            rows.append([line.words, target_words(line, form), *cells(line.figures, form, line.met)])
        if score == "goal":
            rows += [
                [f"The same, light: {light.value}", "", *cells(ratios, Form.CASES)]
                for light, ratios in summary.goal_by_light.items()
            ]
    headings = ("Score", "Target", *(guide.value.replace("_", " ").capitalize() for guide in guides))
    return FigureTable(name, headings, rows)


def tables(data: RealData) -> Iterator[FigureTable]:
    yield score_table("simulated", simulate(data, list(Kind), 2, _GUIDES), _SCORES, _GUIDES)
