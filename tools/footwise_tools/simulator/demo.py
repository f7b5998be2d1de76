"""A simulated route with a corner and a fork, taught and then followed, as a video with what was heard."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from footwise.output.tones import RATE_HZ
from footwise.output.track import SoundTrack
from footwise.routes.file import RouteNote
from footwise.routes.landmarks import picture_of, prepare_route
from footwise.vision.model import load_model
from footwise_tools.common.movie import MovieWriter
from footwise_tools.common.overlay import Subtitles, draw_result
from footwise_tools.common.progress import progress
from footwise_tools.simulator.kinds import Family, Light
from footwise_tools.simulator.leading.town import Town, route_town
from footwise_tools.simulator.leading.walk import FPS, GuidedWalk, LedMoment, LedWalk
from footwise_tools.simulator.results import plots
from footwise_tools.simulator.textures.faces import Image

LENGTH_M = 42.0
SEED = 4
_LENS_DEG = 66
_TAUGHT_SPEED_UP = 5
_VIEW_PX, _PLAN_PX, _CAPTION_PX = (552, 312), (1104, 300), 28
_GRASS, _PAVING = (205, 232, 215), (200, 200, 200)
_TAUGHT, _LED, _UNAIDED = (183, 83, 21), (0, 0, 0), (0, 94, 213)


@dataclass(frozen=True, slots=True)
class DemoOutcome:
    said: list[str]
    has_arrived: bool
    furthest_m: float  # from the taught line
    unaided_m: float  # along the route, before going astray


class _Plan:
    """The town from above, with the walk going from left to right."""

    def __init__(self, town: Town) -> None:
        line_m = town.layout.line_m
        along = (line_m[-1] - line_m[0]) / np.linalg.norm(line_m[-1] - line_m[0])
        self._axes = np.array([along, (along[1], -along[0])]).T
        low_m, high_m = (line_m @ self._axes).min(axis=0), (line_m @ self._axes).max(axis=0)
        self._scale, self._middle_m = (_PLAN_PX / (high_m - low_m + 9)).min(), (low_m + high_m) / 2
        self.image = np.full((*_PLAN_PX[::-1], 3), _GRASS, np.uint8)
        for paved in town.layout.paved:
            cv2.fillPoly(self.image, [self._pixels(paved.corners_m)], _PAVING, cv2.LINE_AA)
        key = ("Taught", _TAUGHT), ("Led by the aid", _LED), ("Unaided", _UNAIDED)
        for row, (words, colour) in enumerate(key):
            cv2.line(self.image, (12, 20 + 24 * row), (42, 20 + 24 * row), colour, 4)
            plots.write_text(self.image, words, 50, 26 + 24 * row, size=0.6)

    def add(self, moment: LedMoment, colour: tuple[int, int, int], radius_px: int) -> None:
        centre = self._pixels(np.array([moment.pose.x_m, moment.pose.z_m])).tolist()
        cv2.circle(self.image, centre, radius_px, colour, cv2.FILLED, cv2.LINE_AA)

    def _pixels(self, spots_m: Image) -> Image:
        spots_px = (spots_m @ self._axes - self._middle_m) * self._scale + np.divide(_PLAN_PX, 2)
        return np.asarray(np.rint(spots_px), np.int32)


def _captioned(picture: Image | None, words: str) -> Image:
    panel = np.full((_CAPTION_PX + _VIEW_PX[1], _VIEW_PX[0], 3), plots.WHITE, np.uint8)
    plots.write_text(panel, words, 8, 20, size=0.6)
    if picture is not None:
        panel[_CAPTION_PX:] = cv2.resize(picture, _VIEW_PX)
    return panel


def make_demo(path: Path) -> DemoOutcome:
    town, model = route_town(SEED, Family.DEVELOPMENT, LENGTH_M, ("corner", "fork")), load_model()
    plan, guided, shown = _Plan(town), GuidedWalk(town, _LENS_DEG, model), 0
    with MovieWriter(path, FPS) as movie:

        def show(left: Image, right: Image) -> None:
            nonlocal shown
            movie.add(np.vstack([np.hstack([left, right]), plan.image]), shown / FPS)
            shown += 1

        for frame, moment in enumerate(progress(guided, "Frames taught")):
            plan.add(moment, _TAUGHT, 5)
            if frame % _TAUGHT_SPEED_UP == 0:
                show(
                    _captioned(moment.picture, "Taught once, with a guide (simulated, sped up)"),
                    _captioned(None, ""),
                )
                movie.add_sound(np.zeros((round(RATE_HZ / FPS), 2), np.float32))
        route = replace(
            guided.route, notes=(RouteNote(guided.route.views[-1].t_s, "The shop is just ahead."),)
        )

        led, unaided = (
            LedWalk(town, _LENS_DEG, Light.DAY, model),
            iter(LedWalk(town, _LENS_DEG, Light.DAY, None)),
        )
        led.route = prepare_route(route, model, led.camera)
        sound, subtitles, said, furthest_m, unaided_m = SoundTrack(), Subtitles(), list[str](), 0.0, 0.0
        for moment in progress(led, "Frames followed"):
            result = moment.result
            assert result is not None
            if astray := next(unaided, None):
                plan.add(astray, _UNAIDED, 2)
                unaided_m = astray.along_m
            plan.add(moment, _LED, 2)
            recalled = None
            if (route_s := result.progress.route_s) is not None:
                recalled = picture_of(
                    route.views[np.abs(led.route.shape.views_s - route_s).argmin()], route.name
                )
            now = subtitles.drawn(draw_result(moment.picture, result, led.camera), result)
            show(
                _captioned(recalled, "The taught view that it recognises"),
                _captioned(now, "Followed on another day (simulated)"),
            )
            movie.add_sound(sound.add(result.cue, result.progress.words))
            said, furthest_m = said + result.progress.words, max(furthest_m, abs(moment.right_m))
        movie.add_sound(sound.finish())
    return DemoOutcome(said, led.has_arrived, furthest_m, unaided_m)
