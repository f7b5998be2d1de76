"""Folders of photos with their path outlined: images/NAME.jpg beside masks/NAME.png."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.capture.images import list_images, read_image
from footwise.capture.lens import same_shape
from footwise.errors import DataError
from footwise.records import Picture
from footwise_tools.names import folded

PATH_LEVEL = 192  # 255 is path and 128 is road or unknown; halfway allows for a mask saved as JPEG
_DECODE_AT_LEAST_PX = 480
_LAYOUT = "give a folder that holds images/NAME.jpg and masks/NAME.png."


@dataclass(frozen=True, slots=True)
class Outlined:
    picture: Picture
    mask: NDArray[np.uint8]  # 255 on the path and 0 elsewhere, of the picture's size


@dataclass(frozen=True, slots=True)
class Pair:
    image: Path
    mask: Path

    def read(self) -> Outlined:
        picture = read_image(self.image, _DECODE_AT_LEAST_PX)
        levels = cv2.cvtColor(read_image(self.mask), cv2.COLOR_BGR2GRAY)
        size_px = (picture.shape[1], picture.shape[0])
        if not same_shape(size_px, (levels.shape[1], levels.shape[0])):
            raise DataError(
                f"{self.mask} is not the shape of {self.image.name}; draw it over the upright photo."
            )
        brightest = int(levels.max())
        if brightest == 1:  # saved as true and false
            levels = levels * np.uint8(255)
        elif 1 < brightest < PATH_LEVEL and abs(brightest - 128) > 16:
            raise DataError(f"{self.mask} has no white in it; paint the path 255 and the rest 0.")
        levels = cv2.resize(levels, size_px, interpolation=cv2.INTER_NEAREST_EXACT)
        return Outlined(picture, np.asarray((levels >= PATH_LEVEL) * np.uint8(255), np.uint8))


@dataclass(frozen=True, slots=True)
class OutlineSet:
    folder: Path
    pairs: tuple[Pair, ...]

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def place(self) -> str:
        """Sets whose names agree up to the first hyphen show one place, and are left out together."""
        return self.name.partition("-")[0]


def holds_outlines(path: Path) -> bool:
    """Whether this is a set of outlines, or a folder of such sets."""
    return bool(_set_folders(path))


def find_sets(paths: list[Path]) -> list[OutlineSet]:
    folders: dict[Path, Path] = {}
    for path in paths:
        found = _set_folders(path)
        if not found:
            raise DataError(f"{path} holds no path outlines; {_LAYOUT}")
        folders.update((folder.resolve(), folder) for folder in found)
    return [OutlineSet(folder, _pairs(folder)) for folder in folders.values()]


def _subfolders(folder: Path) -> dict[str, Path]:
    children = sorted(folder.iterdir()) if folder.is_dir() else []
    return {child.name.casefold(): child for child in children if child.is_dir() and child.name[0] != "."}


def _set_folders(path: Path) -> list[Path]:
    children = _subfolders(path)
    if "masks" in children:
        return [path]
    return [child for child in children.values() if "masks" in _subfolders(child)]


def _pairs(folder: Path) -> tuple[Pair, ...]:
    children = _subfolders(folder)
    if "images" not in children:
        raise DataError(f"{folder} has masks but no images folder; {_LAYOUT}")
    masks: dict[str, Path] = {}
    for mask in list_images(children["masks"]):
        if (other := masks.setdefault(folded(mask.stem), mask)) != mask:
            raise DataError(f"{other} and {mask.name} outline the same photo; remove one of them.")
    images = list_images(children["images"])
    if missing := [image for image in images if folded(image.stem) not in masks]:
        others = f" (nor do {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise DataError(
            f"{missing[0]} has no mask{others}; add masks/{missing[0].stem}.png or remove the photo."
        )
    return tuple(Pair(image, masks[folded(image.stem)]) for image in images)
