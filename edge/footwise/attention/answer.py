"""The answer to "What is ahead?". It reads the evidence that guidance reads, along the wearer's nose."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from footwise.attention.interest import priority_weight
from footwise.attention.landmarks import landmarks
from footwise.attention.sentence import Sighting, metres, sentence
from footwise.attention.terrain import ROUGH, difficulty_ahead
from footwise.camera import Camera
from footwise.cues import Mode, Reason
from footwise.guidance.naming import WORDS, name_of
from footwise.guidance.risk import shipped_risk
from footwise.guidance.ways import LIKELY, SEEN, STEPS_M, Lookout, Trouble, Way
from footwise.mapping.appearance import read_appearance
from footwise.mapping.hazards import WITHIN_M, hazards_of
from footwise.mapping.memory import GroundMemory, Layer
from footwise.pose import Pose
from footwise.projection import visible_ground_m
from footwise.records import Picture, PosedScene, Scene, Up
from footwise.settings.walking import WearerSettings
from footwise.vision.quality import PictureMonitor

_SURFACES = {Layer.FOOTWAY: "Path", Layer.ROAD: "Road", Layer.SOFT: "Soft ground"}
_IS = 0.65  # the share at which a surface is named
_DIP_SDS = 3  # a distance is told only where the doubt in the pitch moves it by less than a third
_PHOTO_LOOKS = 3  # a photo counts as a steady look
_GUESSED_SD_DEG, _TURNED_OVER_DEG = 15.0, 60.0


def answer(lookout: Lookout, pose: Pose, can_see: bool, is_sure: bool) -> str:
    """What the memory holds is told even when nothing can be seen."""
    way, view = lookout.way(pose, pose.yaw_deg), lookout.view if can_see else None
    things = list(_sightings(lookout, way, view))
    if view is None or not is_sure:
        return sentence("Unsure" if view else "Cannot see", "", things, None)
    ground = way.layers[: Layer.LEADS_ON].sum(axis=0)
    first = int((ground > SEEN).argmax())
    shares = way.layers[:, first] / max(ground[first], SEEN)
    surface = next((name for layer, name in _SURFACES.items() if shares[layer] > _IS), "No path seen")
    free_way = ""
    if surface == _SURFACES[Layer.FOOTWAY]:
        # One picture is less sure of rough ground than the several that a notice waits for.
        surface = "Rough path" if (difficulty_ahead(view, pose.yaw_deg) or -math.inf) > ROUGH + 1 else surface
        free_way = "" if lookout.mode is Mode.CROSSING else _free_way(way, first, _sure_m(view))
    sides = [side for side, sign in (("left", -1), ("right", 1)) if _has_road(lookout, pose, sign)]
    roadside = f"Road {sides[0] if len(sides) == 1 else 'both sides'}" if sides else None
    in_line = [thing.name for thing in things if thing.is_in_line]
    is_road_told = WORDS[Reason.ROAD] in (surface, *in_line)
    # A thing in the way says by itself how far a plain path goes.
    is_told = in_line and surface in (_SURFACES[Layer.FOOTWAY], "No path seen", *in_line)
    return sentence(None if is_told else surface, free_way, things, None if is_road_told else roadside)


def answer_for_photo(picture: Picture, scene: Scene, camera: Camera, wearer: WearerSettings) -> str:
    """If the model cannot say which way is up, the camera may point as on the wearable, or may not."""
    up = scene.up or Up(wearer.camera_pitch_deg, 0.0, _GUESSED_SD_DEG)
    pose = Pose(0.0, 0.0, wearer.camera_height_m, 0.0, up.pitch_deg, up.roll_deg)
    lookout = Lookout(memory := GroundMemory(), shipped_risk(), wearer.width_m)
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
    can_see = PictureMonitor(camera).check(grey, scene.t_s).problem is None
    if can_see and abs(up.roll_deg) > _TURNED_OVER_DEG:
        return "Unsure."
    lookout.view = PosedScene(picture, replace(scene, up=up), camera, pose)
    memory.follow(pose)
    for evidence in read_appearance(lookout.view, memory, 1.0) * _PHOTO_LOOKS * can_see:
        memory.add(evidence)
    return answer(lookout, pose, can_see, True)


def _free_way(way: Way, first: int, sure_m: float) -> str:
    """Only ground that was seen from the toes on is called clear."""
    is_path = way.layers[Layer.FOOTWAY, first:] > SEEN
    from_m, to_m = STEPS_M[first], STEPS_M[first + np.append(is_path[1:], False).argmin()]
    to_m = int(min(to_m, way.clear_m(), sure_m, WITHIN_M, way.seen_m if first == 0 else math.inf))
    if first:
        return f", seen from {round(from_m)} to {metres(to_m)}" if to_m > round(from_m) else ""
    is_level = way.layers[Layer.LEVEL, to_m > STEPS_M].mean() > 0.5 if to_m else False
    return f", {'clear' if is_level else 'seems clear'} for {metres(to_m)}" if to_m else ""


def _sightings(lookout: Lookout, way: Way, view: PosedScene | None) -> Iterator[Sighting]:
    """What is in the way comes first, a fall before all; then landmarks, and what stands beside."""
    pose = way.start
    troubles = sorted(way.troubles(LIKELY, WITHIN_M), key=lambda one: one.reason is not Reason.DROP)
    found = [(name_of(trouble, lookout)[1], trouble.x_m, trouble.z_m) for trouble in troubles]
    in_line = len(found)
    found += landmarks(view) if view else []
    beside = list(hazards_of(lookout.memory, pose))
    if view:
        beside.sort(
            key=lambda one: pose.distance_to_m(one.x_m, one.z_m) / priority_weight(one.x_m, one.z_m, view)
        )
    for hazard in beside:
        trouble = Trouble(hazard.kind, pose.distance_to_m(hazard.x_m, hazard.z_m), hazard.x_m, hazard.z_m)
        apart_m = (pose.relative_m(pose.bearing_to_deg(*one[1:]), hazard.x_m, hazard.z_m)[0] for one in found)
        if all(abs(right_m) > 1 for right_m in apart_m):  # what lies behind a thing may be more of it
            found.append((name_of(trouble, lookout)[1], hazard.x_m, hazard.z_m))
    edge_m = visible_ground_m(view.camera, view.pose)[0] if view else 0.0
    for number, (name, x_m, z_m) in enumerate(found):
        right_m, ahead_m = pose.relative_m(pose.yaw_deg, x_m, z_m)
        # What runs off the bottom of the picture may begin much nearer than it shows.
        is_guess = abs(ahead_m - edge_m) < 0.5 or ahead_m > min(_sure_m(view), WITHIN_M + 1)
        is_in_line = number < in_line or abs(right_m) < lookout.half_width_m
        if ahead_m > 0 and abs(right_m) < 2:
            distance_m = math.inf if is_guess else math.hypot(right_m, ahead_m)
            yield Sighting(name, math.degrees(math.atan2(right_m, ahead_m)), distance_m, is_in_line)


def _sure_m(view: PosedScene | None) -> float:
    """How far off a distance can be told from the picture."""
    if view is None or view.scene.up is None:
        return math.inf
    return view.pose.height_m / math.radians(_DIP_SDS * view.scene.up.sd_deg)


def _has_road(lookout: Lookout, pose: Pose, sign: int) -> bool:
    aside_m, ahead_m = np.meshgrid(sign * STEPS_M[STEPS_M < WITHIN_M / 2], STEPS_M)
    road = lookout.memory.at(*pose.place_m(pose.yaw_deg, aside_m, ahead_m))[Layer.ROAD]
    return bool((road > 0.5).mean() > 0.1)
