"""Teaching and repeating real walks through the whole core. A sample uses only the sets for tuning."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.capture.lens import camera_for
from footwise.capture.sources import open_source
from footwise.core import Ablation, Core
from footwise.cues import Mode
from footwise.pose import Pose, wrap_deg
from footwise.records import Frame, Picture, Progress
from footwise.resize import to_working_size
from footwise.routes.file import TaughtRoute
from footwise.routes.landmarks import Landmarks, prepare_route
from footwise.routes.panorama import Panorama, SceneFeatures, best_shift
from footwise.vision.model import Model, load_model
from footwise.vision.scene import read_still
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable
from footwise_tools.trying.route.teaching import teach_frames

_ZOOM = 1.3  # of the virtual camera that turns inside a picture
_ASIDE_DEG = 7.0
_SWING_HZ = 1 / 3
_FPS = 15.0
_HOUSE = ("house-kitchen-counter", "house-dining-to-kitchen")
_WITHOUT = {"": Ablation(), "priority": Ablation(priority=True), "rotation": Ablation(rotation=True)}


def tables(data: RealData) -> Iterator[FigureTable]:
    model = load_model()
    yield _places(data, model)
    yield _house(data, model)
    yield _bearings(data, model)
    yield _swinging(data, model)


def _pictures(folder: Path) -> list[Picture]:
    return [to_working_size(np.asarray(cv2.imread(str(path)), np.uint8)) for path in sorted(folder.iterdir())]


def _turned(picture: Picture, camera: Camera, yaw_deg: float) -> Picture:
    """What a narrower camera would see, turned this far right."""
    warp = camera.matrix() @ Pose(0, 0, 0, yaw_deg, 0).camera_to_world() @ _narrow(camera).inverse_matrix()
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    size = camera.width_px, camera.height_px
    return np.asarray(cv2.warpPerspective(picture, warp, size, None, flags, cv2.BORDER_REPLICATE), np.uint8)


def _narrow(camera: Camera) -> Camera:
    return replace(camera, fx_px=camera.fx_px * _ZOOM, fy_px=camera.fy_px * _ZOOM)


def _followed(
    frames: Iterable[Frame], camera: Camera, model: Model, route: Landmarks | None, without: str = ""
) -> list[Progress]:
    core = Core(camera, model=model, ablation=_WITHOUT[without])
    return [core.step(replace(frame, route=route)).progress for frame in frames]


def _uneven(count: int, seed: int) -> list[int]:
    """Frames at half to twice the taught pace, with halts of 3 to 6 s."""
    rng, at, frames = np.random.default_rng(seed), 0.0, []
    while at < count - 1:
        for step in [0.0] * rng.integers(3, 7) + [rng.uniform(0.5, 2.0)] * rng.integers(10, 25):
            frames.append(round(at))
            at += step
    return [frame for frame in frames if frame < count]


def _places(data: RealData, model: Model) -> FigureTable:
    folder, half = data.folder / "routes/gardens-point", np.s_[:100] if data.sample else np.s_[100:]
    walks = {name: _pictures(folder / name) for name in ("day-right", "day-left", "night-right")}
    camera = camera_for(*walks["day-right"][0].shape[1::-1])

    def taught(pictures: Sequence[Picture]) -> Landmarks:
        frames = (Frame(picture, float(index)) for index, picture in enumerate(pictures))
        return prepare_route(TaughtRoute("", teach_frames(frames, camera, model)), model, _narrow(camera))

    def placed(route: Landmarks, pictures: Sequence[Picture], seed: int, without: str = "") -> np.ndarray:
        asides_deg = np.random.default_rng(seed).uniform(-_ASIDE_DEG, _ASIDE_DEG, len(pictures))
        frames = (
            Frame(_turned(picture, camera, asides_deg[index]), float(index))
            for index, picture in enumerate(pictures)
        )
        return np.array(
            [one.route_s for one in _followed(frames, _narrow(camera), model, route, without)], float
        )

    route, rows = taught(walks["day-right"][half]), []
    for name, title in (("day-left", "By day, on the other side"), ("night-right", "By night")):
        for without in ("", "priority"):
            orders = [_uneven(100, seed) for seed in range(2)]
            found = [placed(route, [walks[name][half][at] for at in order], 0, without) for order in orders]
            errors = np.abs(np.concatenate(found).round() - np.concatenate(orders))
            timed = np.concatenate([np.abs(np.arange(len(order)) - order) for order in orders])
            shares = (
                (errors <= 2).mean(),
                (errors > 4).mean(),
                (~np.isnan(errors)).mean(),
                (timed <= 2).mean(),
            )
            rows.append((title + ", without priority" * bool(without), *(f"{share:.1%}" for share in shares)))
    # While tuning, the other half is held out, so the tuning half is split in two.
    elsewhere, other = (
        (np.s_[50:100], taught(walks["day-right"][:45])) if data.sample else (np.s_[:95], route)
    )
    for title, tries in (
        ("Ways that were not taught", [placed(other, walk[elsewhere], 1) for walk in walks.values()]),
        ("The frames in reverse", [placed(route, walks[name][half][::-1], 2) for name in list(walks)[1:]]),
    ):
        rows.append((title, "", "", f"{(~np.isnan(np.concatenate(tries))).mean():.1%}", ""))
    headings = "Gardens Point", "Within 2 frames", "Over 4 out", "Placed at all", "By the clock, within 2"
    return FigureTable("route-places", headings, rows)


def _clip(path: Path) -> tuple[list[Frame], Camera]:
    with open_source(path) as source:
        return list(source)[:: max(round(source.fps / _FPS), 1)], source.camera


def _house(data: RealData, model: Model) -> FigureTable:
    clips = {name: _clip(data.folder / f"head-worn/learn/{name}.mp4") for name in _HOUSE}
    rows = []
    for taught, repeated in (_HOUSE, _HOUSE[::-1]):
        (frames, camera), views = clips[repeated], teach_frames(*clips[taught], model)
        progress = _followed(frames, camera, model, prepare_route(TaughtRoute("", views), model, camera))
        arrivals_s = [frame.t_s for frame, one in zip(frames, progress, strict=True) if one.has_arrived]
        arrival = f"at {arrivals_s[0]:.1f} s of {frames[-1].t_s:.1f}" if arrivals_s else "never"
        rows.append((taught, f"{np.mean([one.route_s is not None for one in progress]):.0%}", arrival))
    return FigureTable("route-house", ("Taught from", "Time placed", "Arrived at the sink"), rows)


def _bearings(data: RealData, model: Model) -> FigureTable:
    """The shift between two single pictures, by the match that holds a line."""
    name, first = ("planetarium", "month-00") if data.sample else ("stromovka", "season-00")
    folder, errors_px, truths_px = data.folder / "routes" / name, {True: [], False: []}, []  # type: ignore[var-annotated]
    with (folder / "shifts.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            paths = (folder / walk / f"{int(row['frame']):05}.jpg" for walk in (row["traversal"], first))
            pictures = [np.asarray(cv2.imread(str(path)), np.uint8) for path in paths]
            camera, pose = camera_for(*pictures[0].shape[1::-1]), Pose(0, 0, 1.6, 0, 0)
            grid = Panorama(10, 32, camera.vfov_deg / 10, camera.hfov_deg / 32, 0.0)
            scenes = [read_still(model, to_working_size(picture)) for picture in pictures]
            truths_px.append(float(row["dx_px"]))
            for with_priority, errors in errors_px.items():
                now, then = (SceneFeatures.of(scene, with_priority) for scene in scenes)
                assert now and then
                positions = grid.positions(camera, pose)
                shift, _ = best_shift(now.upright_detail(positions), then.upright_detail(positions))
                # The table's shift is the mean over the overlap, whose middle is half way to the shift.
                errors.append(
                    -2 * camera.fx_px * math.tan(math.radians(shift * grid.column_deg / 2)) - truths_px[-1]
                )
    shares = (f"{np.mean(np.abs(errors) > 16):.0%}" for errors in (*errors_px.values(), truths_px))
    headings = "Pairs", "Over 16 px out", "Without priority", "Always no shift"
    return FigureTable("route-bearings", headings, [(f"{name.capitalize()}, {len(truths_px)}", *shares)])


def _swinging(data: RealData, model: Model) -> FigureTable:
    """The truth is the goal that a still camera has in the same clip, less the known swing."""
    errors: dict[tuple[str, str], list[np.ndarray]] = {}
    for clip in data.check()[:: 1 if data.sample else 3]:
        frames, camera = _clip(clip.path)
        if camera.width_px < camera.height_px:
            continue
        frames, narrow = frames[:75], _narrow(camera)
        swings_deg = np.array(
            [_ASIDE_DEG * math.sin(2 * math.pi * _SWING_HZ * max(one.t_s - 0.5, 0)) for one in frames]
        )
        still, swung = (
            [
                replace(one, picture=_turned(one.picture, camera, deg))
                for one, deg in zip(frames, turns, strict=True)
            ]
            for turns in (0 * swings_deg, swings_deg)
        )
        route = prepare_route(TaughtRoute("", teach_frames(frames, camera, model)), model, narrow)
        for kind, mode, goal in (("Route", Mode.WALK, route), ("Line", Mode.CROSSING, None)):
            runs = [(still, ""), (swung, ""), (swung, "rotation"), (swung, "priority")]
            progress = [
                _followed((replace(one, mode=mode) for one in seen), narrow, model, goal, without)
                for seen, without in runs
            ]
            goals_deg = np.array([[one.goal_deg for one in run] for run in progress], float)
            judged = np.array(
                [
                    one.t_s >= 1.0 and not then.has_arrived
                    for one, then in zip(frames, progress[0], strict=True)
                ]
            )
            judged &= ~np.array([[one.has_arrived for one in run] for run in progress]).any(axis=0)
            for name, goal_deg in zip(
                ("all", "rotation", "priority", "still"), goals_deg[[1, 2, 3, 0]], strict=True
            ):
                errors.setdefault((kind, name), []).append(
                    wrap_deg(goal_deg - goals_deg[0] + swings_deg)[judged]
                )
    rows = [
        (
            kind,
            *(
                f"{np.mean(np.abs(np.concatenate(errors[kind, name])) <= 3):.0%}"
                for name in ("all", "rotation", "priority", "still")
            ),
        )
        for kind in ("Route", "Line")
    ]
    headings = "Goal", "Within 3 degrees", "Without rotation", "Without priority", "Ignoring the swing"
    return FigureTable("route-swing", headings, rows)
