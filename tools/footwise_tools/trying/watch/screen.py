"""What the page shows: the aid's newest view and bulletin, for as long as they are fresh."""

import math
import pickle
import time

import cv2
import msgspec

from footwise.camera import Camera
from footwise.cues import CueKind
from footwise.device.processes.messages import Link
from footwise.device.processes.watcher import Bulletin, Pressing, WatchEnds
from footwise.fieldlog.packer import decode_jpeg
from footwise.records import Progress, Result
from footwise_tools.common.overlay import draw_result
from footwise_tools.common.pages.page import jpeg_uri
from footwise_tools.common.wording import clock
from footwise_tools.logs.words import cue_words

FRESH_S = 1.0
_JPEG_QUALITY = 70
_LEVEL_DEG = 1.5  # less is within the error of the measurement


class Update(msgspec.Struct, omit_defaults=True):
    kind: str  # the cue's, which picks its colour
    cue: str
    status: str
    reply: str
    transcript: tuple[tuple[int, str], ...]
    camera: str = ""
    picture: str | None = None  # None keeps the last one, and an empty one blanks it
    is_last: bool = False
    goal: str = ""


class Screen:
    def __init__(self, ends: WatchEnds) -> None:
        self._control: Link[Bulletin] = Link(ends.control, Bulletin)
        self._views: Link[bytes] = Link(ends.views, bytes)
        self._bulletin = Bulletin()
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
        if bulletin.ending:
            return self.last_update()
        is_heard = now_s - self._posted_s < FRESH_S
        status = bulletin.status if is_heard else "The aid is starting, or does not answer."
        words = status, bulletin.reply, bulletin.transcript
        if self._view is None or now_s - self._viewed_s >= FRESH_S:
            return Update("fault", "No picture, and no guidance", *words, picture="")
        # Only the aid's own vision process holds the other end.
        jpeg, result, camera = pickle.loads(self._view)
        picture = None if self._view is self._drawn else _overlay_uri(jpeg, result, camera)
        self._drawn = self._view
        kind, cue = _kind_and_words(bulletin) if is_heard else ("fault", "No guidance")
        return Update(
            kind, cue, *words, _camera_words(result, camera), picture, goal=_goal_words(result.progress)
        )

    def last_update(self) -> Update:
        bulletin = self._bulletin
        ending = bulletin.ending or "The aid has ended unexpectedly. Its terminal may say why."
        return Update("ended", "Ended", ending, ending, bulletin.transcript, picture="", is_last=True)


def _kind_and_words(bulletin: Bulletin) -> tuple[str, str]:
    """Of the cue that the wearer gets, which is not always the one that vision gave."""
    if (cue := bulletin.given) is None:
        return "neutral", bulletin.why_no_cue
    if cue.kind is CueKind.FAULT:
        return "fault", "No guidance"
    words = cue_words(cue.kind.value, cue.reason.value if cue.reason else None, cue.direction_deg, cue.quiet)
    spoken = f": “{cue.words}”" if cue.words else ""
    return cue.kind.value, words.capitalize() + spoken


def _overlay_uri(jpeg: bytes, result: Result, camera: Camera) -> str:
    overlay = draw_result(decode_jpeg(jpeg), result, camera, with_cue=False)  # the page knows if it is heard
    encoded = cv2.imencode(".jpg", overlay, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
    return jpeg_uri(encoded.tobytes())


def _camera_words(result: Result, camera: Camera) -> str:
    """For aiming it."""
    pose = result.motion.pose
    pitch, lean = _angle_words(pose.pitch_deg, "up", "down"), _angle_words(pose.roll_deg, "right", "left")
    basis = "Measured while walking." if result.motion.ground_measured else "A guess, until you walk."
    leans = f"leans {lean}" if lean else "does not lean"
    return f"Points {pitch or 'level'}, {leans}, and sees {camera.hfov_deg:.0f}° across. {basis}"


def _goal_words(progress: Progress) -> str:
    words = []
    if progress.goal_deg is not None:
        words.append(f"The way leads {_angle_words(progress.goal_deg, 'right', 'left') or 'straight on'}.")
    if progress.route_s is not None:
        words.append(f"This place is at {clock(progress.route_s)} in the taught walk.")
    return " ".join(words) or "None in sight."


def _angle_words(angle_deg: float, positive: str, negative: str) -> str:
    if abs(angle_deg) < _LEVEL_DEG:
        return ""
    return f"{abs(angle_deg):.0f}° {positive if angle_deg > 0 else negative}"
