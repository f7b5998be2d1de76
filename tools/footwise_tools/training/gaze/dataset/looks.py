"""The unit of gaze data: one picture and where people looked in it.

Gaze is held on the plane z = 1 of the picture's camera, so that recordings through different lenses compare.
A share is a position from 0 to 1 across and down the picture.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.errors import DataError
from footwise.records import Picture

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_Item = TypeVar("_Item")
STILLS = "stills"


@dataclass(frozen=True, slots=True)
class LookLabels:
    recording: str
    participant: str
    terrain: str
    gait: str  # walk, run or STILLS

    @property
    def setting(self) -> str:
        return f"{self.terrain or 'any terrain'}, {self.gait}"


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    labels: LookLabels
    t_s: float  # for a still, its place among the sorted names
    camera: Camera
    file: Path  # in the cache, at a whole multiple of the camera's size
    gaze: Floats  # N x 2; one point in a video
    trail: Floats  # the ground truth: gaze from the frames around, warped into this one
    trail_scores: Floats
    rates_dps: tuple[float, float] | None = None  # yaw, pitch
    foci: Floats = field(default_factory=lambda: np.empty((0, 2)))  # of expansion
    from_previous: Floats | None = None  # the warp of the plane from the look before, if that is near
    marked: bool = False  # a gaze marker was painted over
    digest: str = ""  # of a still's pixels, which tells its copies

    @property
    def is_still(self) -> bool:
        return self.labels.gait == STILLS

    @property
    def owner(self) -> str:
        """Looks with one owner are not independent: a recording, or one still."""
        return f"{self.labels.recording}#{self.t_s:.0f}" if self.is_still else self.labels.recording

    def picture(self) -> Picture:
        picture = cv2.imdecode(np.fromfile(self.file, np.uint8), cv2.IMREAD_COLOR)
        if picture is None:
            raise DataError(f"The cache is damaged; delete {self.file.parent} and run this again.")
        return np.asarray(picture, np.uint8)


def save_picture(picture: Picture, file: Path) -> None:
    file.write_bytes(cv2.imencode(".png", picture)[1].tobytes())


def shares_of(plane: Floats, camera: Camera) -> Floats:
    return (camera.to_pixels(plane) + 0.5) / (camera.width_px, camera.height_px)


def plane_of(shares: Floats, camera: Camera) -> Floats:
    return camera.to_plane(shares * (camera.width_px, camera.height_px) - 0.5)


def grid_on_plane(shape: tuple[int, ...], camera: Camera) -> Floats:
    """The centre of each cell of a grid that spans the picture, in reading order."""
    return plane_of((np.indices(shape)[::-1].reshape(2, -1).T + 0.5) / shape[::-1], camera)


def in_picture(shares: Floats) -> Flags:
    return np.asarray(((shares >= 0) & (shares < 1)).all(axis=1))


def cells_at(shares: Floats, shape: tuple[int, ...]) -> NDArray[np.intp]:
    """Each share's index in a flattened grid that spans the picture."""
    columns, rows = np.clip(shares * (shape[1], shape[0]), 0, (shape[1] - 1, shape[0] - 1)).astype(np.intp).T
    return np.asarray(rows * shape[1] + columns)


def warped(plane: Floats, homography: Floats) -> Floats:
    rays = plane @ homography[:, :2].T + homography[:, 2]
    return np.asarray(rays[:, :2] / np.maximum(rays[:, 2:], 1e-6))


def angles_deg(plane: Floats, other: Floats) -> Floats:
    """The angles between points of the plane, which broadcast against each other."""
    first, second = (np.insert(points, 2, 1, axis=-1) for points in np.broadcast_arrays(plane, other))
    across = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.asarray(np.degrees(np.arctan2(across, (first * second).sum(axis=-1))))


def warps_into(index: int, steps: Sequence[Floats | None], is_near: Flags) -> dict[int, Floats]:
    """The homography into one frame from each near one, as far as tracking held.

    Each step leads into its frame from the frame before.
    """
    into: dict[int, Floats] = {index: np.eye(3)}
    for way in (-1, 1):
        other = index + way
        while 0 <= other < len(steps) and is_near[other]:
            if (step := steps[max(other, other - way)]) is None:
                break
            into[other] = into[other - way] @ (step if way < 0 else np.linalg.pinv(step))
            other += way
    return into


def grouped(items: Iterable[_Item], key: Callable[[_Item], str]) -> dict[str, list[_Item]]:
    groups: dict[str, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
