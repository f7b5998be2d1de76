"""Blurring bystanders in a picture that is to be kept or shown."""

import cv2
import numpy as np

from footwise.records import Map, Picture

_LEAST_PERSON = 0.1  # a probability: blurring a bin costs little, and missing a face costs more
_MARGIN = 0.04  # of the long side, since the network's outline often leaves out a head
_BLUR = 0.02  # the same; this sigma is wider than the features of a face at arm's length


def blur_people(picture: Picture, person: Map) -> Picture:
    """`person` is the scene network's map of that class."""
    size, long_side_px = picture.shape[1::-1], max(picture.shape[:2])
    is_person = cv2.resize(person, size) >= _LEAST_PERSON
    if not is_person.any():
        return picture
    away_px = cv2.distanceTransform((~is_person).view(np.uint8), cv2.DIST_L2, 3)
    blurred = cv2.GaussianBlur(picture, (0, 0), _BLUR * long_side_px)
    return np.where((away_px <= _MARGIN * long_side_px)[..., None], blurred, picture).astype(np.uint8)
