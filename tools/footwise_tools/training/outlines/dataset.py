"""Folders of photos with their path outlined: images/NAME.jpg beside masks/NAME.png."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.capture.images import list_images, read_image
from footwise.capture.lens import same_shape
from footwise.errors import DataError
from footwise.records import Picture
from footwise_tools.common.names import Aliases, folded
from footwise_tools.common.progress import progress
from footwise_tools.training.outlines.masks import Legend, MaskValues, Value, listed, read_mask_values

_DECODE_AT_LEAST_PX = 480
_LAYOUT = "give a folder that holds images/NAME.jpg and masks/NAME.png."


@dataclass(frozen=True, slots=True)
class Outlined:
    picture: Picture
    mask: NDArray[np.uint8]  # 255 on the path and 0 elsewhere, of the picture's size
    ignored: NDArray[np.bool_]  # where the mask says neither


@dataclass(frozen=True, slots=True)
class Pair:
    image: Path
    mask: Path
    legend: Legend = field(default_factory=Legend)

    def mask_values(self) -> MaskValues:
        return read_mask_values(self.mask, self.legend.path | self.legend.ignored)

    def read(self) -> Outlined:
        picture, mask_values = read_image(self.image, _DECODE_AT_LEAST_PX), self.mask_values()
        size_px = (picture.shape[1], picture.shape[0])
        if not same_shape(size_px, (mask_values.indices.shape[1], mask_values.indices.shape[0])):
            raise DataError(f"{self.mask} is not the shape of {self.image.name}; draw on the upright photo.")
        legend = self.legend.completed({self.mask: mask_values.values})
        path, ignored = (
            cv2.resize(
                mask_values.where(values).view(np.uint8), size_px, interpolation=cv2.INTER_NEAREST_EXACT
            )
            for values in (legend.path, legend.ignored)
        )
        return Outlined(picture, np.asarray(path * np.uint8(255), np.uint8), ignored > 0)


@dataclass(frozen=True, slots=True)
class OutlineSet:
    folder: Path
    pairs: tuple[Pair, ...]

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def alias(self, aliases: Aliases) -> str:
        return self.name if aliases.keep_names else aliases.of("set", str(self.folder))


def holds_outlines(path: Path) -> bool:
    """Whether this is a set of outlines, or a folder of such sets."""
    return bool(_set_folders(path))


def read_sets(paths: Sequence[Path], legend: Legend | None = None) -> list[OutlineSet]:
    """The sets, once the values in all their masks are understood. Training and scoring both start here."""
    sets, legend, found, meant = [], legend or Legend(), set[Value](), set[Value]()
    for one in find_sets(paths):
        pairs = [replace(pair, legend=legend) for pair in one.pairs]
        values = {pair.mask: pair.mask_values().values for pair in progress(pairs, "Masks", len(pairs))}
        own = legend.completed(values)
        sets.append(OutlineSet(one.folder, tuple(replace(pair, legend=own) for pair in pairs)))
        found.update(*values.values())
        meant |= own.path
    if not found & meant:
        raise DataError(
            f"No mask in {sets[0].folder} marks any path: they hold {listed(found)}; "
            "paint the path 255, or name its value with --path-value."
        )
    if absent := (legend.path | legend.ignored) - found:
        raise DataError(f"No mask holds {listed(absent)}, only {listed(found)}; name one of those.")
    return sets


def find_sets(paths: Sequence[Path]) -> list[OutlineSet]:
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
        raise DataError(f"{missing[0]} has no mask{others}; add masks/{missing[0].stem}.png, or remove it.")
    return tuple(Pair(image, masks[folded(image.stem)]) for image in images)
