"""Drawing what the aid saw and said on a frame."""

import math
from functools import lru_cache

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.cues import Cue, CueKind, Reason
from footwise.pose import Pose
from footwise.projection import carried, position_of, positions_of, visible_ground_m
from footwise.records import Map, Picture, Result, SeenGround

LONG_SIDE_PX = 736
_BANNER_PX = 34
_FARTHEST_AIM_M = 12.0
_SUBTITLE_S = 3.0
_POST_M = 1.0  # the aid does not know how tall a thing is
_WHITE, _BLACK, _YELLOW = (255, 255, 255), (0, 0, 0), (0, 255, 255)
_GREEN, _AMBER, _RED, _CYAN, _GREY = (
    (90, 220, 60),
    (0, 190, 255),
    (50, 50, 240),
    (255, 230, 0),
    (150, 150, 150),
)
_CUE_COLOURS = {
    CueKind.NONE: _GREEN,
    CueKind.CLEAR: _GREEN,
    CueKind.STEER: _CYAN,
    CueKind.LOOK: _CYAN,
    CueKind.NOTICE: _AMBER,
    CueKind.EDGE: _AMBER,
    CueKind.STOP: _RED,
    CueKind.FAULT: _RED,
}


def draw_result(picture: Picture, result: Result, camera: Camera, with_cue: bool = True) -> Picture:
    """The frame, of any size, with priority in magenta, seen ground in green, hazards, gaze, aim and cue."""
    scale = LONG_SIDE_PX / max(picture.shape[:2])
    size = (round(picture.shape[1] * scale / 2) * 2, round(picture.shape[0] * scale / 2) * 2)
    canvas = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), np.uint8)
    canvas = draw_guidance(canvas, result, camera, with_priority=True)
    if result.gaze is not None:
        cv2.circle(canvas, _pixel(result.gaze, canvas), 12, _BLACK, 5, cv2.LINE_AA)
        cv2.circle(canvas, _pixel(result.gaze, canvas), 12, _CYAN, 2, cv2.LINE_AA)
    if not with_cue:
        return canvas
    canvas[:_BANNER_PX] //= 4
    colour = _CUE_COLOURS.get(result.cue.kind, _GREY)
    _write(canvas, cue_words(result.cue), 10, 24, colour)
    if (route_s := result.progress.route_s) is not None:
        _write(canvas, f"route {route_s:.0f} s", canvas.shape[1] - 140, 24, _YELLOW)
    return canvas


class Subtitles:
    """Keeps a line's or a route's latest words on the picture for a while."""

    def __init__(self) -> None:
        self._words, self._until_s = "", -math.inf

    def drawn(self, canvas: Picture, result: Result) -> Picture:
        if result.progress.words:
            self._words, self._until_s = " ".join(result.progress.words), result.t_s + _SUBTITLE_S
        if result.t_s < self._until_s:
            canvas[-_BANNER_PX:] //= 4
            _write(canvas, self._words, 10, canvas.shape[0] - 10, _WHITE)
        return canvas


def _write(canvas: Picture, words: str, left_px: int, bottom_px: int, colour: tuple[int, int, int]) -> None:
    cv2.putText(canvas, words, (left_px, bottom_px), cv2.FONT_HERSHEY_SIMPLEX, 0.7, colour, 2, cv2.LINE_AA)


