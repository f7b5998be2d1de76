"""Rendered inputs of any size for the command benchmarks."""

import os
from functools import cache
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from footwise.camera import Camera
from footwise_tools.common.movie import MovieWriter
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import Renderer
from footwise_tools.simulator.sample_walk import CAMERA, COURSE, rendered_walk

_LAP_S = 30  # a longer video repeats this, with a cut between laps
_DISTINCT_PHOTOS = 20
PHOTO_PX = (1280, 960)
_OVERSIZED_PX = (30_000, 4000)
_FIXATIONS_A_PHOTO = 40


class Inputs:
    """Makes each input in `folder` when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def video(self, width_px: int, height_px: int, seconds: int) -> Path:
        path = self.folder / f"{width_px}x{height_px}-{seconds}s.mp4"
        if path.exists():
            return path
        if seconds > _LAP_S:
            _repeat(self.video(width_px, height_px, _LAP_S), seconds // _LAP_S, path)
            return path
        focal_px = CAMERA.fx_px * max(width_px, height_px) / CAMERA.width_px
        camera = Camera(width_px, height_px, focal_px, focal_px, width_px / 2, height_px / 2)
        with MovieWriter(path) as movie:
            for frame in rendered_walk(seconds, camera=camera.at_working_size()):
                movie.add(np.asarray(cv2.resize(frame.picture, (width_px, height_px)), np.uint8), frame.t_s)
        return path

    def outlines(self, count: int, size_px: tuple[int, int] = PHOTO_PX) -> Path:
        """A folder of images/ and masks/."""
        folder = self.folder / f"outlines-{count}-{size_px[0]}"
        if not folder.exists():
            self._link(folder / "images", ".jpg", count, size_px)
            self._link(folder / "masks", ".png", count, size_px)
        return folder

    def stills(self, count: int) -> Path:
        """A folder of images/ and fixations.csv."""
        folder = self.folder / f"stills-{count}"
        if not folder.exists():
            self._link(folder / "images", ".jpg", count, PHOTO_PX)
            spots_px = np.random.default_rng(0).beta(3, 3, (count, _FIXATIONS_A_PHOTO, 2)) * PHOTO_PX
            rows = (
                f"{index}.jpg,{viewer % 8},{x_px:.1f},{y_px:.1f}\n"
                for index, spots in enumerate(spots_px)
                for viewer, (x_px, y_px) in enumerate(spots)
            )
            (folder / "fixations.csv").write_text("image,viewer,x,y\n" + "".join(rows), encoding="utf-8")
        return folder

    def oversized_image(self) -> Path:
        cv2.imwrite(str(path := self.folder / "oversized.png"), np.zeros(_OVERSIZED_PX[::-1], np.uint8))
        return path

    def _link(self, folder: Path, suffix: str, count: int, size_px: tuple[int, int]) -> None:
        photos = _photos(self.folder, size_px)
        folder.mkdir(parents=True)
        for index in range(count):
            os.link(photos / f"{index % _DISTINCT_PHOTOS}{suffix}", folder / f"{index}{suffix}")


@cache
def _photos(parent: Path, size_px: tuple[int, int]) -> Path:
    (folder := parent / f"photos-{size_px[0]}").mkdir()
    course = Course(*COURSE)
    renderer = Renderer(course, CAMERA)
    for index, (t_s, pose) in enumerate(islice(open_loop(course, fps=1), _DISTINCT_PHOTOS)):
        cv2.imwrite(str(folder / f"{index}.jpg"), cv2.resize(renderer.ideal(pose, t_s), size_px))
        mask = renderer.walkable(pose, t_s) * np.uint8(255)
        cv2.imwrite(str(folder / f"{index}.png"), cv2.resize(mask, size_px, interpolation=cv2.INTER_NEAREST))
    return folder


def _repeat(lap: Path, laps: int, path: Path) -> None:
    with av.open(path, "w") as joined:
        with av.open(lap) as first:
            stream = joined.add_stream_from_template(first.streams.video[0])
        for index in range(laps):
            with av.open(lap) as again:
                for packet in again.demux(video=0):
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        offset = round(index * _LAP_S / packet.time_base)
                        packet.pts, packet.dts, packet.stream = (
                            packet.pts + offset,
                            packet.dts + offset,
                            stream,
                        )
                        joined.mux(packet)
