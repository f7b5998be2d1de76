"""From the ways on to the phase that they call for, and from that to a cue."""

import math
from dataclasses import dataclass, replace

from footwise.cues import CUE_RULES, Cue, CueKind, Mode, Reason, State
from footwise.guidance.arbiter import Arbiter, Call
from footwise.guidance.decision import Decision
from footwise.guidance.detours import PROOF_S, WayWorth, bend_deg, detour_deg, goal_way_deg
from footwise.guidance.naming import name_of
from footwise.guidance.sight import DOUBTS, FAULTS
from footwise.guidance.ways import DOUBTFUL, LIKELY, SURE, Lookout, Trouble
from footwise.motion.walk import Walk
from footwise.pose import Pose, wrap_deg
from footwise.records import Goal
from footwise.settings.walking import GuidanceSettings

_HEADS_UP_S = 0.6  # a steer or a notice comes this long before a stop for a fall would
_BUMP_S, _BUMP_MPS = 1.2, 0.7  # what a cane finds is stopped for only this near, and at this pace
_GRAVE = (Reason.DROP, Reason.ROAD, Reason.HEAD_HEIGHT)
_BENT_ROUND = (Reason.OBSTACLE, Reason.PATH_ENDS)  # near anything graver, a glimpse of a side is too little
_TURN_DPS = 12.0  # a steer asks for no faster turn than this, with a second's grace
_STANDING_DEG = 25.0  # a smaller turn by someone who stands may only be of the head
_STATES = {CueKind.FAULT: State.FAULT, CueKind.UNSURE: State.UNSURE}


@dataclass(frozen=True, slots=True)
class Guidance:
    state: State
    cue: Cue
    way_deg: float | None  # the bearing to walk in


@dataclass(frozen=True, slots=True)
class Outlook:
    walked_m: float = 0.0  # when it was made
    clear_m: float = 0.0
    troubles: tuple[Trouble, ...] = ()  # that are likely and near, nearest first
    sure: tuple[Trouble, ...] = ()
    reason: Reason | None = None  # for the gravest of `troubles`
    open_deg: float | None = None  # the way to the goal, or past the first trouble
    can_steer: bool = False
    has_gone: bool = False


