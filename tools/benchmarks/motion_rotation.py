"""How well the head's rotation is measured, on real frames with tracked poses and on real photos turned.

Usage: python tools/benchmarks/motion_rotation.py DATA
DATA holds poses/hololens and paths/unseen/brick.
"""

import math
import os
from collections.abc import Iterable
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import cv2
import numpy as np

from footwise import Camera, Core, Frame
from footwise.capture.images import list_images, read_image
from footwise.motion.geometry import Floats, rotation_about, rotation_vector_rad
from footwise.records import Picture
from footwise.resize import to_working_size

PHOTO_HFOV_DEG = 110.0  # the photo is hung this wide, so that the view can turn within it
SWING_DEG = 15.0
AXES = np.array([[0, 1, 0], [1, 0, 0], [0.6, -0.8, 0]])


def rates_dps(pictures: Iterable[Picture], camera: Camera, fps: float) -> Floats:
    """Pitch and yaw from the second picture on; NaN where there is no answer."""
    core = Core(camera)
    motions = [core.step(Frame(picture, index / fps)).motion for index, picture in enumerate(pictures)]
    return np.array([(motion.pitch_dps, motion.yaw_dps) for motion in motions[1:]], float)


def summary(measured: Floats, true: Floats) -> str:
    errors = np.linalg.norm(measured - true, axis=1)
    median, high = np.nanpercentile(errors, [50, 90])
    still_median, still_high = np.percentile(np.linalg.norm(true, axis=1), [50, 90])
    return (
        f"median {median:.2f}, 90th percentile {high:.2f}, answered {np.isfinite(errors).mean():.1%}; "
        f"answering zero: {still_median:.2f}, {still_high:.2f}"
    )


def posed_frames(folder: Path) -> None:
    pictures = [read_image(path) for path in list_images(folder / "frames")]
    height_px, width_px = pictures[0].shape[:2]
    hfov_deg = math.degrees(2 * math.atan(width_px / 2 / np.loadtxt(folder / "K.txt")[0, 0]))
    camera = Camera.from_hfov(width_px, height_px, hfov_deg).at_working_size()
    rotations = np.loadtxt(folder / "poses.txt").reshape(-1, 4, 4)[:, :3, :3]
    turns = rotations[:-1].transpose(0, 2, 1) @ rotations[1:]
    true_deg = np.degrees([rotation_vector_rad(turn)[:2] for turn in turns])
    half = len(true_deg) // 2
    for fps in (5, 10, 30):
        measured_deg = rates_dps(map(to_working_size, pictures), camera, fps) / fps
        click.echo(f"Degrees a frame at {fps} fps, all: {summary(measured_deg, true_deg)}")
        click.echo(f"  second half, not tuned on: {summary(measured_deg[half:], true_deg[half:])}")


def turned_photos(folder: Path) -> None:
    camera, rng = Camera.from_hfov(320, 240, 65), np.random.default_rng(0)
    for rate_dps in (10, 50, 100, 150):
        measured, true = [], []
        for number, path in enumerate(list_images(folder)[::5]):
            photo, axis = read_image(path), AXES[number % len(AXES)]
            to_photo = Camera.from_hfov(photo.shape[1], photo.shape[0], PHOTO_HFOV_DEG).matrix()
            steps_deg: list[float] = []
            angles_deg = [0.0]
            for _ in range(45):
                step_deg = steps_deg[-1] if steps_deg else rate_dps / 30
                steps_deg.append(-step_deg if abs(angles_deg[-1] + step_deg) > SWING_DEG else step_deg)
                angles_deg.append(angles_deg[-1] + steps_deg[-1])
            pictures = []
            for angle_deg in angles_deg:
                warp = (
                    to_photo @ rotation_about(axis * math.radians(angle_deg)) @ np.linalg.inv(camera.matrix())
                )
                view = cv2.warpPerspective(
                    photo, warp, (320, 240), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
                )
                pictures.append(np.clip(view + rng.normal(0, 1.5, (240, 320, 1)), 0, 255).astype(np.uint8))
            measured.append(rates_dps(pictures, camera, 30))
            true.append(30 * np.outer(steps_deg, axis[:2]))
        both = np.concatenate(measured), np.concatenate(true)
        wrong_way = np.count_nonzero((both[0] * both[1]).sum(axis=1) < 0)
        click.echo(
            f"Degrees a second, turning at {rate_dps}: {summary(*both)}; "
            f"{wrong_way} of {len(both[0])} the wrong way"
        )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    cv2.setNumThreads(1)
    posed_frames(data / "poses" / "hololens")
    turned_photos(data / "paths" / "unseen" / "brick" / "images")


if __name__ == "__main__":
    main()
