"""Pictures of a walk for a page: small, and with bystanders blurred."""

from functools import cache

import cv2
import numpy as np

from footwise.records import Picture, SceneClass
from footwise.resize import to_size, to_working_size
from footwise.vision.model import load_model
from footwise.vision.scene import read_still

MOST_PICTURES = 600  # of events in one page, which is then about 20 MB
_LONG_SIDE_PX = 480
_JPEG_QUALITY = 70
_LEAST_PERSON = 0.1  # a probability: blurring a bin costs little, and missing a face costs more
_MARGIN = 0.04  # of the long side, since the network's outline often leaves out a head
_BLUR = 0.02  # the same; this sigma is wider than the features of a face at arm's length
# Whichever model is under review: an old or a taught one may not know people.
_shipped_model = cache(load_model)


def page_sized(picture: Picture) -> Picture:
    scale = min(_LONG_SIDE_PX / max(picture.shape[:2]), 1.0)
    return to_size(picture, round(picture.shape[1] * scale), round(picture.shape[0] * scale))


def with_people_blurred(picture: Picture) -> Picture:
    size, long_side_px = picture.shape[1::-1], max(picture.shape[:2])
    classes = read_still(_shipped_model(), to_working_size(picture)).classes
    is_person = cv2.resize(classes[SceneClass.PERSON], size) >= _LEAST_PERSON
    away_px = cv2.distanceTransform((~is_person).view(np.uint8), cv2.DIST_L2, 3)
    blurred = cv2.GaussianBlur(picture, (0, 0), _BLUR * long_side_px)
    return np.where((away_px <= _MARGIN * long_side_px)[..., None], blurred, picture).astype(np.uint8)


def as_jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def privacy_words(blurs: bool) -> str:
    if blurs:
        return (
            "People are blurred where the aid's network saw them. It misses some, and the pictures still "
            "show places and number plates, so look through them before you share this page."
        )
    return "The pictures show bystanders unblurred, and private places. Take care with whom you share them."
