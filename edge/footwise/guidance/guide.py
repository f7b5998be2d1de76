"""From the map to a phase and a cue."""

import math
from dataclasses import dataclass, replace

import numpy as np

from footwise.cues import CUE_RULES, Cue, CueKind, Mode, Reason, State
from footwise.guidance.arbiter import Arbiter, Call
from footwise.guidance.corridor import PROOF_S, SOLIDS, Corridor, CorridorSearch, Hit, WayWorth
from footwise.guidance.decision import CUES, Event, Phase, next_phase
from footwise.guidance.leading import Leading
from footwise.mapping.mapper import Mapper
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg
from footwise.records import Goal
from footwise.settings import Settings

FAULTS = (Reason.FROZEN, Reason.BAD_FEATURES)
_HEADS_UP_S = 0.6  # a steer or a notice comes this long before a stop would
_LATER_FOR_SOLIDS_S = 0.3  # a bump matters less than a fall
_LEAST_STEER_DEG = 6.0  # the heading wanders by a degree between plans
_SHARPEST_STEER_DEG = (12.0, 12.0)  # with no time left, and more for each second: people turn slowly
_UNSEEN_FOR_S = 0.6  # a gap in the map that lasts no longer is not worth an alarm
_UNSEEN_AT_ONCE_S = 0.8  # unless it is this near
_HIDES_GROUND_M = 0.6  # someone this near the line of walking
_BEHIND_PEOPLE_S = 2.0  # for this long, unknown ground is put down to them
_ALONG_AN_EDGE_DEG = 30.0  # a sharper turn is away from an edge that lies across the walk
_OFF_COURSE_DEG = 15.0
_TOLD_AFTER_S = 7.0
_FULL_URGENCY_S = 1.2
_AIM_M = 2.4


@dataclass(frozen=True, slots=True)
class Guidance:
    state: State
    cue: Cue
    steer_deg: float | None  # from the head's axis
    aim_m: tuple[float, float] | None  # x and z