class Guide:
    """`look` runs at the scene rate, and `cue` on every frame."""

    def __init__(self, lookout: Lookout, settings: GuidanceSettings) -> None:
        self.lookout, self._settings = lookout, settings
        self.decision, self._arbiter, self.plan = Decision(), Arbiter(), Outlook()
        self.ahead = lookout.way(Pose(0, 0, 0, 0, 0), 0.0)
        self.can_see = True
        self._stop: tuple[Reason | None, Call] = None, Call(CueKind.STOP)

    def look(self, walk: Walk, goal: Goal | None, worth_m: WayWorth) -> None:
        lookout, phase, pace_mps = self.lookout, self.decision.phase, walk.pace_mps
        ahead = self.ahead = lookout.way(walk.pose, walk.bearing_deg)
        lookout.walk(ahead, walk.walked_m - self.plan.walked_m)
        near_m = (self._settings.warning_s + _HEADS_UP_S) * pace_mps
        # A cue that has begun goes on at a lower chance, so that it does not flicker.
        troubles = ahead.troubles(DOUBTFUL if self.plan.troubles else LIKELY, near_m)
        sure = ahead.troubles(LIKELY if phase is CueKind.STOP else SURE, near_m)
        self.decision.follow(troubles, walk)
        aimed_deg = (self.plan.open_deg if phase is CueKind.STEER else None) or walk.bearing_deg
        goal_deg, open_deg = goal.bearing_deg if goal else None, None
        if goal_deg is not None:
            open_deg = goal_way_deg(lookout, walk, goal_deg, near_m, aimed_deg, worth_m)
        can_steer, first = open_deg is not None, troubles[0] if troubles else None
        if first is None and goal_deg is None and ahead.verge_m < near_m + (phase is CueKind.STEER):
            first = Trouble(Reason.PATH_ENDS, max(ahead.verge_m, near_m - 1), 0.0, 0.0)
        is_straight_on = abs(wrap_deg((open_deg or 0.0) - walk.bearing_deg)) < self._settings.dead_zone_deg
        if first and (open_deg is None or (is_straight_on and first.reason is not Reason.PATH_ENDS)):
            open_deg = detour_deg(lookout, walk, walk.bearing_deg, first, aimed_deg, worth_m)
            turn_deg = math.inf if open_deg is None else abs(open_deg - walk.bearing_deg)
            can_steer = turn_deg < _TURN_DPS * (1 + first.ahead_m / pace_mps)
        if open_deg is None and troubles and all(one.reason in _BENT_ROUND for one in troubles):
            # Close to a wall, the way round it has left the view.
            is_known = self.plan.open_deg is not None and self.plan.troubles and not self.plan.can_steer
            open_deg = self.plan.open_deg if is_known else bend_deg(lookout, walk, troubles[0])
        gravest = min(troubles, key=lambda one: one.reason is not Reason.DROP, default=None)
        reason = name_of(gravest, lookout)[0] if gravest else None
        has_gone = self.decision.has_gone(ahead, lookout.half_width_m)
        self.plan = Outlook(
            walk.walked_m, ahead.clear_m(), troubles, sure, reason, open_deg, can_steer, has_gone
        )

    def is_free_for(self, kind: CueKind) -> bool:
        is_above = CUE_RULES[self.decision.phase].priority < CUE_RULES[kind].priority
        return is_above and self._arbiter.is_free_for(kind)

    def cue(
        self, walk: Walk, problem: Reason | None, mention: Call | None, goal: Goal | None, acknowledges: bool
    ) -> Guidance:
        """`problem` is why the witnesses cannot vouch for the way."""
        self.can_see, danger = problem in (None, *DOUBTS), self._danger(walk, problem)
        wanted, reason = self._wanted(walk, problem, danger, goal)
        phase = self.decision.step(wanted, danger, walk)
        self._stop = self._stop if phase is CueKind.STOP else (None, self._stop[1])
        can_point = self.lookout.mode is not Mode.HAZARDS and self.can_see
        way_deg, call = self.plan.open_deg if can_point else None, Call(phase, reason=reason)
        if phase is CueKind.STOP:
            call = self._stop_call(danger, way_deg, walk)
        elif phase is CueKind.STEER and way_deg is not None:
            call = Call(phase, way_deg, min(abs(wrap_deg(way_deg - walk.bearing_deg)) / _STANDING_DEG, 1.0))
        else:
            way_deg = walk.bearing_deg if phase in (CueKind.NONE, CueKind.CLEAR) else None
        cue = self._arbiter.choose(filter(None, (call, mention)), walk.t_s, walk.pose.yaw_deg, acknowledges)
        state = _STATES.get(phase, State.GUIDING if self.can_see else State.UNSURE)
        return Guidance(State.STARTING if problem is Reason.STARTING else state, cue, way_deg)

    def _stop_call(self, danger: Trouble | None, way_deg: float | None, walk: Walk) -> Call:
        """A stop keeps its word while its cause is of one kind. One for a fall keeps it to the end."""
        kind, call = self._stop
        if danger:
            if kind not in (danger.reason, Reason.DROP):
                kind, call = danger.reason, Call(CueKind.STOP, None, 0.0, *name_of(danger, self.lookout))
            urgency = min(_BUMP_S * walk.pace_mps / danger.ahead_m, 1.0)
            hazard_deg = walk.pose.bearing_to_deg(danger.x_m, danger.z_m)
            self._stop = kind, replace(call, urgency=urgency, hazard_deg=hazard_deg)
        return replace(self._stop[1], bearing_deg=way_deg)

    def _danger(self, walk: Walk, problem: Reason | None) -> Trouble | None:
        plan = self.plan
        for trouble in sorted(plan.sure, key=lambda one: one.reason is not Reason.DROP):
            within_m = self._settings.warning_s * walk.pace_mps
            if trouble.reason not in _GRAVE:
                within_m = (
                    _BUMP_S * walk.speed_mps if walk.speed_mps > _BUMP_MPS and plan.open_deg is None else -1
                )
            elif trouble.reason is Reason.ROAD and plan.can_steer and problem is None:
                within_m = _BUMP_S * walk.pace_mps  # someone who veers at a road is steered first
            is_due = trouble.ahead_m - (walk.walked_m - plan.walked_m) < within_m
            if is_due and walk.is_walking and not self.decision.has_consent(trouble):
                return trouble
        return None

    def _wanted(
        self, walk: Walk, problem: Reason | None, danger: Trouble | None, goal: Goal | None
    ) -> tuple[CueKind, Reason | None]:
        plan, mode = self.plan, self.lookout.mode
        proof_m = PROOF_S * walk.pace_mps + walk.walked_m - plan.walked_m
        if problem in FAULTS:
            return CueKind.FAULT, problem
        if danger:
            return CueKind.STOP, None
        if not self.can_see:
            return CueKind.UNSURE, problem
        if plan.can_steer and mode is not Mode.HAZARDS and self._is_astray(walk, problem, goal):
            return CueKind.STEER, None
        if plan.troubles or plan.clear_m < proof_m:
            return CueKind.NEUTRAL, plan.reason
        if problem or self.ahead.seen_m < proof_m:
            return CueKind.NEUTRAL, Reason.UNSEEN if self.ahead.seen_m < proof_m else problem
        if mode is Mode.CROSSING or (goal and goal.bearing_deg is None):
            return CueKind.NEUTRAL, None
        if plan.has_gone and Reason.OBSTACLE in self.decision.stops:
            return CueKind.CLEAR, None
        return CueKind.NONE if walk.is_walking and mode is not Mode.HAZARDS else CueKind.NEUTRAL, None

    def _is_astray(self, walk: Walk, problem: Reason | None, goal: Goal | None) -> bool:
        """A steer goes on until the turn is made. None is given at a kerb, where the head turns to listen."""
        is_crossing = self.lookout.mode is Mode.CROSSING
        if goal is None or goal.bearing_deg is None:
            return walk.is_walking and problem is None and not is_crossing
        least_deg = (
            self._settings.dead_zone_deg if walk.is_walking else math.inf if is_crossing else _STANDING_DEG
        )
        least_deg /= 3 if self.decision.phase is CueKind.STEER else 1
        off_deg = abs(wrap_deg((self.plan.open_deg or 0.0) - walk.bearing_deg))
        return off_deg >= least_deg or (walk.is_walking and (goal.is_turning or bool(self.plan.troubles)))
