"""The values painted in a mask, however it was saved, and what each of them means."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from footwise.capture.images import open_image, upright
from footwise.errors import DataError
from footwise_tools.common.wording import joined

Value = int | tuple[int, ...]
"""A grey level, or red, green and blue."""

_WHITE = 255
_WHITES = range(192, 256)
_ROAD_GREYS = range(112, 145)  # about 128, which is road or unknown
_DEEP_WHITES = (2**15 - 1, 2**16 - 1, 2**31 - 1, -1)  # Pillow reads 2**32 - 1 as -1
_LOSSY_FORMATS = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF")
_LOSSY_ERROR = 24  # how far compression moves a level
_LEAST_PATCH_SHARE = 0.001
_MOST_THIN_VALUES = 2  # such as an ignored outline; any more are the blends along a soft edge
_MOST_VALUES = 64
_MAX_AREA_PX = 2_100_000  # far finer than any map that is learned or scored
_COLOUR = 1 << 40  # marks a packed colour, above every grey level


@dataclass(frozen=True, slots=True)
class Legend:
    """Any other value is not path."""

    path: frozenset[Value] = frozenset()
    ignored: frozenset[Value] = frozenset()

    @classmethod
    def parse(cls, path: Iterable[str], ignored: Iterable[str]) -> "Legend":
        legend = cls(frozenset(map(_parsed, path)), frozenset(map(_parsed, ignored)))
        if both := legend.path & legend.ignored:
            raise DataError(f"{listed(both)} cannot be both path and ignored; give it once.")
        return legend

    def completed(self, found: Mapping[Path, Collection[Value]]) -> "Legend":
        """For one set of masks, given the values in each. It fails unless they can mean only one thing."""
        paints = {
            mask: {value for value in values if not self._is_ground(value)} for mask, values in found.items()
        }
        used = set[Value]().union(*paints.values())
        if self.path or not used:
            return self
        usual = all(value == 1 or value in _WHITES for value in used)
        one_colour = len(used) == 1 and isinstance(next(iter(used)), tuple)
        if (usual or one_colour) and all(len(values) <= 1 for values in paints.values()):
            return Legend(frozenset(used), self.ignored)
        mask = max(paints, key=lambda mask: (len(paints[mask]), not paints[mask] <= {1, *_WHITES}))
        raise DataError(
            f"The masks in {mask.parent} hold {listed(set[Value]().union(*found.values()))} ({mask.name} has "
            f"{listed(found[mask])}); say which is path with --path-value, and which to leave out with "
            "--ignore-value."
        )

    def _is_ground(self, value: Value) -> bool:
        return value == 0 or value in _ROAD_GREYS or value in self.ignored


@dataclass(frozen=True, slots=True)
class MaskValues:
    values: tuple[Value, ...]
    indices: NDArray[np.uint8]  # into `values`, for each pixel

    def where(self, wanted: Collection[Value]) -> NDArray[np.bool_]:
        return np.array([value in wanted for value in self.values])[self.indices]


def read_mask_values(path: Path, named: Collection[Value] = ()) -> MaskValues:
    """Blends along soft edges, and the noise of JPEG, go to the nearest value that fills a patch.

    In a lossy file, a value that is near one of those `named`, or near a usual one, is taken for it.
    """
    with open_image(path) as image:
        lossy, codes = image.format in _LOSSY_FORMATS, _codes(path, image)
    found, indices, patch_shares = _census(codes)
    painted = patch_shares >= _LEAST_PATCH_SHARE
    if not lossy and np.count_nonzero(~painted) <= _MOST_THIN_VALUES:
        painted[:] = True
    elif not lossy and 0 in found and _WHITE in found:
        painted |= np.isin(found, (0, _WHITE))
    values = [_value(code) for code in found[painted][np.argsort(-patch_shares[painted])].tolist()]
    if lossy and len(found) > _MOST_THIN_VALUES + 1 and np.max(_as_rgb(found)) > _LOSSY_ERROR:
        values = _merged(values, [*named, 0, 128, _WHITE])
    if not values or len(values) > _MOST_VALUES or (len(found) > _MOST_VALUES and patch_shares.sum() < 0.25):
        raise DataError(f"{path} has {len(found)} shades, like a photo; paint the path 255 and the rest 0.")
    colours = [np.broadcast_to(value, 3) for value in values]
    distances = np.square(_as_rgb(found)[:, None] - colours).sum(axis=2)
    return MaskValues(tuple(values), distances.argmin(axis=1).astype(np.uint8)[indices])


def _codes(path: Path, image: Image.Image) -> NDArray[np.int64]:
    """One number for each pixel: its grey level, or its packed colour."""
    has_16_bits = ";16" in str(getattr(image, "tile", ""))
    if image.mode in ("RGB", "RGBA") and has_16_bits:  # Pillow drops the low byte
        deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        if deep is None:
            raise ValueError("damaged")
        step = math.ceil(math.sqrt(image.width * image.height / _MAX_AREA_PX))
        deep = deep[::step, ::step].astype(np.uint16)
        return _packed(np.where(deep > _WHITE, deep >> 8, deep)[..., [2, 1, 0, 3][: deep.shape[2]]])
    image = upright(image, _MAX_AREA_PX)
    if image.mode == "F":
        levels = np.nan_to_num(np.asarray(image))
        shares = 0 < levels.max() <= 1 and not np.isin(levels, (0, 1)).all()
        return np.asarray(np.round(levels * (_WHITE if shares else 1)), np.int64)
    if image.mode.startswith("I"):
        levels = np.asarray(image, np.int64)
        widened = levels.max() > 2**15 and levels.max() < 2**16  # an editor scales 255 to 65535
        narrowed = np.where(widened & (levels > _WHITE), levels >> 8, levels)
        return np.where(np.isin(levels, _DEEP_WHITES), _WHITE, narrowed)
    holds_numbers = image.mode == "P" and not any(image.getpalette() or ())  # classes, saved with no colours
    if (holds_numbers or image.mode == "L") and "transparency" not in image.info:
        return np.asarray(image, np.int64)
    return _packed(np.asarray(image.convert("RGBA")))


def _packed(pixels: NDArray[np.integer]) -> NDArray[np.int64]:
    red, green, blue, *alpha = np.moveaxis(pixels.astype(np.int64), 2, 0)
    is_grey = (red == green) & (green == blue)
    codes = np.asarray(np.where(is_grey, red, _COLOUR | red << 16 | green << 8 | blue), np.int64)
    if not alpha or not (alpha[0] != alpha[0].max()).any():
        return codes if not alpha or alpha[0].any() else np.zeros_like(codes)
    # Whatever lies under transparency is unseen. Paint may be black, and then only its opacity shows it.
    shown = alpha[0] > alpha[0].max() / 2
    return np.where(shown, codes if codes[shown].any() else _WHITE, 0)


def _census(codes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float64]]:
    """The codes, each pixel's index among them, and the share of the picture that each fills evenly."""
    run_starts = np.concatenate([codes[:, 0], codes[:, 1:][codes[:, 1:] != codes[:, :-1]]])
    found = np.unique(run_starts)
    indices = np.searchsorted(found, codes)
    even = cv2.morphologyEx(indices.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) == 0
    return found, indices, np.bincount(indices[even], minlength=len(found)) / codes.size


