"""Tinting a picture by its scene classes."""

import cv2
import numpy as np

from footwise.records import Map, Picture, SceneKind

# From Okabe and Ito's palette, which stays distinct in colour blindness. In BGR. A darker shade marks a
# near relation. Walls, sky and other things get no tint.
_COLOURS = {
    SceneKind.FOOTWAY: (115, 158, 0),
    SceneKind.ROAD: (0, 94, 213),
    SceneKind.CROSSING: (0, 159, 230),
    SceneKind.KERB: (0, 40, 100),
    SceneKind.STAIRS_UP: (167, 121, 204),
    SceneKind.STAIRS_DOWN: (85, 34, 136),
    SceneKind.SOFT_GROUND: (66, 228, 240),
    SceneKind.PERSON: (178, 114, 0),
    SceneKind.VEHICLE: (0, 0, 0),
    SceneKind.DOOR: (255, 255, 255),
    SceneKind.WATER: (233, 180, 86),
}
_OPACITY = 0.5


def draw_classes(picture: Picture, kinds: Map) -> Picture:
    shares, size = _OPACITY * kinds[list(_COLOURS)], (picture.shape[1], picture.shape[0])
    tint = np.tensordot(shares, list(_COLOURS.values()), (0, 0)).astype(np.uint8)
    kept = cv2.cvtColor(cv2.convertScaleAbs(1 - shares.sum(axis=0), alpha=255), cv2.COLOR_GRAY2BGR)
    dimmed = cv2.multiply(picture, cv2.resize(kept, size), scale=1 / 255)
    return np.asarray(cv2.add(dimmed, cv2.resize(tint, size)), np.uint8)
