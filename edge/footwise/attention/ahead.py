"""What lies ahead of the wearer's nose: the surface, how far the way is free, and the things around it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from footwise.attention.interest import priority_weight
from footwise.attention.landmarks import landmarks, way_of_stairs
from footwise.attention.sentence import Ahead, NearGround, Sighting
from footwise.attention.terrain import ROUGH, difficulty_ahead
from footwise.camera import Camera
from footwise.cues import FALLS, Reason
from footwise.guidance.corridor import SOLIDS, Corridor
from footwise.mapping.grid import Grid, Mask
from footwise.motion.geometry import Floats
from footwise.pose import Pose, wrap_deg
from footwise.projection import positions_of, visible_ground_m
from footwise.records import Hazard, Picture, Scene, SceneClass, SceneKind

FARTHEST_M = 6.0  # beyond this, a degree of error in the pitch is half a metre
_STEP_M = 0.1
_RANGES_M = np.arange(0.5, 2 * FARTHEST_M, _STEP_M)  # a level camera's view may begin beyond FARTHEST_M
_STANDS = 0.5  # the share of people and other things at which the ground has ended
_HIDES_STEPS = 8  # of the ground behind it; less is a leaf, a drain or a shadow
_LEAST_STEPS = 5  # of open ground straight ahead, for its surface to be named
_MAY_BE, _IS = 0.35, 0.6  # a surface's share, at which the way is no longer free, and at which it is named
_ONE_THING = 0.2  # neighbouring rays whose ranges differ by less than this share meet one thing
_LEAST_RAYS = 2
_UNDER_THE_VIEW = 0.7  # a thing whose foot is out of view is put at this share of the nearest range in view
_PERSON_WIDTH_M = 0.6  # or, if it is a person, where someone this wide would fill as many rays
_CLOSE_M = 4.0  # nearer than this, such a guess is told as "close"
_STANDING = (Reason.PERSON, Reason.OBSTACLE)
# Further than this from the line of walking, a thing is not worth words.
_ASIDE_M, _USUAL_ASIDE_M = {Reason.PERSON: 2.5, Reason.DROP: 2.0, Reason.HEAD_HEIGHT: 0.7}, 1.2
_LANDMARK_REASONS = {SceneKind.CROSSING: Reason.ROAD, SceneKind.DOOR: Reason.OBSTACLE}
_LANDMARK_ASIDE_M = 2.0
_KERB_SHARE = 0.25
_FLIGHT_STEPS = 20  # of the lane, that say which way its stairs lead
_DIP_SDS = 3  # a distance is told only where the doubt in the pitch moves it by less than a third
_UNDERFOOT_M = 2.6  # a worn camera's view begins about here; of a photo that begins further off, less is said
_MEASURED_M = 1.0
_ROADSIDE_M, _ROADSIDE_SHARE = (0.8, 5.0), 0.1
_SAME_THING_M, _SAME_THING_DEG = 1.0, 15.0
_PLAINLY_ROUGH = ROUGH + 1.0  # one picture is less sure than the several that a notice waits for
_OTHER_SURFACES = {
    SceneClass.ROAD: (NearGround.ROAD, Reason.ROAD),
    SceneClass.STAIRS: (NearGround.STAIRS, Reason.STAIRS),
    SceneClass.SOFT_GROUND: (NearGround.SOFT_GROUND, Reason.PATH_ENDS),
}
# What a cane would miss, or could cause a fall, is said first.
_WEIGHTS: dict[Reason | SceneKind | None, float] = {
    Reason.DROP: 20.0,
    Reason.STAIRS: 4.0,
    Reason.HEAD_HEIGHT: 3.0,
    Reason.ROAD: 2.0,
    SceneKind.WATER: 2.0,
    Reason.PERSON: 1.3,
}
_ENDS_THE_WAY_WEIGHT = 5.0


@dataclass(frozen=True, slots=True)
class Glimpse:
    """A scene, with the pose that it was read from and a picture of about that moment."""

    picture: Picture
    scene: Scene
    pose: Pose
    camera: Camera


@dataclass(frozen=True, slots=True)
class _Found:
    kind: Reason
    x_m: float
    z_m: float
    is_nearer: bool = False  # its foot is under the view
    seen_as: SceneKind | None = None
    is_landmark: bool = False
    is_mapped: bool = False  # its place comes from the map, and not from this picture


class _Fan:
    """The scene's classes along rays over the ground, a degree apart. Rows are rays, and columns ranges."""

    def __init__(self, glimpse: Glimpse) -> None:
        pose, camera, classes = glimpse.pose, glimpse.camera, glimpse.scene.classes
        half_deg = int(camera.hfov_deg / 2)
        bearings = np.radians(pose.yaw_deg + np.arange(-half_deg, half_deg + 1))
        self.x_m = pose.x_m + np.outer(np.sin(bearings), _RANGES_M)
        self.z_m = pose.z_m + np.outer(np.cos(bearings), _RANGES_M)
        world_m = np.stack([self.x_m, 0 * self.x_m, self.z_m], axis=-1)
        positions = positions_of(world_m, camera, pose).reshape(*self.x_m.shape, 2)
        self.in_view: Mask = np.asarray((np.abs(positions - 0.5) < 0.5).all(axis=-1))
        x, y = (positions * classes.shape[:0:-1] - 0.5).astype(np.float32).transpose(2, 0, 1)
        self.classes, self.kinds = (
            np.array(
                [cv2.remap(one, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for one in layers]
            )
            for layers in (classes, glimpse.scene.kinds)
        )
        standing = self.classes[SceneClass.PERSON] + self.classes[SceneClass.OTHER]
        stands = self.in_view & (np.minimum(standing, _mean_onward(standing)) > _STANDS)
        self.is_open: Mask = self.in_view & ~np.logical_or.accumulate(stands, axis=1)
        self._rays = stands.any(axis=1).nonzero()[0]
        self._feet = stands.argmax(axis=1)[self._rays]

    def standing_things(self) -> Iterator[list[_Found]]:
        """The foot of each thing, as a place for each ray that meets it."""
        rays, feet = self._rays, self._feet
        shares = [_mean_onward(layer)[rays, feet] for layer in self.kinds[SceneKind.PERSON :]]
        is_person = 2 * shares[0] > np.sum(shares, axis=0)
        breaks = (
            (np.diff(rays) > 1) | np.diff(is_person) | (np.abs(np.diff(np.log(_RANGES_M[feet]))) > _ONE_THING)
        )
        for run in np.split(np.arange(len(rays)), breaks.nonzero()[0] + 1):
            if len(run) >= _LEAST_RAYS:
                kind = Reason.PERSON if is_person[run[0]] else Reason.OBSTACLE
                means = np.array(shares)[:, run].mean(axis=1)
                seen_as = SceneKind(SceneKind.PERSON + means.argmax()) if means.max() > _IS else None
                yield [replace(self._foot(kind, rays[at], feet[at], len(run)), seen_as=seen_as) for at in run]

    def _foot(self, kind: Reason, ray: int, step: int, width_deg: float) -> _Found:
        is_nearer = not self.is_open[ray].any()
        if is_nearer:
            guess_m = _UNDER_THE_VIEW * _RANGES_M[step]
            if kind is Reason.PERSON:
                guess_m = max(_PERSON_WIDTH_M / math.radians(width_deg), guess_m / 2)  # a crowd is wider
            step = min(step, int(np.searchsorted(_RANGES_M, guess_m)))
        return _Found(kind, self.x_m[ray, step], self.z_m[ray, step], is_nearer)


def look_ahead(
    glimpse: Glimpse | None,
    pose: Pose,
    half_width_m: float,
    corridor: Corridor | None = None,
    hazards: Sequence[Hazard] = (),
) -> Ahead:
    """With no glimpse, the aid cannot see. The map's `corridor` along the nose and its `hazards` add what a
    picture does not show: steps, things at head height, and what has passed under the view.
    """
    found = [
        _Found(hazard.kind, hazard.x_m, hazard.z_m, is_mapped=True)
        for hazard in hazards
        if hazard.kind not in _STANDING
    ]
    if corridor is not None:  # a mere suspicion shortens the free way, but only that of a fall is named
        hit = corridor.hit if corridor.hit and corridor.hit.reason in FALLS else corridor.sure_hit
        found += [_Found(hit.reason, hit.x_m, hit.z_m, is_mapped=True)] if hit else []
    if glimpse is None:
        return Ahead(NearGround.UNSEEN, things=_ranked(found, pose, half_width_m, None))

    fan = _Fan(glimpse)
    right_m, ahead_m = pose.relative_m(pose.yaw_deg, fan.x_m, fan.z_m)
    for feet in fan.standing_things():
        found.append(min(feet, key=lambda foot: _remoteness(foot, pose, half_width_m)))
    surface, free_m, changes = _lane(fan, (np.abs(right_m) < half_width_m) & (ahead_m > 0), glimpse)
    found = _with_one_flight_ahead([*changes, *_landmarks(glimpse), *found], pose, half_width_m)
    for thing in found:
        aside_m, along_m = pose.relative_m(pose.yaw_deg, thing.x_m, thing.z_m)
        if abs(aside_m) < half_width_m and along_m > 0:
            free_m = min(free_m, 0.0 if thing.is_nearer else along_m)
    nearest_m, sure_m = visible_ground_m(glimpse.camera, glimpse.pose)[0], _sure_m(glimpse)
    free_m = min(free_m, sure_m) if sure_m > nearest_m else 0.0
    if corridor is not None:
        free_m = min(free_m, corridor.proven_m)
        if corridor.is_on_road and free_m:  # the road may lie under the view, with its far side in it
            surface, free_m = NearGround.PATH_OR_ROAD, 0.0

    left, right = (_has_road(fan, side * right_m, ahead_m) for side in (-1, 1))
    # Ground that was never in view is only presumed level, so some that was in view must have been measured.
    is_level = corridor is not None and corridor.level_m >= max(free_m, nearest_m + _MEASURED_M)
    unseen_m = nearest_m if corridor is None and nearest_m > _UNDERFOOT_M else 0.0
    return Ahead(
        surface, free_m, is_level, _ranked(found, pose, half_width_m, glimpse), (left, right), unseen_m
    )


def _sure_m(glimpse: Glimpse | None) -> float:
    """How far off a distance can be told from the picture."""
    if glimpse is None or glimpse.scene.up is None:
        return math.inf
    return glimpse.pose.height_m / math.tan(math.radians(min(_DIP_SDS * glimpse.scene.up.sd_deg, 89)))


def _landmarks(glimpse: Glimpse) -> Iterator[_Found]:
    pose = glimpse.pose
    for mark in landmarks(glimpse.scene.kinds, pose, glimpse.camera):
        reason = Reason.STAIRS if mark.kind is None else _LANDMARK_REASONS.get(mark.kind, Reason.STAIRS)
        share = _UNDER_THE_VIEW if mark.is_nearer else 1.0
        place_m = pose.place_m(pose.yaw_deg, share * mark.right_m, share * mark.ahead_m)
        yield _Found(reason, *place_m, mark.is_nearer, mark.kind, is_landmark=True)


def _with_one_flight_ahead(found: list[_Found], pose: Pose, half_width_m: float) -> list[_Found]:
    """A flight is long, so witnesses place it far apart. The first names it, and the nearest places it."""
    stairs = [
        thing
        for thing in found
        if thing.kind is Reason.STAIRS
        and abs(pose.relative_m(pose.yaw_deg, thing.x_m, thing.z_m)[0]) < half_width_m
    ]
    if not stairs:
        return found
    nearest = min(stairs, key=lambda thing: pose.distance_to_m(thing.x_m, thing.z_m))
    flight = replace(nearest, seen_as=stairs[0].seen_as, is_landmark=any(one.is_landmark for one in stairs))
    return [flight, *(thing for thing in found if thing not in stairs)]


def _has_road(fan: _Fan, aside_m: Floats, ahead_m: Floats) -> bool:
    beside = (
        fan.in_view & (_ROADSIDE_M[0] < aside_m) & (aside_m < _ROADSIDE_M[1]) & (ahead_m < FARTHEST_M + 2)
    )
    road = beside & fan.is_open & (fan.classes[SceneClass.ROAD] > _IS)
    return bool(road.sum() > _ROADSIDE_SHARE * beside.sum())


def _lane(fan: _Fan, in_lane: Mask, glimpse: Glimpse) -> tuple[NearGround, float, list[_Found]]:
    """The nearest surface in view straight ahead, how far it is free, and where other surfaces begin."""
    cells = in_lane & fan.is_open
    steps = np.flatnonzero(cells.any(axis=0))
    if len(steps) < _LEAST_STEPS:
        return NearGround.UNKNOWN, 0.0, []
    ground = (fan.classes[: SceneClass.PERSON] * cells).sum(axis=1)[:, steps]
    shares, ranges_m = ground / np.maximum(ground.sum(axis=0), 1e-6), _RANGES_M[steps].tolist()
    onward, pose = _mean_onward(shares), glimpse.pose
    for kind, (surface, _) in _OTHER_SURFACES.items():
        if onward[kind, 0] > _IS:
            return surface, 0.0, []
    changes = []
    for kind, (_, reason) in _OTHER_SURFACES.items():
        if (is_it := (onward[kind] > _IS) & (shares[kind] > _MAY_BE)).any():
            at = int(is_it.argmax())
            edge = np.s_[
                :, steps[at] : steps[at] + (_FLIGHT_STEPS if kind is SceneClass.STAIRS else _HIDES_STEPS)
            ]
            seen_as = _kind_at(reason, fan.kinds[(slice(None), *edge)][:, cells[edge]])
            changes.append(_Found(reason, *pose.place_m(pose.yaw_deg, 0.0, ranges_m[at]), seen_as=seen_as))
    footway, road = onward[[SceneClass.FOOTWAY, SceneClass.ROAD], 0].tolist()
    if footway < 1 - _MAY_BE or glimpse.scene.problem is not None:
        is_either = glimpse.scene.problem is None and footway + road > 1 - _MAY_BE / 2
        return NearGround.PATH_OR_ROAD if is_either else NearGround.UNKNOWN, 0.0, changes

    difficulty = difficulty_ahead(glimpse.picture, glimpse.scene, pose, glimpse.camera, pose.yaw_deg)
    is_rough = difficulty is not None and difficulty > _PLAINLY_ROUGH
    is_other = np.maximum(shares, onward)[SceneClass.FOOTWAY] < 1 - _MAY_BE
    free_m = min(ranges_m[int(is_other.argmax()) if is_other.any() else -1], FARTHEST_M)
    return NearGround.ROUGH_PATH if is_rough else NearGround.PATH, free_m, changes


def _kind_at(reason: Reason, cells: Grid) -> SceneKind | None:
    """The closer name for where a surface begins, from a row for each SceneKind."""
    if reason is not Reason.ROAD:
        return way_of_stairs(cells) if reason is Reason.STAIRS else None
    if cells[SceneKind.CROSSING].mean() > _IS:
        return SceneKind.CROSSING
    return SceneKind.KERB if cells[SceneKind.KERB].mean() > _KERB_SHARE else None


def _ranked(
    found: list[_Found], pose: Pose, half_width_m: float, glimpse: Glimpse | None
) -> tuple[Sighting, ...]:
    """Those worth words, most important first, with one for each thing."""

    def importance(thing: _Found) -> float:
        right_m = pose.relative_m(pose.yaw_deg, thing.x_m, thing.z_m)[0]
        weight = _WEIGHTS.get(thing.seen_as, _WEIGHTS.get(thing.kind, 1.0)) * (
            _ENDS_THE_WAY_WEIGHT if abs(right_m) < half_width_m else 1.0
        )
        if glimpse is not None:
            weight *= priority_weight(thing.x_m, thing.z_m, glimpse.scene, glimpse.pose, glimpse.camera)
        return weight / _remoteness(thing, pose, half_width_m)

    standing = [thing for thing in found if thing.kind in _STANDING]
    kept: list[_Found] = []
    for thing in sorted(found, key=importance, reverse=True):
        right_m, ahead_m = pose.relative_m(pose.yaw_deg, thing.x_m, thing.z_m)
        is_near = 0 < ahead_m < FARTHEST_M + 0.5 and abs(right_m) < _ASIDE_M.get(thing.kind, _USUAL_ASIDE_M)
        if thing.is_landmark:  # it is large in the picture, so it is near, whatever the pitch makes of it
            is_near = ahead_m > 0 and abs(right_m) < _LANDMARK_ASIDE_M
        rivals = kept + standing if thing.kind is Reason.HEAD_HEIGHT else kept  # a gate is no overhang
        same = next((other for other in rivals if _is_same(thing, other, pose)), None)
        if is_near and same is None:
            kept.append(thing)
        elif is_near and same in kept and same.is_mapped and same.kind is thing.kind:
            kept[kept.index(same)] = replace(same, seen_as=thing.seen_as)  # the map knows no kinds
    return tuple(_sighting(thing, pose, half_width_m, _sure_m(glimpse)) for thing in kept)


def _sighting(thing: _Found, pose: Pose, half_width_m: float, sure_m: float) -> Sighting:
    right_m, ahead_m = pose.relative_m(pose.yaw_deg, thing.x_m, thing.z_m)
    distance_m, direction_deg = math.hypot(right_m, ahead_m), math.degrees(math.atan2(right_m, ahead_m))
    is_close = distance_m < (_CLOSE_M if thing.is_nearer else 1)
    is_guess = distance_m > sure_m or (thing.is_nearer and thing.kind is not Reason.PERSON)
    if (is_guess and not thing.is_mapped) or distance_m > FARTHEST_M + 1:
        distance_m = math.inf
    is_in_line = abs(right_m) < half_width_m
    return Sighting(thing.kind, direction_deg, None if is_close else distance_m, is_in_line, thing.seen_as)


def _is_same(thing: _Found, other: _Found, pose: Pose) -> bool:
    """A person or a gate leaves marks of several kinds, so solid things at one place are one."""
    if (thing.is_landmark or other.is_landmark) and thing.seen_as != other.seen_as:
        return False  # a door behind a crate must neither hide it nor lend it a name
    if thing.kind is other.kind and (thing.is_nearer or other.is_nearer):  # then only its direction is known
        one_deg, other_deg = (pose.bearing_to_deg(each.x_m, each.z_m) for each in (thing, other))
        are_close = max(pose.distance_to_m(each.x_m, each.z_m) for each in (thing, other)) < _CLOSE_M
        if are_close and abs(wrap_deg(one_deg - other_deg)) < _SAME_THING_DEG:
            return True
    are_alike = thing.kind is other.kind or {thing.kind, other.kind} <= {*SOLIDS}
    return are_alike and math.hypot(thing.x_m - other.x_m, thing.z_m - other.z_m) < _SAME_THING_M


def _remoteness(thing: _Found, pose: Pose, half_width_m: float) -> float:
    """Being out of the line of walking counts for much more than being far along it."""
    right_m, ahead_m = pose.relative_m(pose.yaw_deg, thing.x_m, thing.z_m)
    return 1 + math.hypot(right_m, ahead_m) + 10 * max(abs(right_m) - half_width_m, 0) + 0.1 * abs(right_m)


def _mean_onward(values: Grid) -> Grid:
    """Along each row, the mean of a value and those that follow it."""
    return np.asarray(
        cv2.blur(values, (_HIDES_STEPS, 1), anchor=(0, 0), borderType=cv2.BORDER_REPLICATE), np.float32
    )
