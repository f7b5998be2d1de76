"""The word for a trouble. Memory knows what lies on the ground, and the latest scene what stands on it."""

import numpy as np

from footwise.cues import Reason
from footwise.guidance.ways import Lookout, Trouble
from footwise.mapping.memory import Layer
from footwise.projection import positions_of
from footwise.records import SceneKind

WORDS: dict[Reason | SceneKind, str] = {
    Reason.OBSTACLE: "Obstacle",
    Reason.PERSON: "Person",
    Reason.HEAD_HEIGHT: "Head height",
    Reason.DROP: "Drop",
    Reason.RISE: "Stairs up",
    Reason.STAIRS: "Stairs",
    Reason.ROAD: "Road",
    Reason.PATH_ENDS: "Path ends",
    Reason.ROUGH: "Rough ground",
    SceneKind.CROSSING: "Crossing",
    SceneKind.STAIRS_DOWN: "Stairs down",
    SceneKind.VEHICLE: "Vehicle",
    SceneKind.DOOR: "Door",
    SceneKind.WALL: "Wall",
    SceneKind.WATER: "Water",
}
_AROUND_M = np.array(np.meshgrid(*[np.linspace(-0.5, 0.5, 5)] * 2)).reshape(2, -1)
_LEADS_UP = 0.85  # of the stairs' probability; "up" said of stairs down is the worse mistake
_PRESENT = 0.3  # the share at which a kind lends its name


def name_of(trouble: Trouble, lookout: Lookout) -> tuple[Reason, str]:
    """The reason that a cue gives for it, and the word that is spoken."""
    reason, place_m = trouble.reason, (trouble.x_m, trouble.z_m)
    ground = lookout.memory.at(*(_AROUND_M.T + place_m).T).max(axis=1)
    up, down = ground[[Layer.STAIRS_UP, Layer.FALL]].tolist()
    if reason is Reason.OBSTACLE and ground[Layer.PERSON] > ground[Layer.KNEE_HIGH]:
        reason = Reason.PERSON
    elif reason is Reason.OBSTACLE:
        kinds = (SceneKind.DOOR, SceneKind.VEHICLE, SceneKind.WALL)
        return reason, WORDS[next((kind for kind in kinds if _shows(kind, trouble, 1, lookout)), reason)]
    elif reason is Reason.ROAD and ground[Layer.CROSSING] > _PRESENT:
        return reason, WORDS[SceneKind.CROSSING]
    elif reason is Reason.DROP and _shows(SceneKind.WATER, trouble, 0, lookout):
        return reason, WORDS[SceneKind.WATER]
    elif reason in (Reason.RISE, Reason.DROP) and max(up, down) > _PRESENT:
        words = stairs_words(up, down)
        return reason if words == WORDS[reason] else Reason.STAIRS, words
    return reason, WORDS[reason]


def stairs_words(up: float, down: float) -> str:
    if down > up:
        return WORDS[SceneKind.STAIRS_DOWN]
    return WORDS[Reason.RISE if up > _LEADS_UP * (up + down) else Reason.STAIRS]


def _shows(kind: SceneKind, trouble: Trouble, height_m: float, lookout: Lookout) -> bool:
    """Whether the latest scene has this kind just beyond the trouble's rim."""
    if (view := lookout.view) is None:
        return False
    bearing_deg, shares = view.pose.bearing_to_deg(trouble.x_m, trouble.z_m), view.scene.kinds[kind]
    x_m, z_m = view.pose.place_m(bearing_deg, 0.0, trouble.ahead_m + 0.5)
    x, y = positions_of((x_m, -height_m, z_m), view.camera, view.pose)[0] * shares.shape[::-1]
    return bool(0 <= x < shares.shape[1] and shares.take(int(y), axis=0, mode="clip")[int(x)] > 0.5)
