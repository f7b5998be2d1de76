"""Steering to a goal. It only chooses among ways that the map allows, and proves nothing of the ground."""

from dataclasses import dataclass, replace

from footwise.cues import CueKind, Mode, Reason
from footwise.guidance.arbiter import Call
from footwise.guidance.corridor import PROOF_S, CorridorSearch
from footwise.guidance.decision import Event
from footwise.mapping.mapper import Mapper
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg
from footwise.records import Goal

_BACK_ON_DEG = 3.0  # a steer goes on until the turn is made
_STANDING_DEG = 25.0  # less may only be a turn of the head
_FULL_URGENCY_DEG = 25.0
_EDGES = (Reason.PATH_ENDS, Reason.PATH_EDGE)
_EDGE_WITHIN_M = 2.0  # a route bends away from an edge that lies further on
_DOUBT_HEARD_S = 1.0  # after this, keeping to a line that is in sight is safer than veering in doubt
_YIELDING = (Event.UNSEEN, Event.UNPROVEN, Event.FREE_AT_REST, Event.FREE)


@dataclass(frozen=True, slots=True)
class OpenWay:
    """One with no known hazard. Round a corner it has not been seen, so it may not be proven."""

    bearing_deg: float
    is_proven: bool


class Leading:
    def __init__(self, search: CorridorSearch, least_steer_deg: float) -> None:
        self._search, self._least_steer_deg = search, least_steer_deg
        self._way: OpenWay | None = None
        self._is_steering = False
        self._sighted_s = 0.0

    def plan(
        self, mapper: Mapper, walk: Walk, mode: Mode, goal: Goal | None, within_m: float
    ) -> OpenWay | None:
        """The goal's own way or, if something stands on that, the best way past it."""
        self._way = None
        if goal is None or goal.bearing_deg is None or mode is Mode.HAZARDS:
            return None
        towards = replace(walk, bearing_deg=goal.bearing_deg)
        if mode is not Mode.CROSSING and mapper.may_face_a_kerb(towards):
            return None
        corridor = self._search.search(mapper.map, towards, within_m, walk.bearing_deg, mode)
        hit = corridor.hit
        if hit is not None and hit.reason is Reason.OBSTACLE and not corridor.may_drop:
            hit = corridor.sure_hit  # a shadow would otherwise cost the turn, and facing it will tell
        if hit is None or hit.ahead_m >= (_EDGE_WITHIN_M if hit.reason in _EDGES else within_m):
            self._way = OpenWay(goal.bearing_deg, corridor.proven_m >= PROOF_S * walk.pace_mps)
        elif len(corridor.turns_deg):
            self._way = OpenWay(goal.bearing_deg + float(corridor.turns_deg[0]), is_proven=True)
        elif hit.reason is Reason.PATH_ENDS:  # grass or gravel, which the taught walk may have crossed
            self._way = OpenWay(goal.bearing_deg, is_proven=False)
        return self._way

    def event(self, event: Event, walk: Walk, mode: Mode, goal: Goal | None) -> Event:
        """What the map's event becomes. Hazards stand, and nothing ever becomes "on course"."""
        was_steering, self._is_steering = self._is_steering, False
        if event is not Event.BLIND:
            self._sighted_s = walk.t_s
        is_known_doubt = walk.t_s - self._sighted_s > _DOUBT_HEARD_S
        if goal is None or not (event in _YIELDING or is_known_doubt):
            return event
        not_on_course = Event.FREE_AT_REST if event is Event.FREE else event
        if goal.bearing_deg is None:
            self._way = None
            return not_on_course
        way_deg = self._way.bearing_deg if self._way else goal.bearing_deg
        least_deg = _BACK_ON_DEG if was_steering else self._least_steer_deg
        if not walk.is_walking:
            if mode is Mode.CROSSING:  # at the kerb, the head turns to listen and a steer could mean "go"
                return event
            least_deg = self._least_steer_deg if was_steering else _STANDING_DEG
        is_astray = abs(wrap_deg(way_deg - walk.bearing_deg)) >= least_deg
        if not (is_astray or (goal.is_turning and walk.is_walking)):
            return event
        self._is_steering = self._way is not None
        return Event.ASTRAY if self._is_steering else not_on_course

    def call(self, walk: Walk) -> Call:
        assert self._way is not None
        off_deg = abs(wrap_deg(self._way.bearing_deg - walk.bearing_deg))
        return Call(CueKind.STEER, self._way.bearing_deg, min(off_deg / _FULL_URGENCY_DEG, 1.0))
