"""The share of time for which cues other than the ticks cover the street, on walks with or without spans."""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from footwise import Core, Cue, load_model, open_source
from footwise.output.pulses import Pulser
from footwise.output.signals import TICKS, signal_of
from footwise.output.spatial import sounding_s
from footwise_tools.walks.clips import find_clips
from footwise_tools.walks.scores import SETTLING_S
from footwise_tools.walks.spans import WALKING_LABELS

STEP_S = 0.005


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


@click.command(help=__doc__)
@click.argument("videos", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(videos: tuple[Path, ...]) -> None:
    model, totals_s = load_model(), defaultdict[str, np.ndarray](lambda: np.zeros(3))
    for clip in find_clips(videos):
        with open_source(clip.path) as source:
            core = Core(source.camera, model=model)
            times_s, heard, in_force = sounding([core.step(frame).cue for frame in source])
        spans = [(span.label, span.from_s, span.to_s) for span in clip.spans if span.label in WALKING_LABELS]
        for label, from_s, to_s in spans if clip.has_table else [(clip.name, 0.0, np.inf)]:
            inside = (times_s >= max(from_s, SETTLING_S)) & (times_s < to_s)
            totals_s[label] += STEP_S * np.array([inside.sum(), heard[inside].sum(), in_force[inside].sum()])
    for label, (time_s, heard_s, in_force_s) in sorted(totals_s.items()):
        click.echo(
            f"{label}, {time_s:.0f} s: heard {heard_s / time_s:.1%}, in force {in_force_s / time_s:.1%}."
        )


if __name__ == "__main__":
    main()
