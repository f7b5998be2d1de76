"""A publisher's masks, boxes and polygons, as partial labels."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from footwise.errors import DataError
from footwise_tools.training.network.labels import ClassSets, Region, class_set
from footwise_tools.training.network.recipe import Annotations
from footwise_tools.training.outlines.masks import Value, listed, read_mask_values

_BOX_MIDDLE = 0.65  # of each side; a box's corners hold whatever stands around the thing
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_POLYGON_SIDE_PX = 128


def allowed_by_mask(mask: Path, meanings: Mapping[int, str]) -> ClassSets:
    mask_values = read_mask_values(mask, meanings.keys())
    class_sets: dict[Value, int] = {level: class_set(words) for level, words in meanings.items()}
    if unknown := set(mask_values.values) - class_sets.keys():
        raise DataError(f"{mask} holds the level {listed(unknown)}; say in the recipe what it means.")
    return np.array([class_sets[value] for value in mask_values.values], np.uint16)[mask_values.indices]


def annotated_regions(marks: Annotations, folder: Path, picture: Path) -> list[Region]:
    """Largest first, so that a small thing is painted over what it stands before."""
    place = picture.relative_to(folder).as_posix().removeprefix("images/")
    path = (folder / marks.folder / place).with_suffix(".txt" if marks.boxes else ".xml")
    if not path.exists():
        return []
    try:
        text = path.read_text(encoding="utf-8-sig")
        regions = _boxes(text, marks.boxes) if marks.boxes else _polygons(text, marks.polygons)
    except (ValueError, ElementTree.ParseError) as error:
        raise DataError(f"{path} cannot be read ({error}); restore it, or leave its picture out.") from error
    return sorted(regions, key=lambda region: -cv2.contourArea(region.outline.astype(np.float32)))


def _boxes(text: str, meanings: Mapping[int, str]) -> list[Region]:
    rows = np.array(text.split(), np.float64).reshape(-1, 5).tolist()
    return [
        Region(class_set(meanings[int(number)]), _CORNERS * _BOX_MIDDLE * (width, height) + (x, y))
        for number, x, y, width, height in rows
        if number in meanings
    ]


def _polygons(text: str, meanings: Mapping[str, tuple[int, ...]]) -> list[Region]:
    words_of = {number: words for words, numbers in meanings.items() for number in numbers}
    regions = []
    for thing in ElementTree.fromstring(f"<all>{text}</all>").iter("objects"):  # the files have no root
        corners = [[float(point.findtext(axis, "")) for axis in "xy"] for point in thing.iter("pt")]
        if len(corners) > 2:
            words = words_of.get(int(thing.findtext("class", "")), "thing")
            regions.append(Region(class_set(words), (np.array(corners) - 0.5) / _POLYGON_SIDE_PX))
    return regions
