"""A recording as the device's camera would have seen it: its pixels per degree, and no distortion."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.errors import DataError
from footwise.records import Picture
from footwise.resize import to_size
from footwise_tools.training.recordings.recording import Floats

_STEP_PX = 16
_MIN_SIDE_PX = 64
_MARKER_RADIUS_DEG = 3.5  # covers Pupil Player's gaze circle and fixation ring


def to_plane(camera: Camera, pixels: Floats) -> Floats:
    """`Camera.to_plane`, refined for a wide lens, on which OpenCV's five iterations fall short."""
    plane = np.full((len(pixels), 2), np.nan)
    known = np.isfinite(pixels).all(axis=1)
    guess = first = camera.to_plane(pixels[known])
    for _ in range(2 * bool(camera.distortion)):
        guess = guess + first - camera.to_plane(camera.to_pixels(guess))
    plane[known] = guess
    return plane


@dataclass(frozen=True)
class DeviceView:
    source: Camera
    camera: Camera

    @classmethod
    def of(cls, source: Camera, device: Camera, aim: Floats) -> "DeviceView":
        """The device's field, or as much of it as the source covers, centred as near to `aim` as fits."""
        right, bottom = source.width_px - 0.5, source.height_px - 0.5
        edges = [(-0.5, source.cy_px), (source.cx_px, -0.5), (right, source.cy_px), (source.cx_px, bottom)]
        plane = to_plane(source, np.array(edges))
        focal_px = np.array([device.fx_px, device.fy_px])
        low_px, high_px = plane[:2].diagonal() * focal_px, plane[2:].diagonal() * focal_px
        covered_px = (high_px - low_px + 1) // _STEP_PX * _STEP_PX
        size_px = np.minimum(covered_px, (device.width_px, device.height_px))
        if not size_px.min() >= _MIN_SIDE_PX:
            raise DataError(f"its {source.hfov_deg:.0f}-degree view is too narrow to use; check --hfov.")
        centre_px = np.clip(aim * focal_px, low_px + size_px / 2, high_px - size_px / 2)
        cx_px, cy_px = ((size_px - 1) / 2 - centre_px).tolist()
        return cls(source, Camera(int(size_px[0]), int(size_px[1]), device.fx_px, device.fy_px, cx_px, cy_px))

    def resample(self, picture: Picture) -> Picture:
        lens, across, down = self._lookup
        scaled = to_size(picture, lens.width_px, lens.height_px)
        seen = cv2.remap(scaled, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(seen, np.uint8)

    @cached_property
    def _lookup(self) -> tuple[Camera, cv2.typing.MatLike, cv2.typing.MatLike]:
        # The source is first halved while it stays finer than the view, so that the lookup does not alias.
        halvings = max(int(np.log2(1.15 * self.source.fx_px / self.camera.fx_px)), 0)
        lens = self.source.resized(self.source.width_px >> halvings, self.source.height_px >> halvings)
        distortion, size_px = np.array(lens.distortion), (self.camera.width_px, self.camera.height_px)
        return lens, *cv2.initUndistortRectifyMap(
            lens.matrix(), distortion, np.eye(3), self.camera.matrix(), size_px, cv2.CV_32FC1
        )


def painted_over(picture: Picture, camera: Camera, plane: Floats) -> Picture:
    """The picture with a spot the size of a gaze marker filled in from its surroundings, at each point."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    radius_px = round(camera.fx_px * np.radians(_MARKER_RADIUS_DEG))
    for x, y in camera.to_pixels(plane).round().astype(int).tolist():
        cv2.circle(mask, (x, y), radius_px, (1,), cv2.FILLED)
    return np.asarray(cv2.inpaint(picture, mask, 3, cv2.INPAINT_TELEA), np.uint8)
