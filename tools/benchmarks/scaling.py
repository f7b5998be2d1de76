"""The CPU cost and the aliasing of scaling to the working size, beside OpenCV's usual two methods."""

import time
import timeit
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from footwise.camera import working_size_px
from footwise.records import Picture
from footwise.resize import to_working_size

SIZES_PX = (640, 480), (640, 360), (1280, 720), (1920, 1080), (3840, 2160)
REPEATS = 10

Scale = Callable[[Picture], Picture]


def opencv(picture: Picture, method: int) -> Picture:
    size_px = working_size_px(picture.shape[1], picture.shape[0])
    return np.asarray(cv2.resize(picture, size_px, interpolation=method), np.uint8)


def cpu_ms(scale: Scale, width_px: int, height_px: int) -> float:
    picture = np.random.default_rng(0).integers(0, 256, (height_px, width_px, 3), np.uint8)
    return 1000 * min(
        timeit.repeat(partial(scale, picture), timer=time.process_time, repeat=REPEATS, number=1)
    )


def aliasing(scale: Scale, width_px: int, height_px: int) -> float:
    """The share of contrast left in stripes that are too fine for the working size to hold."""
    shares = []
    for cycles in np.linspace(0.75 * working_size_px(width_px, height_px)[0], 0.49 * width_px, 20):
        row = (128 + 100 * np.sin(2 * np.pi * cycles * np.arange(width_px) / width_px)).astype(np.uint8)
        shares.append(scale(np.tile(row, (height_px, 1))).std() / row.std())
    return float(np.mean(shares))


def main() -> None:
    cv2.setNumThreads(1)
    methods: dict[str, Scale] = {
        "Footwise": to_working_size,
        "INTER_AREA": partial(opencv, method=cv2.INTER_AREA),
        "INTER_LINEAR": partial(opencv, method=cv2.INTER_LINEAR),
    }
    for size_px in SIZES_PX:
        for name, scale in methods.items():
            measures = f"{cpu_ms(scale, *size_px):.2f} ms, aliasing {aliasing(scale, *size_px):.2f}"
            print(f"{size_px[0]}x{size_px[1]}, {name}: {measures}")


if __name__ == "__main__":
    main()
