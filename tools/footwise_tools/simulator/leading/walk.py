"""Teaching a town's route with a guide, and then walking it, or a crossing, by the cues alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from footwise.core import Core
from footwise.cues import Mode
from footwise.output.pulses import Pulser
from footwise.output.spatial import sounding_s
from footwise.pose import Pose
from footwise.records import Frame, Picture, Result
from footwise.routes.file import TaughtRoute
from footwise.routes.landmarks import Landmarks
from footwise.routes.teacher import RouteTeacher
from footwise.settings import Settings
from footwise.vision.model import Model
from footwise_tools.simulator.gait import Head
from footwise_tools.simulator.kinds import Light
from footwise_tools.simulator.leading.town import ROAD_M, Town, TownDay
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.textures import props
from footwise_tools.simulator.textures.faces import Texture
from footwise_tools.simulator.wearer.walker import SETS_OFF_S, Habits, Walker
from footwise_tools.simulator.wearer.wearing import draw_wearing
from footwise_tools.simulator.world.plan import Vehicle

FPS = 15.0
ARRIVES_WITHIN_M = 3.0
_MISFIT = 0.5  # of a course's errors in how the camera sits: the wearer has done the mounting check
_ASTRAY_M = 6.0
_LANE_M = 10 / 3


@dataclass(frozen=True, slots=True)
class LedMoment:
    t_s: float
    pose: Pose
    along_m: float
    right_m: float
    picture: Picture
    result: Result | None  # None for a walker with no aid


class _Outing:
    """One person with one camera, on one day."""

    def __init__(
        self, town: Town, day: str, lens_deg: int, light: Light, vehicles: tuple[Vehicle, ...] = ()
    ) -> None:
        self.town, self.camera = town, CAMERAS[lens_deg]
        self.pace_mps = town.rng(f"{day} pace").uniform(1.0, 1.3)
        self._day = TownDay(town, day, self.pace_mps, vehicles)
        wearing = draw_wearing(self._day.rng("wearing"), Settings().wearer, light=light, misfit=_MISFIT)
        self._habits = Habits.draw(self._day.rng("habits"))
        self._head = Head(self._day.rng("head"), False, wearing, self._habits.step_m)
        self._renderer = Renderer(self._day, wearing.true_camera(self.camera), wearing.readout_s, light)


class GuidedWalk(_Outing):
    """On a guide's arm, along the very line. Iterate to walk it; `route` is then what was taught."""

    def __init__(self, town: Town, lens_deg: int, model: Model) -> None:
        super().__init__(town, "taught", lens_deg, Light.DAY)
        self._core = Core(self.camera, model=model)
        self.route = TaughtRoute(town.name, ())

    def __iter__(self) -> Iterator[LedMoment]:
        town, teacher, views = self.town, RouteTeacher(), []
        for frame in range(math.ceil(town.length_m / self.pace_mps * FPS) + 1):
            t_s, along_m = frame / FPS, min(frame / FPS * self.pace_mps, town.length_m)
            body = *town.point_m(along_m), town.bearing_deg(along_m), along_m, self.pace_mps
            pose = self._head.pose(t_s, *body)
            picture = self._renderer.render(pose, t_s)
            result = self._core.step(Frame(picture, t_s, mode=Mode.HAZARDS))
            views.append(teacher.add(result.motion, self._core.sighting))
            yield LedMoment(t_s, pose, along_m, 0.0, picture, result)
        self.route = TaughtRoute(town.name, tuple(filter(None, [*views, teacher.finish()])))


class LedWalk(_Outing):
    """A blind walker with nobody to help. It ends on arriving, far off the line, or out of time.

    With no `route`, the walker stands at a kerb facing across, and holds a line. With no model, they are
    unaided. Once a stop has ended, they try the way with their cane, which finds it free.
    """

    def __init__(self, town: Town, lens_deg: int, light: Light, model: Model | None) -> None:
        self._vehicles = _traffic(town) if town.name.startswith("crossing") else ()
        super().__init__(town, "repeated", lens_deg, light, self._vehicles)
        self._core = Core(self.camera, model=model) if model else None
        self._walker = Walker(self._habits, self._day.rng("veer"), self._day.rng("ears"), self.pace_mps)
        self._pulser = Pulser(sounding_s)
        self.route: Landmarks | None = None
        self.has_arrived = False

    @property
    def stops_probed(self) -> int:
        return self._walker.stops_probed

    def __iter__(self) -> Iterator[LedMoment]:
        town, walker, (x_m, z_m) = self.town, self._walker, self.town.point_m(0.0)
        mode = Mode.CROSSING if self._vehicles else Mode.WALK
        for frame in range(round((3 * town.length_m / self.pace_mps + 20) * FPS)):
            t_s = frame / FPS
            right_m, ahead_m = walker.step(t_s, 1 / FPS)
            x_m, z_m = x_m + right_m, z_m + ahead_m
            body = x_m, z_m, walker.bearing_deg, walker.walked_m, walker.speed_mps
            pose = self._head.pose(t_s, *body, walker.scan_deg)
            self._wave_on(t_s, z_m)
            picture, result = np.empty((0, 0, 3), np.uint8), None
            if self._core:
                picture = self._renderer.render(pose, t_s)
                result = self._core.step(Frame(picture, t_s, mode=mode, route=self.route))
                self._pulser.offer(result.cue)
                if pulse := self._pulser.take(t_s):
                    walker.hear(pulse, t_s, pose.yaw_deg)
            along_m, right_m = town.locate_m(x_m, z_m)
            yield LedMoment(t_s, pose, along_m, right_m, picture, result)
            if result and result.progress.has_arrived:
                self.has_arrived = math.dist((x_m, z_m), town.point_m(town.length_m)) < ARRIVES_WITHIN_M
                return
            if math.dist((x_m, z_m), town.point_m(along_m)) > _ASTRAY_M:
                return
            if self._vehicles and along_m >= town.length_m:
                return

    def _wave_on(self, t_s: float, z_m: float) -> None:
        """Each vehicle sets off so as to pass a few metres in front of the walker."""
        for vehicle in self._vehicles:
            if vehicle.passes_s == math.inf and vehicle.z_m - z_m < 6.5 and t_s > SETS_OFF_S:
                vehicle.passes_s = t_s + 2.0


def _traffic(town: Town) -> tuple[Vehicle, ...]:
    """A bus or a van in each of the four further lanes."""
    rng, vehicles = town.rng("traffic"), []
    for lane in range(2, 6):
        length_m, height_m = (11.0, 3.1) if lane % 2 == 0 else (5.0, 2.0)
        z_m = town.point_m(ROAD_M[0] + lane * _LANE_M)[1] + 0.4
        speed_mps = rng.uniform(6, 11) * (1 if lane < 3 else -1)
        vehicles.append(Vehicle(Texture(props.car_sides(rng)[0]), z_m, length_m, height_m, speed_mps))
    return tuple(vehicles)
