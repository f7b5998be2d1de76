"""What parallax finds on simulated walks that heed no cue, and how good the pose is meanwhile.

Usage: python tools/benchmarks/motion_hazards.py [--first-seed 200] [--seeds 12] [--fps 30]
"""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import cv2
import numpy as np

from footwise.cues import Reason
from footwise.guidance.walk import keep_off_m
from footwise.motion.tracker import MotionTracker
from footwise.pose import Pose, wrap_deg
from footwise.records import SCENE_INTERVAL_S, Hazard, Motion
from footwise.settings.walking import GuidanceSettings, WearerSettings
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


@dataclass(frozen=True)
class Survey:
    along_m: float
    true: Pose
    motion: Motion
    ahead: list[tuple[Reason, float]]  # hazards in the walking corridor, and how far off their near side is


def surveys(course: Course, start_m: float, end_m: float, across_m: float, fps: float) -> Iterator[Survey]:
    """The lenses take turns by seed, and every third seed swings its head 20 degrees either way."""
    camera, route = CAMERAS[102 if course.seed % 2 else 66], course.plan.route
    renderer, tracker = Renderer(course, camera), MotionTracker(camera, WEARER)
    swinging, due_s = course.seed % 3 == 0 or course.kind.value == "head_swing", 0.0
    for t_s, true in open_loop(course, fps, start_m, across_m, swinging):
        along_m = start_m + t_s * course.plan.pace_mps
        if along_m > end_m:
            return
        grey = np.asarray(cv2.cvtColor(renderer.render(true, t_s), cv2.COLOR_BGR2GRAY), np.uint8)
        motion = tracker.track(grey, t_s)
        if t_s + 1e-6 < due_s:
            continue
        due_s += SCENE_INTERVAL_S
        ahead = []
        for hazard in tracker.survey():
            place_m = route.locate_m(*true_place_m(hazard, motion.pose, true))
            if place_m[0] > along_m and abs(place_m[1] - across_m) < keep_off_m(hazard, WEARER.width_m / 2):
                ahead.append((hazard.kind, place_m[0] - hazard.radius_m - along_m))
        yield Survey(along_m, true, motion, ahead)


def true_place_m(hazard: Hazard, believed: Pose, true: Pose) -> tuple[float, float]:
    offset_m = complex(hazard.z_m - believed.z_m, hazard.x_m - believed.x_m)
    offset_m *= np.exp(1j * math.radians(true.yaw_deg - believed.yaw_deg))
    return true.x_m + offset_m.imag, true.z_m + offset_m.real


def notice_s(course: Course, target_m: float, across_m: float, kinds: set[Reason], fps: float) -> float:
    """How long before contact the target was known, within 30% of its distance and with no gap of 0.3 s."""
    known_s = last_s = 0.0
    for survey in surveys(course, target_m - RUN_UP_M, target_m - 1.5, across_m, fps):
        left_m = target_m - survey.along_m
        left_s = left_m / course.plan.pace_mps
        if any(
            kind in kinds and abs(range_m - left_m) < 0.3 * left_m + 0.1 for kind, range_m in survey.ahead
        ):
            known_s, last_s = known_s or left_s, left_s
        elif last_s - left_s > 0.3:
            known_s = 0.0
    return known_s


def approaches(seeds: range, fps: float) -> None:
    notices: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for seed in seeds:
        course = Course("obstacles", seed)
        for obstacle in course.plan.obstacles:
            across_m = obstacle.across_m + course.rng(obstacle.name).uniform(-0.25, 0.25)
            target_m = obstacle.along_m - obstacle.half_depth_m
            notices[obstacle.name].append(
                (notice_s(course, target_m, across_m, {Reason.OBSTACLE}, fps), seed)
            )
        for ending in ENDINGS:
            course = Course(ending, seed)
            kinds = {Reason.OBSTACLE, Reason.RISE} if ending in ("dead_end", "stairs_up") else {Reason.DROP}
            notices[ending].append((notice_s(course, course.plan.length_m, 0.0, kinds, fps), seed))
    for name, found in sorted(notices.items()):
        needed_s = 2.3 if name in ENDINGS[1:4] else 2.0
        late = ", ".join(f"seed {seed} {known_s:.1f} s" for known_s, seed in found if known_s < needed_s)
        times_s = np.array(found)[:, 0]
        click.echo(
            f"{name}: {np.count_nonzero(times_s >= needed_s)} of {len(found)} known {needed_s} s ahead, "
            f"median {np.median(times_s):.1f} s. Late: {late or 'none'}"
        )


def clear_walks(seeds: range, fps: float) -> None:
    errors, baselines, false, walked_s = [], [], [], 0.0
    for index, seed in enumerate([*seeds, *(seed + len(seeds) for seed in seeds)]):
        course = Course(CLEAR[(index + index // len(CLEAR)) % len(CLEAR)], seed)
        pace_mps, blocked_s = course.plan.pace_mps, -math.inf
        walked_s += CLEAR_M / pace_mps
        for survey in surveys(course, 5.0, 5.0 + CLEAR_M, 0.0, fps):
            motion, true = survey.motion, survey.true
            if any(range_m < GuidanceSettings().warning_s * pace_mps for _, range_m in survey.ahead):
                if motion.t_s - blocked_s > 1:
                    false.append(f"{course.name} at {motion.t_s:.1f} s")
                blocked_s = motion.t_s
            if motion.t_s > SETTLED_S:
                heading_deg = wrap_deg(course.plan.route.bearing_deg(survey.along_m) - true.yaw_deg)
                truths = np.array([true.pitch_deg, true.roll_deg, heading_deg, pace_mps])
                measured = motion.pose.pitch_deg, motion.pose.roll_deg, motion.heading_deg, motion.speed_mps
                errors.append(np.abs(np.array(measured, float) - truths))
                baselines.append(np.abs((WEARER.camera_pitch_deg, 0.0, 0.0, 1.2) - truths))
    click.echo(
        f"False hazards in {walked_s / 60:.1f} minutes of clear walking: {len(false)}. {', '.join(false)}"
    )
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
    cv2.setNumThreads(1)
    approaches(range(first_seed, first_seed + seeds), fps)
    clear_walks(range(first_seed, first_seed + seeds), fps)


if __name__ == "__main__":
    main()
