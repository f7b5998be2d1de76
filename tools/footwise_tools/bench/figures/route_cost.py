"""What a route of 2 km costs. It is a real clip's views, and then another real walk's over and over."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from msgspec import structs

from footwise.camera import Camera
from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.records import Frame
from footwise.routes.file import TaughtRoute
from footwise.routes.landmarks import Landmarks
from footwise.routes.loading import load_route
from footwise.routes.navigator import Navigator
from footwise.routes.store import RouteStore
from footwise.settings import Settings
from footwise.vision.model import Model, load_model
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, marked
from footwise_tools.trying.route.teaching import teach_route
from footwise_tools.trying.route.weak_stretches import weak_stretches

_LENGTH_M, _SPACING_M = 2000, 0.75
_CLIP, _OTHER_CLIP = "head-worn/learn/us-apartments-winding-path.mp4", "head-worn/learn/us-roadside-dusk.mp4"


def tables(data: RealData) -> Iterator[FigureTable]:
    model, began_s = load_model(), time.process_time()
    taught = teach_route(data.folder / _CLIP, "long", None, None, Settings(), model)
    weak_stretches(taught, model)
    speed = taught.views[-1].t_s / (time.process_time() - began_s)
    filler = teach_route(
        data.folder / "routes/gardens-point/day-right", "", None, 1, Settings(), model
    ).views[:95]
    last, count = taught.views[-1], round(_LENGTH_M / _SPACING_M) - len(taught.views)
    onward = (
        structs.replace(last, t_s=last.t_s + step, walked_m=last.walked_m + step * _SPACING_M, jpeg=view.jpeg)
        for step, view in enumerate(islice(cycle(filler), count), 1)
    )
    (frames, camera), (elsewhere, other_camera) = (
        _frames(data.folder / clip) for clip in (_CLIP, _OTHER_CLIP)
    )
    with tempfile.TemporaryDirectory() as folder:
        store = RouteStore(Path(folder))
        path = store.install(TaughtRoute("long", (*taught.views, *onward)))
        loads_s = []
        for _ in range(2):
            began_s = time.process_time()
            route = load_route(path, camera, model, store)
            loads_s.append(time.process_time() - began_s)
        file_mb, features_mb = (one.stat().st_size / 1e6 for one in (path, *store.feature_paths(path)))
    on_ms, lost_ms = _added_ms(frames, camera, model, route), _added_ms(elsewhere, other_camera, model, route)
    rows = [
        (
            "The file; with its features, MB",
            marked(f"{file_mb:.0f}; {file_mb + features_mb:.0f}", file_mb + features_mb <= 40),
            40,
        ),
        (
            "Loading once installed; the first time, s",
            marked(f"{loads_s[1]:.1f}; {loads_s[0]:.0f}", loads_s[1] <= 2),
            2,
        ),
        ("Added to each frame on the route, ms", marked(f"{on_ms:.2f}", on_ms <= 0.15), 0.15),
        ("The same while lost, ms", f"{lost_ms:.2f}", ""),
        ("Teaching, times real time", marked(f"{speed:.0f}", speed >= 10), 10),
    ]
    yield FigureTable("route-cost", ("A route of 2 km", "Measured", "Target"), rows)


def _frames(path: Path) -> tuple[list[Frame], Camera]:
    with open_source(path) as source:
        return list(islice(source, 450)), source.camera


def _added_ms(frames: list[Frame], camera: Camera, model: Model, route: Landmarks) -> float:
    """Between the core's own steps, so that the processor's caches are as they would be."""
    core, navigator, total_s = Core(camera, model=model), Navigator(), 0.0
    for frame in frames:
        result, following = core.step(frame), replace(frame, route=route)
        began_s = time.process_time()
        navigator.step(following, result.motion, core.sighting)
        navigator.progress(result.cue, result.motion)
        total_s += time.process_time() - began_s
    return 1000 * total_s / len(frames)
