"""What the core warns of on simulated walks that heed no cue, and how good the pose is meanwhile.

Usage: python tools/benchmarks/motion_hazards.py [--first-seed 200] [--seeds 12] [--fps 30]
"""

import os
from collections import defaultdict
from collections.abc import Iterator

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import numpy as np

from footwise import Core, CueKind, Frame, Result
from footwise.pose import Pose, wrap_deg
from footwise.settings.walking import WearerSettings
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer

WEARER = WearerSettings()
RUN_UP_M = 7.5
ENDINGS = ("dead_end", "kerb_down", "stairs_down", "platform_edge", "stairs_up")
CLEAR = (
    "straight",
    "bends",
    "roadside",
    "driveways",
    "tactile",
    "square",
    "corridor",
    "cobbles",
    "head_swing",
    "look",
)
CLEAR_M = 25.0
SETTLED_S = 1.5


def results(
    course: Course, start_m: float, end_m: float, across_m: float, fps: float
) -> Iterator[tuple[float, Pose, Result]]:
    """How far along, the true pose and the result. Lenses take turns; every third seed swings its head."""
    camera = CAMERAS[102 if course.seed % 2 else 66]
    renderer, core = Renderer(course, camera), Core(camera)
    swinging = course.seed % 3 == 0 or course.kind.value == "head_swing"
    for t_s, true in open_loop(course, fps, start_m, across_m, swinging):
        along_m = start_m + t_s * course.plan.pace_mps
        if along_m > end_m:
            return
        yield along_m, true, core.step(Frame(renderer.render(true, t_s), t_s))


def notice_s(course: Course, target_m: float, across_m: float, fps: float) -> float:
    """How long before contact the aid last said "on course", or 0 if it never warned."""
    left_s, has_warned = RUN_UP_M / course.plan.pace_mps, False
    for along_m, _, result in results(course, target_m - RUN_UP_M, target_m - 0.8, across_m, fps):
        has_warned |= result.cue.kind in (CueKind.NOTICE, CueKind.EDGE, CueKind.STOP)
        if result.cue.kind in (CueKind.NONE, CueKind.CLEAR):
            left_s = (target_m - along_m) / course.plan.pace_mps
    return left_s * has_warned


def approaches(seeds: range, fps: float) -> None:
    notices: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for seed in seeds:
        course = Course("obstacles", seed)
        for obstacle in course.plan.obstacles:
            across_m = obstacle.across_m + course.rng(obstacle.name).uniform(-0.25, 0.25)
            target_m = obstacle.along_m - obstacle.half_depth_m
            notices[obstacle.name].append((notice_s(course, target_m, across_m, fps), seed))
        for ending in ENDINGS:
            course = Course(ending, seed)
            notices[ending].append((notice_s(course, course.plan.length_m, 0.0, fps), seed))
    for name, found in sorted(notices.items()):
        needed_s = 2.0 if name in ENDINGS else 1.5
        late = ", ".join(f"seed {seed} {known_s:.1f} s" for known_s, seed in found if known_s < needed_s)
        times_s = np.array(found)[:, 0]
        click.echo(
            f"{name}: {np.count_nonzero(times_s >= needed_s)} of {len(found)} warned {needed_s} s ahead, "
            f"median {np.median(times_s):.1f} s. Late: {late or 'none'}"
        )


def clear_walks(seeds: range, fps: float) -> None:
    errors, baselines, walked_s = [], [], 0.0
    false: dict[tuple[int, int], str] = {}
    for index, seed in enumerate([*seeds, *(seed + len(seeds) for seed in seeds)]):
        course = Course(CLEAR[(index + index // len(CLEAR)) % len(CLEAR)], seed)
        pace_mps = course.plan.pace_mps
        walked_s += CLEAR_M / pace_mps
        for along_m, true, result in results(course, 5.0, 5.0 + CLEAR_M, 0.0, fps):
            motion = result.motion
            if result.cue.kind is CueKind.STOP:
                false.setdefault((seed, result.cue.serial), f"{course.name} at {motion.t_s:.1f} s")
            if motion.t_s > SETTLED_S:
                heading_deg = wrap_deg(course.plan.route.bearing_deg(along_m) - true.yaw_deg)
                truths = np.array([true.pitch_deg, true.roll_deg, heading_deg, pace_mps])
                measured = motion.pose.pitch_deg, motion.pose.roll_deg, motion.heading_deg, motion.speed_mps
                errors.append(np.abs(np.array(measured, float) - truths))
                baselines.append(np.abs((WEARER.camera_pitch_deg, 0.0, 0.0, 1.2) - truths))
    click.echo(f"False stops in {walked_s / 60:.1f} clear minutes: {len(false)}. {', '.join(false.values())}")
    names = ("Pitch, degrees", "Roll, degrees", "Heading, degrees", "Speed, m/s")
    for name, error, baseline in zip(names, np.transpose(errors), np.transpose(baselines), strict=True):
        click.echo(
            f"{name}: median error {np.nanmedian(error):.2f}, "
            f"95th percentile {np.nanpercentile(error, 95):.2f}, answered {np.isfinite(error).mean():.1%}; "
            f"a fixed guess: {np.median(baseline):.2f}, {np.percentile(baseline, 95):.2f}"
        )


@click.command(help=__doc__)
@click.option("--first-seed", default=200)
@click.option("--seeds", default=12)
@click.option("--fps", default=30.0)
def main(first_seed: int, seeds: int, fps: float) -> None:
    approaches(range(first_seed, first_seed + seeds), fps)
    clear_walks(range(first_seed, first_seed + seeds), fps)


if __name__ == "__main__":
    main()
