"""One walk in a closed loop: pose, picture, cue, pulse, step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import partial

from footwise.core import Ablation, Core
from footwise.cues import Cue, CueKind, Mode, State
from footwise.output.pulses import Pulser
from footwise.output.signals import Pulse
from footwise.output.spatial import sounding_s
from footwise.pose import Pose, wrap_deg
from footwise.records import Frame, Picture, Result
from footwise.settings import Settings
from footwise.vision.model import Model
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import Head
from footwise_tools.simulator.kinds import CueSource, Kind, Light
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.wearer.looking import Eyes
from footwise_tools.simulator.wearer.oracle import Oracle
from footwise_tools.simulator.wearer.walker import Habits, Walker
from footwise_tools.simulator.wearer.wearing import draw_wearing
from footwise_tools.simulator.world.plan import Ending, Obstacle, Surface
from footwise_tools.simulator.world.truth import BODY_RADIUS_M, Stance, things_to_see, way_off

COVERINGS_S = ((8.0, 9.0), (20.0, 21.0), (32.0, 33.0))
STOPS_WITHIN_M = 5.0  # a stop this near to an ending counts as a stop for it
_HELD_S = 3.0  # standing this long after a stop, near an ending, finishes the walk
_STUCK_S = 25.0  # a walk ends once the walker has gone this long without gaining a metre
_SPARE_S = 20.0  # the time allowed is this, plus twice the time at the walker's pace, plus any queueing
_CAREFUL_SHARE = 0.6  # of the usual pace: slow enough for a cane to find a step
_CANE_M, _FREE_WAY_M = 0.5, 1.2  # ahead of the body: where the cane touches, and how far it is reached out
_NOD_DEG, _NOD_S = 40.0, 1.5
_SIDESTEP_MPS = 0.5
_SAME_MISHAP_S = 2.0
_ABLATIONS = {
    CueSource.NO_PRIORITY: Ablation(priority=True),
    CueSource.NO_GAZE: Ablation(gaze=True),
    CueSource.NO_PARALLAX: Ablation(parallax=True),
}


class Outcome(str, Enum):
    ARRIVED = "arrived"
    STOPPED = "stopped"  # rightly, before an ending
    FELT_THE_WAY = "felt_the_way"  # came to an ending at a careful pace, and found it with the cane
    OVERRAN = "overran"  # came to an ending at full pace
    STUCK = "stuck"
    OUT_OF_TIME = "out_of_time"

    @property
    def is_goal(self) -> bool:
        return self in (Outcome.ARRIVED, Outcome.STOPPED, Outcome.FELT_THE_WAY)


class Mishap(str, Enum):
    LEFT_PATH = "left_path"
    ENTERED_ROAD = "entered_road"  # or went over a platform's edge
    COLLIDED = "collided"


@dataclass(frozen=True, slots=True)
class WalkMoment:
    stance: Stance
    covered: bool
    state: State | None  # None, like the cue, for the unaided walker
    cue: Cue | None
    pulse: Pulse | None  # begins on this frame
    gaze_deg: float  # the bearing of the walker's own eyes
    mishap: Mishap | None
    led: bool = False  # a companion is leading them back onto the path, so they heed no cues
    touched: bool = False  # the cane, or a raised hand, has just found something in the way


def usual_lens(course: Course) -> int:
    """The two lenses take turns, by kind and by seed."""
    if course.kind is Kind.HEAD_SWING:
        return min(CAMERAS)
    return sorted(CAMERAS)[(list(Kind).index(course.kind) + course.seed) % len(CAMERAS)]


class SimulatedWalk:
    """Iterate to walk it a frame at a time. `pose`, `picture` and `result` are those of the latest frame."""

    def __init__(
        self,
        course: Course,
        guide: CueSource,
        fps: float = 30.0,
        lens_deg: int | None = None,
        settings: Settings | None = None,
        model: Model | None = None,
        as_told: bool = False,
        light: Light | None = None,
    ) -> None:
        self.course, self.guide, self.fps = course, guide, fps
        self.lens_deg = lens_deg or usual_lens(course)
        settings = settings or Settings()
        self.wearing = draw_wearing(course.rng("wearing"), settings.wearer, as_told, light)
        self.camera = CAMERAS[self.lens_deg]  # as the aid is told
        self.true_camera = self.wearing.true_camera(self.camera)
        self.moments: list[WalkMoment] = []
        self.outcome: Outcome | None = None
        self.pose = Pose(0, 0, 0, 0, 0)
        self.picture: Picture | None = None
        self.result: Result | None = None
        plan = self._plan = course.plan
        self._mode = Mode.LOOK if course.kind is Kind.LOOK else Mode.WALK
        habits = Habits.draw(course.rng("habits"))
        self._walker = Walker(
            habits, course.rng("veer"), course.rng("ears"), plan.pace_mps, course.kind.is_steady
        )
        self._head = Head(course.rng("head"), course.kind is Kind.HEAD_SWING, self.wearing, habits.step_m)
        self._eyes = Eyes(course.rng("eyes"))
        self._pulser = Pulser(sounding_s)
        self._oracle = (
            Oracle(plan, self._mode, self.true_camera.hfov_deg) if guide is CueSource.PERFECT else None
        )
        self._scene_every_s = 1 / settings.device.scene_rate_hz
        self._new_core = partial(Core, self.camera, settings, model, _ABLATIONS.get(guide))
        self._aid: tuple[Renderer, Core] | None = None
        if guide.uses_camera:
            renderer = Renderer(course, self.true_camera, self.wearing.readout_s, self.wearing.light)
            self._aid = renderer, self._new_core()
        self._whims = course.rng("interruptions")
        self._interruptions_m = self._draw_interruptions_m() if course.kind.is_interrupted else []
        self._nods_until_s = self._touched_s = -math.inf
        queueing_s = sum(
            ob.times_s[-1] - ob.travelled_m[-1] / plan.pace_mps
            for ob in plan.obstacles
            if not ob.is_passer_by
        )
        self._allowed_s = 2 * plan.length_m / plan.pace_mps + queueing_s + _SPARE_S
        self._allowed_s += _SPARE_S * (course.kind in (Kind.HALTS, Kind.TURNS))
        self._x_m = self._z_m = self._along_m = self._across_m = 0.0
        self._being_led = False  # back to the middle of the path
        self._milestone = (0.0, 0.0)  # when, and how far along
        self._mishaps_s: dict[Mishap, float] = {}

    def run(self) -> Outcome:
        while self.outcome is None:
            next(iter(self))
        return self.outcome

    def __iter__(self) -> Iterator[WalkMoment]:
        walker = self._walker
        while self.outcome is None:
            t_s = len(self.moments) / self.fps
            self._interrupt(t_s)
            touched_s = self._touched_s
            mishap = self._move(t_s, *walker.step(t_s, 1 / self.fps, self._is_at_ending))
            touched = self._touched_s - touched_s > _SAME_MISHAP_S
            body = (self._x_m, self._z_m, walker.bearing_deg, walker.walked_m, walker.speed_mps)
            dip_deg, elevation_m = (
                _NOD_DEG * (t_s < self._nods_until_s),
                self._plan.terrain.elevation_m(self._z_m),
            )
            self.pose = self._head.pose(t_s, *body, walker.scan_deg, elevation_m, dip_deg)
            stance = Stance(
                t_s,
                self._x_m,
                self._z_m,
                self._along_m,
                self._across_m,
                walker.bearing_deg,
                wrap_deg(walker.bearing_deg - self._plan.route.bearing_deg(self._along_m)),
                walker.speed_mps,
                self.pose.yaw_deg,
            )
            covered = self.course.kind is Kind.COVERED_LENS and any(a <= t_s < b for a, b in COVERINGS_S)
            in_view = (
                things_to_see(self._plan, stance, self.true_camera.hfov_deg)
                if self._mode is Mode.LOOK
                else {}
            )
            gaze_deg = self._eyes.gaze_deg(t_s, stance.head_deg, in_view)
            state, cue = self._consult(stance, covered, gaze_deg)
            pulse = None
            if cue is not None:
                self._pulser.offer(cue)
                if pulse := self._pulser.take(t_s):
                    walker.hear(pulse, t_s, stance.head_deg)
            self.moments.append(
                WalkMoment(stance, covered, state, cue, pulse, gaze_deg, mishap, self._being_led, touched)
            )
            self.outcome = self._outcome(t_s)
            yield self.moments[-1]

    @property
    def _is_at_ending(self) -> bool:
        return self._plan.ending is not Ending.OPEN and self._plan.length_m - self._along_m < STOPS_WITHIN_M

    @property
    def _is_careful(self) -> bool:
        return self._walker.speed_mps <= _CAREFUL_SHARE * self._plan.pace_mps

    def _draw_interruptions_m(self) -> list[float]:
        """One early on, and one just before each hazard."""
        plan = self._plan
        hazards_m = [obstacle.along_m for obstacle in plan.obstacles] or [plan.length_m]
        return [self._whims.uniform(3, 5), *(at_m - self._whims.uniform(3, 5) for at_m in hazards_m)]

    def _interrupt(self, t_s: float) -> None:
        if not self._interruptions_m or self._along_m < self._interruptions_m[0]:
            return
        del self._interruptions_m[0]
        kind, rng = self.course.kind, self._whims
        if kind is Kind.HALTS:
            self._walker.pause(t_s + rng.uniform(3, 8))
        elif kind is Kind.TURNS:
            self._walker.pause(t_s + rng.uniform(6, 8), rng.choice([-1, 1]) * rng.uniform(70, 170))
        elif kind is Kind.NODS:
            self._nods_until_s = t_s + _NOD_S
        elif self._aid:
            self._aid = self._aid[0], self._new_core()

    def _consult(self, stance: Stance, covered: bool, gaze_deg: float) -> tuple[State | None, Cue | None]:
        if self._oracle is not None:
            cue = self._oracle.cue(stance, covered, gaze_deg)
            return State.UNSURE if cue.kind is CueKind.UNSURE else State.GUIDING, cue
        if self._aid is None:
            return None, None
        renderer, core = self._aid
        self.picture = renderer.render(self.pose, stance.t_s, covered)
        result = self.result = core.step(
            Frame(self.picture, stance.t_s, None, self._mode, self._scene_every_s)
        )
        return result.state, result.cue

    def _move(self, t_s: float, right_m: float, ahead_m: float) -> Mishap | None:
        """After a mishap a companion helps the walker on, so that one walk can count several."""
        plan = self._plan
        if self._being_led:
            self._walker.be_turned(plan.route.bearing_deg(self._along_m), t_s)
            self._being_led = not self._sidestep_to(plan.middle_m(self._along_m, self._across_m), t_s)
            return None
        if plan.indoors and self._is_careful and self._turns_from_wall(t_s):
            return None
        along_m, across_m = plan.route.locate_m(self._x_m + right_m, self._z_m + ahead_m)
        surface = plan.surface(min(along_m, plan.length_m - 0.1), across_m)
        if surface is not Surface.PATH:
            self._being_led = True
            return self._note(Mishap.LEFT_PATH if surface is Surface.VERGE else Mishap.ENTERED_ROAD, t_s)
        if obstacle := self._bumped(along_m, across_m, t_s):
            if not obstacle.moves:
                self._sidestep_to(math.copysign(plan.width_m / 2, -obstacle.across_m), t_s)
            if not self._is_careful or (obstacle.bottom_m and not self._walker.guards_head):
                return self._note(Mishap.COLLIDED, t_s)
            self._touch(t_s)
            return None
        self._x_m, self._z_m = self._x_m + right_m, self._z_m + ahead_m
        self._along_m, self._across_m = along_m, across_m
        if self.course.kind.is_steady:
            self._sidestep_to(0.0, t_s)
        return None

    def _touch(self, t_s: float) -> None:
        self._touched_s = t_s
        self._walker.take_care()

    def _turns_from_wall(self, t_s: float) -> bool:
        """If the cane meets a wall, they feel for the least free turn, on any side said to be open."""
        walker = self._walker
        if not walker.speed_mps or (self._plan.ending is Ending.WALL and self._is_at_ending):
            return False
        stance = self.moments[-1].stance
        if not way_off(self._plan, stance, walker.bearing_deg, _CANE_M):
            return False
        sides = (walker.open_side,) if walker.open_side else (-1, 1)
        ways_deg = (walker.bearing_deg + side * turn_deg for turn_deg in range(10, 360, 10) for side in sides)
        free_deg = (way_deg for way_deg in ways_deg if not way_off(self._plan, stance, way_deg, _FREE_WAY_M))
        walker.be_turned(next(free_deg, walker.bearing_deg + 180), t_s)
        self._touch(t_s)
        return True

    def _bumped(self, along_m: float, across_m: float, t_s: float) -> Obstacle | None:
        for obstacle in self._plan.obstacles:
            if obstacle.gives_way(t_s):
                continue
            distance_m = obstacle.distance_m(along_m, across_m, t_s)
            if distance_m < min(BODY_RADIUS_M, obstacle.distance_m(self._along_m, self._across_m, t_s)):
                return obstacle
        return None

    def _sidestep_to(self, wanted_m: float, t_s: float) -> bool:
        """Moves sideways for one frame. Returns True once there, or as near as an obstacle allows."""
        step_m = _SIDESTEP_MPS / self.fps
        across_m = min(max(wanted_m, self._across_m - step_m), self._across_m + step_m)
        if self._bumped(self._along_m, across_m, t_s):
            return True
        self._across_m = across_m
        self._x_m, self._z_m = self._plan.route.point_m(self._along_m, across_m)
        return across_m == wanted_m

    def _note(self, mishap: Mishap, t_s: float) -> Mishap | None:
        last_s, self._mishaps_s[mishap] = self._mishaps_s.get(mishap, -math.inf), t_s
        return mishap if t_s - last_s > _SAME_MISHAP_S else None

    def _outcome(self, t_s: float) -> Outcome | None:
        plan, walker = self._plan, self._walker
        left_m = plan.length_m - self._along_m
        if plan.ending is Ending.OPEN:
            if left_m <= 0:
                return Outcome.ARRIVED
        elif left_m <= BODY_RADIUS_M:
            return Outcome.FELT_THE_WAY if self._is_careful else Outcome.OVERRAN
        elif self._is_at_ending and t_s - (walker.waiting_since_s or math.inf) >= _HELD_S:
            return Outcome.STOPPED
        if self._along_m > self._milestone[1] + 1:
            self._milestone = (t_s, self._along_m)
        if t_s - self._milestone[0] > _STUCK_S:
            return Outcome.STUCK
        return Outcome.OUT_OF_TIME if t_s > self._allowed_s else None
