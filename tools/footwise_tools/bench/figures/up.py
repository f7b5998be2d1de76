"""Which way is up, in real frames whose true tilt is known, as taken and through a virtual camera."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.capture.images import list_images, read_image
from footwise.capture.sources import open_source
from footwise.motion.geometry import Floats
from footwise.pose import Pose
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.settings import Settings, with_hfov
from footwise.vision.model import Model, load_model
from footwise.vision.scene import read_still
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, Target
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.running import RunPlan, trails_of

Tilted = tuple[Picture, Camera, Floats]
"""A picture, its camera, and the true down direction in that camera's axes."""

FRAME_GAP_S = 1.0
PITCHES_DEG, MOST_ROLL_DEG = (-45, 15), 30
LEAST_FOV_DEG = 30  # across the long side; a turned view must be narrower than the frame to stay inside it
MEDIAN, NINETIETH = (Target(at_most=most, form="{:.1f}".format) for most in (3, 7))
_CORNERS = np.array([(0, 1, 1, 0), (0, 0, 1, 1)])


def walk_frames(clips: Sequence[Clip]) -> Iterator[Tilted]:
    """The truth is the filmer's trail, solved over the clip."""
    plan = RunPlan(Settings())
    for clip in clips:
        with open_source(clip.path, with_hfov(plan.settings, clip.hfov_deg).camera) as source:
            trails, due_s = trails_of(clip, source.camera, plan), FRAME_GAP_S / 2
            for frame in source:
                for trail in trails:
                    if frame.t_s >= due_s and trail.t_s[0] <= frame.t_s <= trail.t_s[-1]:
                        due_s = frame.t_s + FRAME_GAP_S
                        yield frame.picture.copy(), trail.lens, trail.rotations[trail.frame_at(frame.t_s), 1]


def tracked_frames(folder: Path) -> Iterator[Tilted]:
    (fx, _, cx), (_, fy, cy), _ = np.loadtxt(folder / "K.txt")
    poses = np.loadtxt(folder / "poses.txt").reshape(-1, 4, 4)
    for file, pose in zip(list_images(folder / "frames"), poses, strict=True):
        picture = read_image(file)
        yield picture, Camera(picture.shape[1], picture.shape[0], fx, fy, cx, cy), -pose[1, :3]  # its y is up


def turned(frames: Iterable[Tilted], size_px: tuple[int, int], rng: np.random.Generator) -> Iterator[Tilted]:
    """Each frame at a random pitch and roll that it has room for, through the widest lens that fits."""
    for picture, source, down in frames:
        to_source = source.matrix() @ Pose.hanging(down).camera_to_world().T
        poses = (
            Pose(0, 0, 0, 0, rng.uniform(*PITCHES_DEG), rng.uniform(-1, 1) * MOST_ROLL_DEG) for _ in range(40)
        )
        lenses = [
            Camera.from_hfov(max(size_px), max(size_px), fov).fx_px
            for fov in range(70, LEAST_FOV_DEG - 1, -5)
        ]
        for pose, focal_px in ((pose, focal_px) for pose in poses for focal_px in lenses):
            camera = Camera(*size_px, focal_px, focal_px, (size_px[0] - 1) / 2, (size_px[1] - 1) / 2)
            warp = to_source @ pose.camera_to_world() @ camera.inverse_matrix()
            x, y, depth = warp @ np.vstack([_CORNERS * np.array(size_px)[:, None], np.ones(4)])
            if (np.abs([x / depth / source.width_px - 0.5, y / depth / source.height_px - 0.5]) <= 0.5).all():
                view = cv2.warpPerspective(
                    picture, warp, size_px, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
                )
                yield np.asarray(view, np.uint8), camera, pose.camera_to_world()[1]
                break


def errors_deg(model: Model, frames: Iterable[Tilted]) -> Floats:
    """Rows of the network's error, that of answering "level", the true pitch, and the stated error."""
    rows = []
    for picture, camera, down in frames:
        working = to_working_size(picture)
        up = read_still(model, working, camera=camera.resized(*working.shape[1::-1])).up
        found = Pose(0, 0, 0, 0, up.pitch_deg, up.roll_deg).camera_to_world()[1] if up else (0, 1, 0)
        angles_deg = np.degrees(np.arccos(np.clip([down @ found, down[1]], -1, 1)))
        rows.append([*angles_deg, Pose.hanging(down).pitch_deg, up.sd_deg if up else np.inf])
    return np.reshape(rows, (-1, 4))


def tables(data: RealData) -> Iterator[FigureTable]:
    model, rng, rows = load_model(), np.random.default_rng(0), []
    for name, frames in (
        ("Streets", list(walk_frames(data.check()))),
        ("HoloLens", data.some(list(tracked_frames(data.folder / "poses" / "hololens")))),
    ):
        upside_down = [(np.rot90(one, 2).copy(), lens, down * (-1, -1, 1)) for one, lens, down in frames]
        for shape, views in (
            ("as taken", frames),
            ("turned, landscape", turned(frames, (320, 240), rng)),
            ("turned, portrait", turned(frames, (240, 320), rng)),
            ("upside down", upside_down),
        ):
            if len(errors := errors_deg(model, views)):
                (median, level_median), (high, level_high) = np.percentile(errors[:, :2], (50, 90), axis=0)
                pitches = "{:.0f} to {:.0f}".format(*np.percentile(errors[:, 2], (2, 98)))
                judged = MEDIAN.judge(median), NINETIETH.judge(high)
                level, stated = f"{level_median:.1f}; {level_high:.1f}", f"{np.median(errors[:, 3]):.1f}"
                rows.append([f"{name}, {shape}", len(errors), pitches, *judged, stated, level])
    headings = (
        f"Median error ({MEDIAN})",
        f"90th percentile ({NINETIETH})",
        "Its own estimate",
        'Answering "level"',
    )
    yield FigureTable("up", ("Pictures", "Count", "Pitches", *headings), rows)
