"""What the page shows: the aid's newest view and bulletin, for as long as they are fresh."""

import math
import pickle
import time

import cv2
import msgspec

from footwise.camera import Camera
from footwise.device.processes.messages import Link
from footwise.device.processes.watcher import Bulletin, Pressing, WatchEnds
from footwise.fieldlog.packer import decode_jpeg
from footwise.records import Result
from footwise_tools.field.words import cue_words
from footwise_tools.report.page import image_uri
from footwise_tools.showing.overlay import draw_result

FRESH_S = 1.0
_JPEG_QUALITY = 70


class Update(msgspec.Struct, omit_defaults=True):
    kind: str  # the cue's, which picks its colour
    cue: str
    status: str
    said: str
    camera: str
    picture: str | None = None  # None keeps the last one, and an empty one blanks it


class Screen:
    def __init__(self, ends: WatchEnds) -> None:
        self._control: Link[Bulletin] = Link(ends.control, Bulletin)
        self._views: Link[bytes] = Link(ends.views, bytes)
        self._bulletin = Bulletin("", "", is_guiding=False)
        self._view: bytes | None = None
        self._drawn: bytes | None = None
        self._posted_s = self._viewed_s = -math.inf

    def listen(self) -> None:
        """Call whenever either end can be read, so that nothing old lies waiting there."""
        for self._bulletin in self._control.receive():  # noqa: B020
            self._posted_s = time.monotonic()
        for self._view in self._views.receive():  # noqa: B020
            self._viewed_s = time.monotonic()

    def press(self, pressing: Pressing) -> None:
        self._control.send(pressing)

    def update(self) -> Update:
        """An old "on course" is never left showing."""
        now_s, bulletin = time.monotonic(), self._bulletin
        is_heard = now_s - self._posted_s < FRESH_S
        status = bulletin.status if is_heard else "The aid is starting, or does not answer."
        if self._view is None or now_s - self._viewed_s >= FRESH_S:
            return Update("fault", "No picture, and no guidance", status, bulletin.said, "", "")
        jpeg, result, camera = pickle.loads(
            self._view
        )  # only the aid's own vision process holds the other end
        picture = None if self._view is self._drawn else _overlay_uri(jpeg, result, camera)
        self._drawn, cue = self._view, result.cue
        kind, words = "fault", "No guidance"
        if is_heard and bulletin.is_guiding:
            kind = cue.kind.value
            words = cue_words(kind, cue.reason.value if cue.reason else None, cue.direction_deg).capitalize()
        return Update(kind, words, status, bulletin.said, _camera_words(result, camera), picture)


def _overlay_uri(jpeg: bytes, result: Result, camera: Camera) -> str:
    overlay = draw_result(decode_jpeg(jpeg), result, camera, with_cue=False)  # the page knows if it is heard
    encoded = cv2.imencode(".jpg", overlay, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
    return image_uri(encoded.tobytes(), "image/jpeg")


def _camera_words(result: Result, camera: Camera) -> str:
    """For aiming it."""
    pose = result.motion.pose
    pitch = f"{abs(pose.pitch_deg):.0f}° {'up' if pose.pitch_deg > 0 else 'down'}"
    lean = f"{abs(pose.roll_deg):.0f}° {'right' if pose.roll_deg > 0 else 'left'}"
    basis = "Measured while walking." if result.motion.ground_measured else "A guess, until you walk."
    return f"Points {pitch}, leans {lean}, and sees {camera.hfov_deg:.0f}° across. {basis}"
