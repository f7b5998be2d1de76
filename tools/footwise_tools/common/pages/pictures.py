"""Pictures of a walk for a page: small, and with bystanders blurred."""

from functools import cache

import cv2

from footwise.records import Picture, SceneClass
from footwise.resize import to_size, to_working_size
from footwise.routes.privacy import blur_people
from footwise.vision.model import load_model
from footwise.vision.scene import read_still

MOST_PICTURES = 600  # of events in one page, which is then about 20 MB
_LONG_SIDE_PX = 480
_JPEG_QUALITY = 70
# Whichever model is under review: an old or a taught one may not know people.
_shipped_model = cache(load_model)


def page_sized(picture: Picture) -> Picture:
    scale = min(_LONG_SIDE_PX / max(picture.shape[:2]), 1.0)
    return to_size(picture, round(picture.shape[1] * scale), round(picture.shape[0] * scale))


def with_people_blurred(picture: Picture) -> Picture:
    classes = read_still(_shipped_model(), to_working_size(picture)).classes
    return blur_people(picture, classes[SceneClass.PERSON])


def as_jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


def privacy_words(blurs: bool) -> str:
    if blurs:
        return (
            "People are blurred where the aid's network saw them. It misses some, and the pictures still "
            "show places and number plates, so look through them before you share this page."
        )
    return "The pictures show bystanders unblurred, and private places. Take care with whom you share them."
