"""The CPU that the core takes from frame to cue."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from footwise.core import Core
from footwise.records import Frame
from footwise_tools.bench.yardstick import Yardstick

_TURN_FRAMES = 60  # the core and the yardstick take turns, so that both meet the same machine
_YARDSTICK_EVERY = 4


@dataclass(frozen=True, slots=True)
class LoopTiming:
    name: str
    frames: int
    size_px: tuple[int, int]
    scene_hz: float
    mean_ms: float
    p99_ms: float
    saliency_ms: float | None

    def __str__(self) -> str:
        words = (
            f"{self.name}: {self.frames} frames at {self.size_px[0]}x{self.size_px[1]}, "
            f"{self.scene_hz:.1f} scene passes a second. "
            f"CPU a frame: mean {self.mean_ms:.2f} ms, 99th percentile {self.p99_ms:.2f} ms."
        )
        if self.saliency_ms is None:
            return words
        return (
            f"{words} Saliency takes {self.saliency_ms:.2f} ms: the mean is "
            f"1/{self.saliency_ms / self.mean_ms:.1f} of that, the 99th percentile "
            f"1/{self.saliency_ms / self.p99_ms:.1f}."
        )


@dataclass(slots=True)
class FrameCosts:
    """Each list has an item for each frame; `saliency_s` is empty without a yardstick."""

    times_s: list[float] = field(default_factory=list)
    cpu_s: list[float] = field(default_factory=list)
    saliency_s: list[float] = field(default_factory=list)
    scene_times_s: set[float] = field(default_factory=set)
    size_px: tuple[int, int] = (0, 0)


def frame_costs(
    core: Core, frames: Iterable[Frame], scene_interval_s: float, yardstick: Yardstick | None
) -> FrameCosts:
    remaining, costs = (replace(frame, scene_interval_s=scene_interval_s) for frame in frames), FrameCosts()
    while turn := list(islice(remaining, _TURN_FRAMES)):
        for frame in turn:
            began_s = time.process_time()
            result = core.step(frame)
            costs.cpu_s.append(time.process_time() - began_s)
            costs.times_s.append(frame.t_s)
            if result.scene:
                costs.scene_times_s.add(result.scene.t_s)
        if yardstick:
            pictures = [frame.picture for frame in turn[::_YARDSTICK_EVERY]]
            costs.saliency_s += [yardstick(pictures) / len(pictures)] * len(turn)
        costs.size_px = turn[0].picture.shape[1], turn[0].picture.shape[0]
    return costs


def time_loop(
    name: str, core: Core, frames: Iterable[Frame], scene_interval_s: float, yardstick: Yardstick | None
) -> LoopTiming:
    costs = frame_costs(core, frames, scene_interval_s, yardstick)
    return LoopTiming(
        name,
        len(costs.cpu_s),
        costs.size_px,
        max(len(costs.scene_times_s) - 1, 0) / max(costs.times_s[-1] - costs.times_s[0], scene_interval_s),
        1e3 * float(np.mean(costs.cpu_s)),
        1e3 * float(np.percentile(costs.cpu_s, 99)),
        1e3 * float(np.mean(costs.saliency_s)) if costs.saliency_s else None,
    )
