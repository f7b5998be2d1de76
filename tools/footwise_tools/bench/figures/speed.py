"""The loop's CPU on the held-out streets, beside fine-grained saliency on the same frames."""

from collections.abc import Iterator

import numpy as np

from footwise import Core, Settings, load_model, open_source
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, Target
from footwise_tools.bench.loop import frame_costs
from footwise_tools.bench.yardstick import yardstick_in


def _fraction(share: float) -> str:
    return f"1/{1 / share:.2f}".rstrip("0").rstrip(".")


_MEAN, _WORST = Target(at_most=1 / 7, form=_fraction), Target(at_most=1 / 2.5, form=_fraction)


def tables(data: RealData) -> Iterator[FigureTable]:
    assert data.yardstick
    model, interval_s, costs = load_model(), 1 / Settings().device.scene_rate_hz, []
    with yardstick_in(data.yardstick) as yardstick:
        for clip in data.check():
            with open_source(clip.path) as source:
                costs.append(frame_costs(Core(source.camera, model=model), source, interval_s, yardstick))
    cpu_ms = 1e3 * np.concatenate([one.cpu_s for one in costs])
    saliency_ms = 1e3 * float(np.concatenate([one.saliency_s for one in costs]).mean())
    rows = [
        [title, f"{ms:.2f} ms", target.judge(ms / saliency_ms), target]
        for title, ms, target in (
            ("The loop, mean", float(cpu_ms.mean()), _MEAN),
            ("The loop, 99th percentile", float(np.percentile(cpu_ms, 99)), _WORST),
        )
    ]
    rows.append(["Fine-grained saliency, mean", f"{saliency_ms:.2f} ms", "1", ""])
    yield FigureTable("speed", (f"On {len(cpu_ms):,} frames", "CPU a frame", "Of saliency", "Target"), rows)
