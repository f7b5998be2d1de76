"""Tinting a picture by its scene classes."""

import cv2
import numpy as np

from footwise.records import Map, Picture, SceneClass

# From Okabe and Ito's palette, which stays distinct in colour blindness. In BGR; "other" gets no tint.
_COLOURS = {
    SceneClass.FOOTWAY: (115, 158, 0),
    SceneClass.ROAD: (0, 94, 213),
    SceneClass.STAIRS: (167, 121, 204),
    SceneClass.SOFT_GROUND: (66, 228, 240),
    SceneClass.PERSON: (178, 114, 0),
}
_OPACITY = 0.5


def draw_classes(picture: Picture, classes: Map) -> Picture:
    shares, size = _OPACITY * classes[list(_COLOURS)], (picture.shape[1], picture.shape[0])
    tint = np.tensordot(shares, list(_COLOURS.values()), (0, 0)).astype(np.uint8)
    kept = cv2.cvtColor(cv2.convertScaleAbs(1 - shares.sum(axis=0), alpha=255), cv2.COLOR_GRAY2BGR)
    dimmed = cv2.multiply(picture, cv2.resize(kept, size), scale=1 / 255)
    return np.asarray(cv2.add(dimmed, cv2.resize(tint, size)), np.uint8)
