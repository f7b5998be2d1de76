"""How well the head's rotation is measured, on real frames with tracked poses and on real photos turned."""

import math
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from footwise import Camera, Core, Frame
from footwise.capture.images import list_images, read_image
from footwise.motion.geometry import Floats, rotation_about, rotation_vector_rad
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, percent

PHOTO_HFOV_DEG = 110.0  # the photo is hung this wide, so that the view can turn within it
SWING_DEG = 15.0
POSED_FPS = 10  # the posed frames have no times
AXES = np.array([[0, 1, 0], [1, 0, 0], [0.6, -0.8, 0]])


def rates_dps(pictures: Iterable[Picture], camera: Camera, fps: float) -> Floats:
    """Pitch and yaw from the second picture on; NaN where there is no answer."""
    core = Core(camera)
    motions = [core.step(Frame(picture, index / fps)).motion for index, picture in enumerate(pictures)]
    return np.array([(motion.pitch_dps, motion.yaw_dps) for motion in motions[1:]], float)


def errors(measured: Floats, true: Floats) -> list[str]:
    ours, still = np.linalg.norm(measured - true, axis=1), np.linalg.norm(true, axis=1)
    spreads = ("{:.2f}; {:.2f}".format(*np.nanpercentile(misses, [50, 90])) for misses in (ours, still))
    return [percent(np.isfinite(ours).mean()), *spreads]


def posed_frames(folder: Path, sample: int | None) -> tuple[Floats, Floats]:
    """The measured and the true turn between neighbouring frames, in degrees."""
    frames = slice(sample and 10 * sample)
    pictures = [read_image(path) for path in list_images(folder / "frames")[frames]]
    height_px, width_px = pictures[0].shape[:2]
    hfov_deg = math.degrees(2 * math.atan(width_px / 2 / np.loadtxt(folder / "K.txt")[0, 0]))
    camera = Camera.from_hfov(width_px, height_px, hfov_deg).at_working_size()
    rotations = np.loadtxt(folder / "poses.txt").reshape(-1, 4, 4)[frames, :3, :3]
    turns = rotations[:-1].transpose(0, 2, 1) @ rotations[1:]
    true_deg = np.degrees([rotation_vector_rad(turn)[:2] for turn in turns])
    return rates_dps(map(to_working_size, pictures), camera, POSED_FPS) / POSED_FPS, true_deg


def turned_photos(photos: Iterable[Path], rate_dps: float) -> tuple[Floats, Floats]:
    """The measured and the true rates of a view that swings within each photo, and reverses abruptly."""
    camera, rng = Camera.from_hfov(320, 240, 65), np.random.default_rng(0)
    steps_deg, angles_deg = [], [0.0]
    step_deg = rate_dps / 30
    for _ in range(45):
        step_deg = -step_deg if abs(angles_deg[-1] + step_deg) > SWING_DEG else step_deg
        steps_deg.append(step_deg)
        angles_deg.append(angles_deg[-1] + step_deg)
    measured, true = [], []
    for photo, axis in zip(map(read_image, photos), cycle(AXES)):
        to_photo = Camera.from_hfov(photo.shape[1], photo.shape[0], PHOTO_HFOV_DEG).matrix()
        pictures = []
        for angle_deg in angles_deg:
            warp = to_photo @ rotation_about(axis * math.radians(angle_deg)) @ np.linalg.inv(camera.matrix())
            view = cv2.warpPerspective(photo, warp, (320, 240), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
            pictures.append(np.clip(view + rng.normal(0, 1.5, (240, 320, 1)), 0, 255).astype(np.uint8))
        measured.append(rates_dps(pictures, camera, 30))
        true.append(30 * np.outer(steps_deg, axis[:2]))
    return np.concatenate(measured), np.concatenate(true)


def tables(data: RealData) -> Iterator[FigureTable]:
    measured, true = posed_frames(data.folder / "poses" / "hololens", data.sample)
    half, photos = len(true) // 2, [pair.image for pair in data.unseen("brick").pairs[::5]]
    rows = [
        [f"{len(true) + 1} HoloLens frames, degrees a frame", *errors(measured, true)],
        ["Their second half, which was not tuned on", *errors(measured[half:], true[half:])],
    ]
    for rate_dps in (10, 150):
        title = f"{len(photos)} photos turned at {rate_dps} degrees a second"
        rows.append([title, *errors(*turned_photos(photos, rate_dps))])
    headings = ("Input", "Answered", "Error: median; 90th percentile", "Answering zero")
    yield FigureTable("rotation", headings, rows)
