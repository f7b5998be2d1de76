"""The share of time for which cues other than the ticks cover the street, on the held-out streets."""

from collections.abc import Iterator

import numpy as np

from footwise import Core, Cue, load_model, open_source
from footwise.output.pulses import Pulser
from footwise.output.signals import TICKS, signal_of
from footwise.output.spatial import sounding_s
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, Target, percent, share_of
from footwise_tools.walks.scores import SETTLING_S

STEP_S = 0.005
TARGETS = {"clear": Target(at_most=0.05), "busy": Target(at_most=0.15)}


def sounding(cues: list[Cue]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, whether such a cue is being heard at each, and whether one is in force."""
    times_s, pulser = np.arange(cues[0].t_s, cues[-1].t_s, STEP_S), Pulser(sounding_s)
    latest = np.searchsorted([cue.t_s for cue in cues], times_s, side="right") - 1
    heard, until_s = [], -np.inf
    for t_s, index in zip(times_s.tolist(), latest.tolist(), strict=True):
        pulser.offer(cues[index])
        if pulse := pulser.take(t_s):
            until_s = t_s if pulse.signal in TICKS else t_s + sounding_s(pulse)
        heard.append(t_s < until_s)
    return times_s, np.array(heard), np.array([signal_of(cue) not in TICKS for cue in cues])[latest]


def tables(data: RealData) -> Iterator[FigureTable]:
    model, steps = load_model(), {label: np.zeros(3) for label in TARGETS}
    for clip in data.check():
        with open_source(clip.path) as source:
            core = Core(source.camera, model=model)
            times_s, heard, in_force = sounding([core.step(frame).cue for frame in source])
        for span in (span for span in clip.spans if span.label in TARGETS):
            inside = (times_s >= max(span.from_s, SETTLING_S)) & (times_s < span.to_s)
            steps[span.label] += inside.sum(), heard[inside].sum(), in_force[inside].sum()
    rows = [
        [
            label.capitalize(),
            TARGETS[label],
            TARGETS[label].judge(share_of(heard, total)),
            percent(share_of(in_force, total)),
        ]
        for label, (total, heard, in_force) in steps.items()
    ]
    yield FigureTable("sounds", ("Time", "Target", "Heard", "In force"), rows)