def _merged(values: Iterable[Value], known: list[Value]) -> list[Value]:
    merged = []
    for value in values:
        misses = [np.abs(np.subtract(value, other)).max() for other in known]
        if min(misses) > _LOSSY_ERROR:
            known.append(value)
        merged.append(known[np.argmin(misses) if min(misses) <= _LOSSY_ERROR else -1])
    return list(dict.fromkeys(merged))


def _as_rgb(codes: NDArray[np.int64]) -> NDArray[np.float64]:
    channels = codes[:, None] >> np.array([16, 8, 0]) & _WHITE
    return np.where(codes[:, None] >= _COLOUR, channels, codes[:, None]).astype(np.float64)


def _value(code: int) -> Value:
    return tuple((code - _COLOUR).to_bytes(3, "big")) if code >= _COLOUR else code


def _parsed(text: str) -> Value:
    try:
        numbers = [*bytes.fromhex(text[1:])] if text.startswith("#") else [*map(int, text.split(","))]
    except ValueError:
        numbers = []
    if len(numbers) not in (1, 3):
        raise DataError(f"'{text}' is not a mask's value; give a level such as 1, or a colour like 128,0,0.")
    level = _WHITE if numbers[0] in _DEEP_WHITES else numbers[0]
    return level if len(set(numbers)) == 1 else tuple(numbers)


def listed(values: Iterable[Value]) -> str:
    levels = (value if isinstance(value, tuple) else (value,) for value in values)
    return joined([",".join(map(str, one)) for one in sorted(levels, key=lambda one: (len(one), one))])
