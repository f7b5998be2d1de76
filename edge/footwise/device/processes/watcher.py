"""The aid's side of the watch page. The page's server is a process of its own, and nothing waits for it."""

import math
import pickle
import socket
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from footwise.cues import Cue
from footwise.device.controls.buttons import Action, Gestures, Held
from footwise.device.processes.messages import Link

if TYPE_CHECKING:
    from footwise.camera import Camera
    from footwise.records import Picture, Result

WATCHED_WORDS = "The camera is being watched."
LAPSE_S = 0.5
"""A page that is silent for this long has stalled or closed. Any longer, and a press could become a hold."""
_WANTS_VIEWS_S = 3.0  # after the page's last word, which a slow tunnel delays
_VIEW_INTERVAL_S = 0.06
_JPEG_QUALITY = 85
_MOST_OF_A_CLICK = 5  # messages with a button down, for a double click
_MOST_A_STEP = 20  # so that a flood of messages cannot hold up the supervisor


class WatchEnds(NamedTuple):
    """One side's ends of the two socket pairs."""

    control: socket.socket  # Pressing to the supervisor, and Bulletin from it
    views: socket.socket  # from vision


class Pressing(Struct, frozen=True):
    """The page's buttons that are down, sent at each change and as its heartbeat."""

    down: frozenset[str] | None  # None takes back a press that has begun


class Bulletin(Struct, frozen=True):
    status: str = ""  # what the status button would say
    given: Cue | None = None  # the cue as the wearer gets it
    why_no_cue: str = ""
    reply: str = ""  # to the latest press
    transcript: tuple[tuple[int, str], ...] = ()
    ending: str = ""  # why the aid is ending, once it is


class Watcher:
    """In the supervisor."""

    def __init__(self, control: socket.socket) -> None:
        self._link: Link[Pressing] = Link(control, Pressing)
        self._gestures = Gestures()
        self._down: set[str] | None = None
        self._heard_s = -math.inf

    def wants_views(self, now_s: float) -> bool:
        return now_s - self._heard_s < _WANTS_VIEWS_S

    def actions(self, now_s: float) -> list[Action | Held]:
        """A page that goes silent with a button down has not let go of it, so that press does nothing."""
        has_lapsed = now_s - self._heard_s > LAPSE_S
        pressings = list(islice(self._link.receive(), _MOST_A_STEP))
        if has_lapsed and sum(bool(pressing.down) for pressing in pressings) > _MOST_OF_A_CLICK:
            pressings = [Pressing(None)]  # a hold that a stall queued up would pass for a press
        if self._down and has_lapsed:
            self._take_back()
        actions = []
        for pressing in pressings:
            self._heard_s = now_s
            if pressing.down is None:
                self._take_back()
            else:  # every change is shown to the gestures, since a click can be quicker than a step
                self._down = set(pressing.down)
                actions += self._gestures.actions(self._down, now_s)
        return actions if self._down is None else actions + self._gestures.actions(self._down, now_s)

    def post(self, bulletin: Bulletin) -> None:
        self._link.send(bulletin)

    def _take_back(self) -> None:
        """New gestures ignore whatever is already down at their first look."""
        self._gestures, self._down = Gestures(), None


class ViewSender:
    """In vision. A view that the server has no room for is dropped."""

    def __init__(self, views: socket.socket) -> None:
        self._link: Link[None] = Link(views, None)
        self._sent_s = -math.inf

    def send(self, picture: "Picture", result: "Result", camera: "Camera") -> None:
        """Send the cue first."""
        import cv2  # only the vision process may load OpenCV

        if result.t_s - self._sent_s >= _VIEW_INTERVAL_S:
            self._sent_s = result.t_s
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
            self._link.send(pickle.dumps((jpeg, result, camera)))
