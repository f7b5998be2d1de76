"""One short walk, unaided beside aided, as a video with the cues as its sound."""

from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from footwise.output.track import SoundTrack
from footwise_tools.files.movie import MovieWriter
from footwise_tools.showing.overlay import draw_result
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource, Kind, Light
from footwise_tools.simulator.renderer import Renderer
from footwise_tools.simulator.results import plots
from footwise_tools.simulator.results.record import WalkRecord, events_of, record_of
from footwise_tools.simulator.textures.faces import Image
from footwise_tools.simulator.walk import SimulatedWalk
from footwise_tools.text.progress import progress

LENGTH_M = 24.0
SEED = 1
_FPS = 30.0
_LENS_DEG = 66
_VIEW_PX = (552, 312)
_CAPTION_PX = 28


def _captioned(picture: Image, walk: SimulatedWalk) -> Image:
    caption = np.full((_CAPTION_PX, _VIEW_PX[0], 3), plots.WHITE, np.uint8)
    mishaps = sum(moment.mishap is not None for moment in walk.moments)
    words = f"{walk.guide.value.capitalize()} (simulated). Times off the path: {mishaps}"
    plots.write_text(caption, words, 8, 20, size=0.6)
    return np.vstack([caption, cv2.resize(picture, _VIEW_PX)])


def make_demo(path: Path) -> tuple[WalkRecord, WalkRecord]:
    """Write the video, and return the unaided walk and the aided."""
    course = Course(Kind.BENDS, SEED, length_m=LENGTH_M)
    unaided, aided = walks = [
        SimulatedWalk(course, guide, _FPS, _LENS_DEG, as_told=True, light=Light.DAY)
        for guide in (CueSource.UNAIDED, CueSource.AIDED)
    ]
    bystander, sound = Renderer(course, unaided.camera), SoundTrack()
    chart = plots.Chart(course.plan, _VIEW_PX[0])
    maps, views = [chart.image.copy() for _ in walks], [np.empty(0) for _ in walks]
    frames = progress(zip_longest(unaided, aided), "Frames walked")
    with MovieWriter(path, _FPS) as movie:
        for frame, moments in enumerate(frames):
            t_s = frame / _FPS
            if moments[0]:
                views[0] = _captioned(bystander.render(unaided.pose, t_s), unaided)
            if moments[1] and aided.result and aided.picture is not None:
                views[1] = _captioned(draw_result(aided.picture, aided.result, aided.camera), aided)
                movie.add_sound(sound.add(aided.result.cue))
            for walk, moment, plan_view in zip(walks, moments, maps, strict=True):
                if moment:
                    latest = [(past.stance.x_m, past.stance.z_m) for past in walk.moments[-2:]]
                    chart.draw_track(plan_view, latest, plots.BLACK)
                    chart.draw_events(plan_view, events_of(moment))
            movie.add(np.vstack([np.hstack(views), np.hstack(maps)]), t_s)
        movie.add_sound(sound.finish())
    return record_of(unaided), record_of(aided)