class Guide:
    """`plan` runs at the scene rate, and `cue` on every frame."""

    def __init__(self, settings: Settings) -> None:
        self._warning_s = settings.guidance.warning_s
        self._least_steer_deg = max(settings.guidance.dead_zone_deg, _LEAST_STEER_DEG)
        self._half_width_m = settings.wearer.width_m / 2
        self._view_withholds_go = False
        self._search = CorridorSearch(self._half_width_m)
        self._arbiter, self._leading = Arbiter(), Leading(self._search, self._least_steer_deg)
        self.phase = Phase.UNSURE
        self._corridor = Corridor(0.0, 0.0, None, None, np.empty(0))
        self._planned_m = 0.0
        self._way_deg: float | None = None  # the bearing of the best way past the hit
        self._can_steer = False
        self._stop: Hit | None = None
        self._stopped_s = self._proven_s = self._crowded_s = self._told_until_m = -math.inf

    def plan(
        self,
        mapper: Mapper,
        walk: Walk,
        mode: Mode,
        worth_m: WayWorth | None = None,
        goal: Goal | None = None,
    ) -> None:
        within_m = (self._warning_s + _HEADS_UP_S) * walk.pace_mps
        self._plan_ahead(mapper, walk, mode, worth_m, within_m)
        way = self._leading.plan(mapper, walk, mode, goal, within_m)
        if way is None or (hit := self._corridor.hit) is None:
            return
        # Of the ways past what lies ahead, the goal's is taken. Only a proven one can stand in for a stop.
        turn_deg = abs(wrap_deg(way.bearing_deg - walk.bearing_deg))
        avoids = way.is_proven and walk.is_walking and turn_deg <= _sharpest_deg(hit, walk)
        is_pressing = self._can_steer and hit.ahead_m < self._warning_s * walk.pace_mps
        if turn_deg >= _LEAST_STEER_DEG and (avoids or not is_pressing):
            self._way_deg, self._can_steer = way.bearing_deg, self._can_steer or avoids

    def _plan_ahead(
        self, mapper: Mapper, walk: Walk, mode: Mode, worth_m: WayWorth | None, within_m: float
    ) -> None:
        corridor = self._corridor = self._search.search(
            mapper.map, walk, within_m, self._way_deg, mode, worth_m, self.phase is Phase.STEERING
        )
        self._planned_m = walk.walked_m
        if mapper.person_ahead_m(walk, _HIDES_GROUND_M, 3 * PROOF_S):
            self._crowded_s = walk.t_s
        is_behind_someone = mapper.person_ahead_m(walk, self._half_width_m, PROOF_S) is not None
        self._view_withholds_go = is_behind_someone or mapper.may_face_a_kerb(walk)
        self._way_deg, self._can_steer = None, False
        if mode is Mode.HAZARDS or mapper.may_face_a_kerb(walk):
            return  # no way is offered, not even as the free side of a stop
        if corridor.hit is not None and not (
            len(corridor.turns_deg) or walk.is_walking or mode is Mode.CROSSING
        ):
            self._way_deg = self._way_back_on_course(mapper, walk, within_m)
        turns_deg = corridor.turns_deg[corridor.turns_deg != 0]
        if corridor.hit is None or not len(turns_deg):
            return
        is_gentle, is_plain = (
            np.abs(turns_deg) <= _sharpest_deg(corridor.hit, walk),
            np.abs(turns_deg) >= self._least_steer_deg - 1,
        )
        turn_deg = float(turns_deg[(2 * is_gentle + is_plain).argmax()])
        self._way_deg = walk.bearing_deg + math.copysign(max(abs(turn_deg), _LEAST_STEER_DEG), turn_deg)
        self._can_steer = bool(is_gentle.any()) and walk.is_walking

    def corridor_along(
        self, mapper: Mapper, walk: Walk, bearing_deg: float, within_m: float = 0.0
    ) -> Corridor:
        """What someone would meet who set off on another bearing."""
        return self._search.search(
            mapper.map, replace(walk, bearing_deg=bearing_deg), within_m, None, Mode.WALK
        )

    def _way_back_on_course(self, mapper: Mapper, walk: Walk, within_m: float) -> float | None:
        """A way near the one lately walked, for someone who has turned too far from it."""
        if abs(wrap_deg(walk.course_deg - walk.bearing_deg)) < _OFF_COURSE_DEG:
            return None
        corridor = self.corridor_along(mapper, walk, walk.course_deg, within_m)
        if corridor.proven_m >= within_m:
            return walk.course_deg
        return walk.course_deg + float(corridor.turns_deg[0]) if len(corridor.turns_deg) else None

    def heads_up(self, walk: Walk) -> Call | None:
        """What lies ahead, if the wearer should hear of it. An edge that a steer follows is no news."""
        hit, sure_hit = self._corridor.hit, self._corridor.sure_hit
        is_sure = hit is not None and sure_hit is not None and sure_hit.ahead_m < hit.ahead_m + 1
        if hit is None or self._time_to(hit.ahead_m, walk) > self._warning_s + _HEADS_UP_S * is_sure:
            return None
        turn_deg = abs(wrap_deg((self._way_deg or 0.0) - walk.bearing_deg))
        if self._can_steer and hit.reason not in (*SOLIDS, Reason.STAIRS) and turn_deg < _ALONG_AN_EDGE_DEG:
            return None
        is_end = hit.reason in (Reason.PATH_ENDS, Reason.PATH_EDGE, Reason.DROP, Reason.RISE)
        bearing_deg = walk.pose.bearing_to_deg(hit.x_m, hit.z_m)
        return Call(CueKind.EDGE if is_end else CueKind.NOTICE, bearing_deg, reason=hit.reason)

    @property
    def corridor(self) -> Corridor:
        return self._corridor

    def is_free_for(self, kind: CueKind) -> bool:
        return (
            self._arbiter.is_free_for(kind)
            and CUE_RULES[CUES[self.phase]].priority < CUE_RULES[kind].priority
        )

    def cue(
        self,
        walk: Walk,
        mode: Mode,
        problem: Reason | None,
        is_dim: bool,
        mention: Call | None,
        goal: Goal | None = None,
    ) -> Guidance:
        """`problem` is why a witness cannot see. If it `is_dim`, appearance would miss a drop."""
        event, reason = self._event(walk, mode, problem, is_dim)
        event = self._leading.event(event, walk, mode, goal)
        # A stop is heard out, so that the cue which follows it is not lost beneath it.
        is_held = (
            self.phase is Phase.STOPPED and walk.t_s - self._stopped_s <= CUE_RULES[CueKind.STOP].minimum_s
        )
        phase = Phase.STOPPED if is_held and event is not Event.FAULT else next_phase(self.phase, event)
        if phase is Phase.STOPPED and self.phase is not Phase.STOPPED:
            self._stopped_s = walk.t_s
        if event is Event.DANGER:
            self._stop = self._corridor.sure_hit
        elif event is Event.OBSTRUCTED:  # what holds a stop may no longer be what began it
            self._stop = self._corridor.hit
        self.phase = phase
        is_led = event is Event.ASTRAY and phase is Phase.STEERING
        call = self._leading.call(walk) if is_led else self._call(walk, reason)
        cue = self._arbiter.choose(filter(None, (call, mention)), walk.t_s, walk.pose.yaw_deg)

        state = State.GUIDING
        if cue.kind is CueKind.FAULT:
            state = State.FAULT
        elif cue.kind is CueKind.UNSURE or phase is Phase.UNSURE or problem is not None:
            cause = cue.reason if cue.kind is CueKind.UNSURE else problem
            state = State.STARTING if cause is Reason.STARTING else State.UNSURE
        way_deg = self._way_deg if phase in (Phase.STEERING, Phase.STOPPED) else None
        if is_led:
            way_deg = call.bearing_deg
        if event in (Event.FREE, Event.FREE_AT_REST) and phase is not Phase.STOPPED:
            way_deg = walk.bearing_deg
        if way_deg is None or state is not State.GUIDING:
            return Guidance(state, cue, None, None)
        return Guidance(
            state, cue, wrap_deg(way_deg - walk.pose.yaw_deg), walk.pose.place_m(way_deg, 0.0, _AIM_M)
        )

    def _time_to(self, ahead_m: float, walk: Walk) -> float:
        return (ahead_m - (walk.walked_m - self._planned_m)) / walk.pace_mps

    def _event(
        self, walk: Walk, mode: Mode, problem: Reason | None, is_dim: bool
    ) -> tuple[Event, Reason | None]:
        corridor, t_s = self._corridor, walk.t_s
        hit_s, sure_s = (
            self._time_to(hit.ahead_m, walk) if hit else math.inf for hit in (corridor.hit, corridor.sure_hit)
        )
        proven_s = self._time_to(corridor.proven_m, walk)
        if proven_s >= PROOF_S:
            self._proven_s = t_s
        if problem is None and is_dim and self._time_to(corridor.level_m, walk) < self._warning_s:
            problem = Reason.DARK
        if self._has_been_told(walk):
            problem, sure_s = problem or Reason.NO_PATH, math.inf
        if problem in FAULTS:
            return Event.FAULT, problem
        is_solid = corridor.sure_hit is not None and corridor.sure_hit.reason in SOLIDS
        is_bump = is_solid and not corridor.may_drop  # to the network, a hole is a solid too
        if sure_s < self._warning_s - _LATER_FOR_SOLIDS_S * is_bump and not (
            self._can_steer and problem is None
        ):
            return Event.DANGER, problem
        if problem is not None:
            return Event.BLIND, problem
        is_heeded = self.phase in (Phase.STEERING, Phase.STOPPED)  # a mere suspicion keeps these going
        is_ahead = (hit_s if is_heeded else sure_s) < self._warning_s + _HEADS_UP_S or hit_s < PROOF_S
        if is_ahead and self._can_steer:
            return Event.DETOUR, None
        if is_ahead and (hit_s < self._warning_s or not walk.is_walking):
            return Event.OBSTRUCTED, None
        if is_ahead:
            return Event.UNPROVEN, None
        if proven_s < PROOF_S:
            is_brief = t_s - self._proven_s < _UNSEEN_FOR_S and proven_s > _UNSEEN_AT_ONCE_S
            if not is_brief and t_s - self._crowded_s > _BEHIND_PEOPLE_S:
                return Event.UNSEEN, Reason.NO_PATH
        if proven_s < PROOF_S or self._view_withholds_go or mode is Mode.CROSSING:
            return Event.UNPROVEN, None
        says_go = walk.is_walking and mode is not Mode.HAZARDS
        return Event.FREE if says_go else Event.FREE_AT_REST, None

    def _has_been_told(self, walk: Walk) -> bool:
        """Whether the wearer has stood out a stop for this surface, which they may mean to cross."""
        hit = self._corridor.sure_hit
        if hit is None or hit.reason not in (Reason.PATH_ENDS, Reason.ROAD) or self._can_steer:
            return False
        if walk.held_s > _TOLD_AFTER_S:
            self._told_until_m = walk.walked_m + hit.ahead_m
        return walk.walked_m < self._told_until_m

    def _call(self, walk: Walk, reason: Reason | None) -> Call:
        kind, hit = CUES[self.phase], self._stop if self.phase is Phase.STOPPED else self._corridor.hit
        if hit is None or kind not in (CueKind.STOP, CueKind.STEER):
            return Call(kind, reason=reason)
        urgency = min(
            _FULL_URGENCY_S * walk.pace_mps / max(walk.pose.distance_to_m(hit.x_m, hit.z_m), 0.1), 1.0
        )
        if kind is CueKind.STEER:
            return Call(kind, self._way_deg, urgency)
        hazard_deg = walk.pose.bearing_to_deg(hit.x_m, hit.z_m)
        way_deg = None if reason in (Reason.COVERED, Reason.TILTED) else self._way_deg
        return Call(kind, way_deg, urgency * walk.is_walking, hit.reason, hazard_deg)


def _sharpest_deg(hit: Hit, walk: Walk) -> float:
    return _SHARPEST_STEER_DEG[0] + _SHARPEST_STEER_DEG[1] * hit.ahead_m / walk.pace_mps