def draw_guidance(picture: Picture, result: Result, camera: Camera, with_priority: bool = False) -> Picture:
    """A copy of the frame with the ground that guidance has seen, the hazards, the goal and the aim."""
    pose, canvas = result.motion.pose, picture.copy()
    if result.scene is not None and result.scene_pose is not None and result.ground is not None:
        priority = carried(result.scene.priority * with_priority, camera, result.scene_pose, pose)
        canvas = draw_maps(canvas, priority, _in_picture(result.ground, camera, pose))
    for hazard in result.hazards:
        if abs(math.remainder(pose.bearing_to_deg(hazard.x_m, hazard.z_m) - pose.yaw_deg, 360)) < 80:
            colour, top_m = (_AMBER, 0.0) if hazard.kind is Reason.DROP else (_RED, _POST_M)
            ends_m = [(hazard.x_m, 0, hazard.z_m), (hazard.x_m, -top_m, hazard.z_m)]
            foot, top = (_pixel((x, y), canvas) for x, y in positions_of(ends_m, camera, pose))
            cv2.line(canvas, foot, top, colour, 2, cv2.LINE_AA)
            cv2.circle(canvas, foot, 5, colour, cv2.FILLED, cv2.LINE_AA)
    if (goal_deg := result.progress.goal_deg) is not None:  # a flag, held at the edge when it is out of view
        across = position_of(*pose.place_m(pose.yaw_deg + goal_deg, 0.0, _FARTHEST_AIM_M), camera, pose)[0]
        x, y = _pixel((min(max(across, 0.02), 0.95), 0.3), canvas)
        flag = np.array([(x, y + 26), (x, y - 14), (x + 24, y - 5), (x, y + 4)], np.int32)
        for colour, width_px in ((_BLACK, 6), (_YELLOW, 3)):
            cv2.polylines(canvas, [flag], False, colour, width_px, cv2.LINE_AA)
    if result.steer_deg is not None:
        # The aim itself is often under the view, so its direction is drawn out to ground that shows.
        reach_m = min(visible_ground_m(camera, pose)[0], _FARTHEST_AIM_M) + 1
        spot_m = pose.place_m(pose.yaw_deg + result.steer_deg, 0.0, reach_m)
        aim = _pixel(position_of(*spot_m, camera, pose), canvas)
        cv2.line(canvas, _pixel((0.5, 1), canvas), aim, _WHITE, 2, cv2.LINE_AA)
        cv2.drawMarker(canvas, aim, _WHITE, cv2.MARKER_DIAMOND, 18, 3, cv2.LINE_AA)
    return canvas


def _in_picture(ground: SeenGround, camera: Camera, pose: Pose) -> Map:
    """The seen ground as the camera sees it from this pose."""
    from_camera = ground.to_world - np.outer(pose.position_m(), (0, 0, 1))
    to_cells = np.linalg.solve(from_camera, pose.camera_to_world())
    column, row, nearness = np.tensordot(to_cells.astype(np.float32), _rays(camera), 1)
    nearness = np.maximum(nearness, 1e-6)  # a ray above the horizon then lands far off the grid
    cells = ground.cells.astype(np.float32)
    return np.asarray(cv2.remap(cells, column / nearness, row / nearness, cv2.INTER_LINEAR), np.float32)


@lru_cache(maxsize=2)
def _rays(camera: Camera) -> Map:
    """Through each pixel of a picture of half the camera's size."""
    half = camera.resized(camera.width_px // 2, camera.height_px // 2)
    plane = half.to_plane(np.indices((half.height_px, half.width_px))[::-1].reshape(2, -1).T)
    return np.array([*plane.T, np.ones(len(plane))], np.float32).reshape(3, half.height_px, half.width_px)


def _pixel(position: tuple[float, float], canvas: Picture) -> tuple[int, int]:
    return round(position[0] * canvas.shape[1]), round(position[1] * canvas.shape[0])


def draw_maps(picture: Picture, priority: Map, ground: Map) -> Picture:
    """Priority as a magenta glow, and the ground tinted and outlined in green."""
    size = (picture.shape[1], picture.shape[0])
    glow = cv2.resize(cv2.convertScaleAbs(priority**3, alpha=170), size)
    is_ground = (cv2.resize(ground, size) >= 0.5).view(np.uint8)
    canvas = cv2.addWeighted(picture, 0.8, cv2.merge([glow, is_ground * np.uint8(60), glow]), 1.0, 0)
    outlines, _ = cv2.findContours(is_ground, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(canvas, outlines, -1, _GREEN, 2)
    return np.asarray(canvas, np.uint8)


def cue_words(cue: Cue) -> str:
    words = "on course" if cue.kind is CueKind.NONE else cue.kind.value
    if cue.reason is not None:
        words += ": " + cue.reason.value.replace("_", " ")
    if cue.direction_deg is not None:
        side = f"{'right' if cue.direction_deg > 0 else 'left'} {abs(cue.direction_deg):.0f}"
        words += f", free {side}" if cue.kind is CueKind.STOP else f" {side}"
    return words
