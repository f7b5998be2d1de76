"""Noticing that the wearer stands at the start of a route."""

import math

from footwise.camera import Camera
from footwise.records import PosedScene
from footwise.routes.file import TaughtRoute
from footwise.routes.follower import Follower
from footwise.routes.landmarks import Landmarks, prepare_route
from footwise.routes.stride import Stride
from footwise.vision.model import Model

_START_VIEWS = 8
_LOOK_EVERY_S = 0.6  # at one route in turn, which spares the battery
_AGAIN_AFTER_S = 60.0  # out of sight


def start_of(route: TaughtRoute, model: Model, camera: Camera) -> Landmarks:
    """Its first few metres. The decoys come from all of it, or they would look too like the start."""
    return prepare_route(route, model, camera, _START_VIEWS)


class Offers:
    def __init__(self, starts: list[Landmarks]) -> None:
        self._followers = [Follower(start) for start in starts]
        self._seen_s = dict.fromkeys((start.name for start in starts), -math.inf)
        self._due_s = -math.inf
        self.in_sight: str | None = None

    def look(self, seen: PosedScene) -> str | None:
        """The name of a route that has just come into sight."""
        t_s = seen.scene.t_s
        if t_s < self._due_s or not self._followers:
            return None
        self._due_s, follower = t_s + _LOOK_EVERY_S, self._followers.pop(0)
        self._followers.append(follower)
        follower.see(seen, Stride(t_s, 1.0, seen.pose, False, 0.0, None))
        name = follower.landmarks.name
        if not follower.place.is_placed:
            return None
        last_s, self._seen_s[name], self.in_sight = self._seen_s[name], t_s, name
        return name if t_s - last_s > _AGAIN_AFTER_S else None
