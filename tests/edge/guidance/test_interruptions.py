"""Random streets, walked with random halts, turns, nods, lost tracking and restarts.

The cues are checked against the street itself, and against a separate account of what has been in view.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from footwise.cues import CUE_RULES, CueKind
from footwise.guidance.ways import DOUBTFUL, SURE
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import Result, SceneKind
from tests.edge.guidance.ideal import CAMERA, GO, PIT, Stroll, Thing

SEEDS = range(200, 224)
SLACK_M = 0.2  # a cell of the memory, or a cell of the scene at a few metres
SLIP_M = 0.3  # of each way, when tracking is lost
PATCHES = [SceneKind.STAIRS_DOWN, SceneKind.STAIRS_UP, SceneKind.WATER, SceneKind.CROSSING, PIT]
ACTS = {"walk": 6, "halt": 2, "turn": 2, "veer": 2, "nod": 2, "glance": 2, "lose": 0.5, "restart": 0.5}


@dataclass
class Moment:
    pose: Pose  # the true one
    bearing_deg: float
    speed_mps: float
    result: Result
    views: list[Pose]  # since the aid last lost its place
    held: list[bool]  # for each near hazard that the aid has been sure of, whether it still minds it


class Street:
    """Open ground, strewn with things and patches. All are boxes."""

    def __init__(self, rng):
        places_m = [(x_m, z_m) for x_m in range(-15, 16, 5) for z_m in range(-12, 25, 6)]
        self.things, self.patches = [], []
        for x_m, z_m in np.array(places_m) + rng.uniform(-1, 1, (len(places_m), 2)):
            if np.hypot(x_m, z_m) < 3:
                continue
            if rng.random() < 0.5:
                self.things.append(Thing(x_m, z_m, *rng.uniform((0.4, 0.6), (1.2, 2.2)), depth_m=0.5))
            else:
                width_m, depth_m = rng.uniform(1.2, 2, 2)
                self.patches.append(Thing(x_m, z_m, width_m, kind=rng.choice(PATCHES), depth_m=depth_m))
        self.hazards = self.things + self.patches

    def ground(self, x_m, z_m):
        kinds = np.full(x_m.shape, SceneKind.FOOTWAY)
        for patch in self.patches:
            kinds[within_m(patch, x_m, z_m) > 0] = patch.kind
        return kinds

    def is_in_view(self, x_m, z_m, pose):
        spots_m = np.array([x_m, 0 * x_m, z_m])
        is_framed = (np.abs(positions_of(spots_m.T, CAMERA, pose) - 0.5) < 0.52).all(axis=1)
        rays = spots_m - pose.position_m()[:, None]
        near = [thing for thing in self.things if pose.distance_to_m(thing.x_m, thing.z_m) < 10]
        return is_framed & np.all([thing.reach(pose.position_m(), rays) > 1 for thing in near], axis=0)


def within_m(box, x_m, z_m):
    """How far inside its outline each place lies."""
    half_m = box.depth_m / 2
    return np.minimum(box.width_m / 2 - np.abs(x_m - box.x_m), half_m - np.abs(z_m - box.z_m - half_m))


def hazards_held(stroll, street, pose, known):
    """`pose` is the one that the aid believes. `known` keeps the bearing on which it was sure of each."""
    held, true, lookout = [], stroll.pose, stroll.core.guide.lookout
    for number, box in enumerate(street.hazards):
        x_m, z_m = box.x_m, box.z_m + box.depth_m / 2
        if true.distance_to_m(x_m, z_m) > 2.5:
            known.pop(number, None)
            continue
        bearing_deg = known.get(number, true.bearing_to_deg(x_m, z_m))
        middle = replace(pose, x_m=x_m + pose.x_m - true.x_m, z_m=z_m + pose.z_m - true.z_m)
        x_m, z_m = middle.place_m(bearing_deg, 0.0, -2.0)
        way = lookout.way(replace(pose, x_m=x_m, z_m=z_m), bearing_deg)
        if number in known:
            held.append(way.clear_m(DOUBTFUL) < 3)
        elif way.clear_m(SURE) < 2:
            known[number] = bearing_deg
    return held


@cache
def wander(seed):
    rng = np.random.default_rng(seed)
    street = Street(rng)
    stroll = Stroll(street.ground, seed=seed, width_m=rng.choice([0.6, 0.6, 1.0]))
    level_deg, pace_mps = rng.uniform((-20, 0.8), (-8, 1.5))
    moments, views, known = [], [], {}
    while stroll.t_s < 30:
        act = rng.choice(list(ACTS), p=np.array(list(ACTS.values())) / sum(ACTS.values()))
        stroll.pitch_deg = level_deg + (act == "nod") * rng.uniform(-35, 20)
        stroll.head_deg = (act == "glance") * rng.uniform(-70, 70)
        speed_mps = 0.0 if act in ("halt", "turn") or (act != "walk" and rng.random() < 0.3) else pace_mps
        turn_deg = {"turn": rng.uniform(-12, 12), "veer": rng.uniform(-2, 2)}.get(act, 0.0)
        if act == "lose":
            stroll.lose_track(*rng.uniform(-SLIP_M, SLIP_M, 2))
            views = []
        elif act == "restart":
            stroll.restart()
            views, known = [], {}
        for _ in range(rng.integers(8, 22)):
            stroll.things = [one for one in street.things if stroll.pose.distance_to_m(one.x_m, one.z_m) < 10]
            step_m = stroll.pose.place_m(stroll.bearing_deg, 0.0, 0.6)
            is_blocked = any(within_m(box, *step_m) > -0.3 for box in street.hazards)  # as a cane would find
            stroll.bearing_deg += 12.0 if is_blocked else turn_deg
            (result,) = stroll.go(0.1, 0.0 if is_blocked else speed_mps)
            views = [*views, stroll.pose]
            held = hazards_held(stroll, street, result.motion.pose, known)
            moments.append(Moment(stroll.pose, stroll.bearing_deg, stroll.speed_mps, result, views, held))
    return street, stroll.width_m, moments


def lane_m(moment, width_m):
    """Places on the next two seconds of the way that a cue leads along, or None if it leads nowhere."""
    cue = moment.result.cue
    if cue.kind not in {*GO, CueKind.STEER} or moment.result.steer_deg is None:
        return None
    bearing_deg = moment.pose.yaw_deg + cue.direction_deg if cue.kind is CueKind.STEER else moment.bearing_deg
    across_m = np.linspace(-1, 1, 3) * (width_m / 2 - SLACK_M)
    spots_m = np.meshgrid(across_m, np.arange(0.6, max(2 * moment.speed_mps, 2) - SLACK_M, 0.2))
    return moment.pose.place_m(bearing_deg, *(part.ravel() for part in spots_m))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_cue_leads_over_ground_that_was_not_seen_to_be_walkable(seed):
    street, width_m, moments = wander(seed)
    for moment in moments:
        if (lane := lane_m(moment, width_m)) is None:
            continue
        where = f"{moment.result.cue.kind} at {moment.result.t_s:.1f} s"
        assert max(within_m(box, *lane).max() for box in street.hazards) < SLACK_M / 2, where
        is_unseen = np.ones(len(lane[0]), bool)
        for view in moment.views[::-1]:
            if not (is_unseen := is_unseen & ~street.is_in_view(*lane, view)).any():
                break
        assert not is_unseen.any(), where


@pytest.mark.parametrize("seed", SEEDS)
def test_no_near_hazard_is_forgotten(seed):
    """Nothing in these streets moves, so no hazard's place is ever seen free."""
    assert [moment.result.t_s for moment in wander(seed)[2] if not all(moment.held)] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cue_that_has_lost_its_way_is_only_played_out(seed):
    began_s = {}
    for result in (moment.result for moment in wander(seed)[2]):
        began_s = {result.cue.serial: began_s.get(result.cue.serial, result.t_s)}
        if result.cue.kind in {*GO, CueKind.STEER} and result.steer_deg is None:
            assert result.t_s - began_s[result.cue.serial] < CUE_RULES[result.cue.kind].minimum_s + 0.01


def test_the_walks_hold_enough_of_every_cue_and_hazard_to_show_something():
    moments = [moment for seed in SEEDS for moment in wander(seed)[2]]
    walking = [moment.result.cue.kind for moment in moments if moment.speed_mps]
    assert walking.count(CueKind.NONE) > 0.15 * len(walking)
    assert walking.count(CueKind.STEER) > 20 and 20 < walking.count(CueKind.STOP) < 0.2 * len(walking)
    assert sum(any(moment.held) for moment in moments) > 0.1 * len(moments)
